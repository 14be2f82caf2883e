package load

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/human"
	"github.com/repool/repool/tools/internal/progress"
	"github.com/repool/repool/tools/internal/saved"
)

// A side is one run in progress.
type side struct {
	run     *Run
	driver  *driver
	rec     *recorder
	monitor *monitor // nil without -pprof
	rounds  []roundResult
}

// execute carries out the plan. When ctx ends, it returns what it has. With a
// result, an error says that a threshold could not be judged.
func (p *plan) execute(ctx context.Context, progress *progress.Line) (result *Result, unproven error) {
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	result = &Result{Header: saved.NewHeader("load"), Runs: []*Run{}}
	for _, connections := range p.connections {
		sides := make([]*side, len(p.traffic))
		for i := range sides {
			sides[i] = p.newSide(i, connections)
		}
		p.measure(ctx, sides, progress)
		for _, s := range sides {
			if s.finish(ctx, p.gates); s.run.Requests > 0 || s.rec.abandoned > 0 {
				result.Runs = append(result.Runs, s.run)
				result.Missed = append(result.Missed, p.gates.missed(s.run)...)
			}
		}
		if len(sides) == 2 && sides[0].run.Requests > 0 && sides[1].run.Requests > 0 {
			comparisons := p.gates.compare(sides[0], sides[1])
			missed, err := p.gates.missedByPair(sides[0].run, sides[1].run, comparisons)
			result.Comparisons, result.Margin = append(result.Comparisons, comparisons...), p.gates.margin()
			result.Missed, unproven = append(result.Missed, missed...), cmp.Or(unproven, err)
		}
		if ctx.Err() != nil {
			result.Interrupted = true
			break
		}
	}
	if len(result.Runs) == 0 {
		return nil, ctx.Err()
	}
	return result, unproven
}

// check tries every address before any load is sent.
func (p *plan) check(ctx context.Context) error {
	for _, t := range p.traffic {
		for _, o := range t.origins {
			if err := o.probe(ctx, p.client.timeout); err != nil {
				return err
			}
		}
	}
	for _, target := range slices.Compact(slices.Clone(p.processes)) {
		if target == nil {
			continue
		}
		if err := target.check(ctx); err != nil {
			return fmt.Errorf("-pprof: %w", err)
		}
	}
	return nil
}

func (p *plan) newSide(index, connections int) *side {
	var name []string
	if len(p.traffic) == 2 {
		name = append(name, "AB"[index:index+1])
	}
	if len(p.connections) > 1 {
		name = append(name, fmt.Sprintf("c=%d", connections))
	}
	t := p.traffic[index]
	run := &Run{
		Name: strings.Join(name, " "), Method: t.method, URL: t.name,
		Rate: p.rate, Concurrency: connections, ByRequest: slices.Clone(t.kinds),
	}
	return &side{run: run, driver: newDriver(p.client, t, p.rate, connections), rec: newRecorder(len(t.kinds))}
}

// measure warms the sides up, then runs their rounds, each round in random order.
func (p *plan) measure(ctx context.Context, sides []*side, progress *progress.Line) {
	for i, s := range sides {
		if p.warmUp > 0 && ctx.Err() == nil {
			progress.Showf("%swarming up", s.run.prefix())
			s.driver.round(ctx, quota{time: p.warmUp}, newRecorder(0))
			s.driver.turns.Store(0) // so that both sides go through a request file in step
		}
		if target := p.processes[i]; target != nil {
			s.monitor = newMonitor(ctx, target, s.rec)
		}
	}
	defer progress.Follow(func() string { return describe(sides) })()

	// One process behind both URLs is read around every round, to tell their costs apart.
	shared := len(sides) == 2 && p.processes[0] != nil && p.processes[0] == p.processes[1]
	for _, s := range sides {
		if s.monitor != nil && !shared {
			defer s.monitor.watch(ctx)()
		}
	}
	for _, q := range p.split(sides) {
		for _, i := range rand.Perm(len(sides)) {
			if ctx.Err() != nil {
				return
			}
			sides[i].round(ctx, q, shared)
		}
	}
}

func (s *side) round(ctx context.Context, q quota, watch bool) {
	if watch {
		defer s.monitor.watch(ctx)()
	}
	if r := s.driver.round(ctx, q, s.rec); ctx.Err() == nil {
		s.rounds = append(s.rounds, r)
	}
}

// The number of rounds in a comparison: the usual one, and the most for a long run.
const usualRounds, mostRounds = 30, 120

// split divides a run's quota into rounds. A round is long enough for each
// worker to send a few requests, so that the concurrency asked for is reached.
func (p *plan) split(sides []*side) []quota {
	if len(sides) == 1 {
		return []quota{p.quota}
	}
	whole, least := p.quota, 2*int64(sides[0].run.Concurrency)
	rounds := min(max(int64(whole.time/(500*time.Millisecond)), usualRounds), mostRounds)
	if p.rate > 0 {
		whole, least = quota{requests: sides[0].driver.scheduled(whole)}, 1
	}
	if whole.requests > 0 {
		rounds = min(rounds, max(whole.requests/least, 1))
	}
	if whole.time > 0 {
		rounds = min(rounds, max(int64(whole.time/(10*time.Millisecond)), 1))
	}
	quotas := make([]quota, rounds)
	for i := range rounds {
		quotas[i] = quota{whole.requests / rounds, whole.time / time.Duration(rounds)}
		if i < whole.requests%rounds {
			quotas[i].requests++
		}
	}
	return quotas
}

// finish closes the side's connections and completes its run.
func (s *side) finish(ctx context.Context, g gates) {
	s.rec.fill(s.run)
	if s.monitor != nil {
		s.monitor.fill(ctx, s.run)
	}
	s.driver.close()
	host, _, _ := net.SplitHostPort(s.driver.traffic.origins[0].address)
	addWarnings(s.run, s.rec, isLocal(host) || s.driver.client.dial != nil, len(s.rounds))
	if n := s.run.Statuses.redirects(); n > 0 && !g.expectRedirects {
		s.run.warn("%s answers were redirects, so their figures are not those of the pages that they lead to. -L follows them.", human.Count(n))
	}
	if n := len(s.driver.traffic.requests); s.run.Requests < int64(n) {
		s.run.warn("The run ended after %s of the file's %s requests.", human.Count(s.run.Requests), human.Count(int64(n)))
	}
}
