package load

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/progress"
	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/service"
	"github.com/repool/repool/tools/internal/stats"
)

// A side is one run in progress.
type side struct {
	run     *Run
	driver  *driver
	rec     *recorder
	monitor *monitor // nil without -pprof
	rounds  []roundResult
}

// execute carries out the plan. When ctx ends, it returns what it has.
func (p *plan) execute(ctx context.Context, progress *progress.Line) (*Result, error) {
	endpoints, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{Header: saved.NewHeader("load"), Runs: []*Run{}}
	for _, connections := range p.connections {
		sides := make([]*side, len(endpoints))
		for i, e := range endpoints {
			sides[i] = p.newSide(e, i, connections)
		}
		p.measure(ctx, sides, progress)
		for _, s := range sides {
			if s.finish(ctx); s.run.Requests > 0 || s.rec.abandoned > 0 {
				result.Runs = append(result.Runs, s.run)
				result.Missed = append(result.Missed, p.gates.missed(s.run)...)
			}
		}
		if len(sides) == 2 {
			result.Comparisons = append(result.Comparisons, compare(sides[0], sides[1])...)
		}
		if ctx.Err() != nil {
			result.Interrupted = true
			break
		}
	}
	if len(result.Runs) == 0 {
		return nil, ctx.Err()
	}
	return result, nil
}

// connect checks every address before any load is sent.
func (p *plan) connect(ctx context.Context) ([]*endpoint, error) {
	endpoints := make([]*endpoint, len(p.urls))
	p.servesPools = map[string]bool{}
	for i, u := range p.urls {
		e, err := newEndpoint(u, p)
		if err == nil {
			err = e.probe(ctx)
		}
		if err != nil {
			return nil, err
		}
		if s := p.services[i]; s != nil {
			if _, err := readMemStats(ctx, s); err != nil {
				return nil, fmt.Errorf("-pprof: %w", err)
			}
			// Where the page is missing, the request goes to the service's catch-all
			// handler as one that we do not count. So it is tried only once.
			if _, asked := p.servesPools[s.String()]; !asked {
				p.servesPools[s.String()] = readPools(ctx, s) != nil
			}
		}
		endpoints[i] = e
	}
	return endpoints, nil
}

func (p *plan) newSide(e *endpoint, index, connections int) *side {
	var name []string
	if len(p.urls) == 2 {
		name = append(name, "AB"[index:index+1])
	}
	if len(p.connections) > 1 {
		name = append(name, fmt.Sprintf("c=%d", connections))
	}
	run := &Run{Name: strings.Join(name, " "), Method: p.method, URL: service.Redact(e.url), Concurrency: connections}
	if p.rate.Freq > 0 {
		run.Rate = float64(p.rate.Freq) / p.rate.Per.Seconds()
	}
	return &side{run: run, driver: newDriver(e, p.rate, connections), rec: newRecorder()}
}

// measure warms the sides up, then runs their rounds, each round in random order.
func (p *plan) measure(ctx context.Context, sides []*side, progress *progress.Line) {
	for i, s := range sides {
		if p.warmUp > 0 && ctx.Err() == nil {
			progress.Showf("%swarming up", s.run.prefix())
			s.driver.round(ctx, quota{time: p.warmUp}, newRecorder())
		}
		if target := p.services[i]; target != nil {
			s.monitor = newMonitor(ctx, target, p.servesPools[target.String()], s.rec)
		}
	}
	defer progress.Follow(func() string { return describe(sides) })()

	// One process behind both URLs is read around every round, to tell their costs apart.
	shared := len(sides) == 2 && sides[0].monitor != nil && sides[1].monitor != nil &&
		p.services[0].String() == p.services[1].String()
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
	if p.rate.Freq > 0 {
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
func (s *side) finish(ctx context.Context) {
	s.rec.fill(s.run)
	if s.monitor != nil {
		s.monitor.fill(ctx, s.run)
	}
	s.driver.close()
	addWarnings(s.run, s.rec, s.driver.endpoint.url.Hostname(), len(s.rounds))
}

// compare judges b against a, round by round.
func compare(a, b *side) []Comparison {
	n := min(len(a.rounds), len(b.rounds))
	if n == 0 {
		return nil
	}
	// Failures are often quick, and must not win.
	failed := func(r *Run) float64 { return float64(r.Errors) / float64(r.Requests) }
	unlike := max(failed(a.run)-failed(b.run), failed(b.run)-failed(a.run)) > stats.DefaultMargin
	if unlike {
		b.run.warn("There is no verdict, since one URL failed much more often than the other.")
	}
	if n < stats.MinRounds {
		b.run.warn("A verdict takes %d rounds, and this load filled %d. Send more requests.", stats.MinRounds, n)
	}
	judge := func(measure string, direction stats.Direction, of func(roundResult) float64) Comparison {
		ratios := make([]float64, n)
		for i := range ratios {
			ratios[i] = stats.Ratio(of(a.rounds[i]), of(b.rounds[i]))
		}
		e := stats.Paired(ratios)
		c := Comparison{measure, a.run.Concurrency, n, e, e.Verdict(stats.DefaultMargin, direction)}
		if unlike {
			c.Verdict = stats.Inconclusive
		}
		return c
	}
	list := []Comparison{
		judge("p50", stats.LowerIsBetter, func(r roundResult) float64 { return r.p50 }),
		judge("p99", stats.LowerIsBetter, func(r roundResult) float64 { return r.p99 }),
	}
	if a.run.Rate == 0 {
		list = append(list, judge("perSecond", stats.HigherIsBetter, func(r roundResult) float64 { return r.perSecond }))
	}
	return list
}
