package bench

import (
	"context"
	"slices"
	"time"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/stats"
)

// Only time holds a comparison open for as long as the budget lasts. Other units
// and the scaling table hold it open for this many rounds.
const sideRounds = 30

func (s *session) outOfTime() bool { return !s.now().Before(s.deadline) }

const remedy = "raise -budget, or run fewer benchmarks with -bench"

// warnOfBudget says, before any round, if the budget is far too small.
func (s *session) warnOfBudget() {
	const probes, leastRun = 4, 25 * time.Millisecond // of a member; of a process with its stints
	var need time.Duration
	for _, g := range s.groups {
		for _, m := range g.members {
			need += time.Duration(probes+max(s.minRounds, stats.MinRounds)) * (leastRun + m.cost)
		}
	}
	if need > s.budget*3/2 {
		s.progress.Printf("warning: verdicts on all the benchmarks (%d) need at least %v, and the budget is %v; %s",
			len(s.groups), need.Round(time.Second), s.budget, remedy)
	}
}

// runRounds measures until all is settled or the budget is spent. The next round
// goes to the group that has had the least time, so a slow one starves no other.
// But a group that has begun goes on to its first chance of a verdict, within a
// quarter of the budget, so that too small a budget gives some verdicts and not none.
func (s *session) runRounds(ctx context.Context) error {
	for !s.outOfTime() {
		var next *group
		settled := 0
		for _, g := range s.groups {
			if len(g.active()) == 0 {
				settled++
			} else if next == nil || s.claim(g) < s.claim(next) {
				next = g
			}
		}
		if next == nil {
			return nil
		}
		start := s.now()
		s.progress.Showf("%d of %d settled, %v left: %s, round %d", settled, len(s.groups),
			s.deadline.Sub(start).Round(time.Second), next.members[0].Stem(), len(next.active()[0].Samples)+1)
		step := s.round
		if !next.calibrated {
			step = s.calibrate
		}
		if err := step(ctx, next); err != nil {
			return err
		}
		next.spent += s.now().Sub(start)
	}
	return nil
}

// claim orders the groups for the next turn, the least first.
func (s *session) claim(g *group) time.Duration {
	if g.calibrated && len(g.active()[0].Samples) < s.minRounds && g.spent < s.budget/4 {
		return -1
	}
	return g.spent
}

// active returns the members that an open comparison needs.
func (g *group) active() []*member {
	var active []*member
	for _, c := range g.comparisons {
		for _, m := range []*member{c.a, c.b} {
			if !c.settled && !slices.Contains(active, m) {
				active = append(active, m)
			}
		}
	}
	return active
}

// round runs each active member once, in random order. A round that is cut
// short counts for nothing.
func (s *session) round(ctx context.Context, g *group) error {
	members := g.active()
	s.random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	samples := make([]result.Sample, len(members))
	for i, m := range members {
		if s.outOfTime() {
			return nil
		}
		var err error
		if samples[i], err = s.sample(ctx, m); err != nil {
			return err
		}
	}
	for i, m := range members {
		m.Samples = append(m.Samples, samples[i])
	}
	for _, c := range g.comparisons {
		if !c.settled {
			c.rounds++
			// Judging sorts every ratio, so a long run is judged less often.
			c.settled = c.rounds >= s.minRounds && c.rounds%(1+c.rounds/256) == 0 && s.clear(c)
		}
	}
	return nil
}

// clear reports whether c needs no more rounds.
func (s *session) clear(c *comparison) bool {
	for i, row := range s.rows(c) {
		decisive := i == 0 && c.shown // time, unless the benchmark hides it
		gated := c.shown && slices.ContainsFunc(s.gates, func(g gate) bool { return g.open(s.result, row) })
		if (row.Verdict == stats.Inconclusive || gated) && (decisive || c.rounds < sideRounds) {
			return false
		}
	}
	return true
}

func (s *session) rows(c *comparison) []result.Row {
	a, b := c.a.Samples[:c.rounds], c.b.Samples[:c.rounds]
	if c.rounds == 0 {
		a, b = []result.Sample{c.a.trial}, []result.Sample{c.b.trial}
	}
	var rows []result.Row
	for _, unit := range result.SharedUnits(a, b) {
		if c.shown || unit == result.Time {
			rows = append(rows, s.result.Compare(c.a.place, c.b.place, unit, c.rounds))
		}
	}
	return rows
}

// conclude turns the samples into the rows, the scaling table and the warnings.
func (s *session) conclude(finished bool) {
	r := s.result
	open, few := 0, 0
	for _, g := range s.groups {
		var least *member
		for _, c := range g.comparisons {
			rows := s.rows(c)
			if c.shown {
				r.Rows = append(r.Rows, rows...)
				s.warnOfUnits(c)
				if !c.settled && !s.clear(c) {
					open++
				}
				if c.rounds < stats.MinRounds {
					few++
				}
			}
			if c.scaling && c.rounds > 0 && len(rows) > 0 && rows[0].Unit == result.Time {
				if c.a != least {
					least = c.a
					r.Scaling = append(r.Scaling, scaling(c.a, rows[0].A, stats.Estimate{Ratio: 1, Low: 1, High: 1}))
				}
				e := rows[0].Estimate
				speedup := stats.Estimate{Ratio: stats.Ratio(e.Ratio, 1), Low: stats.Ratio(e.High, 1), High: stats.Ratio(e.Low, 1)}
				r.Scaling = append(r.Scaling, scaling(c.b, rows[0].B, speedup))
			}
		}
	}
	if finished {
		for _, g := range s.gates {
			g.warnIfOpen(r)
		}
	}
	switch {
	case finished && few > 0:
		r.Warnf("the budget of %v ran out before the %d rounds that a verdict needs; %s", s.budget, stats.MinRounds, remedy)
	case finished && open > 0:
		r.Warnf("the budget of %v ran out with %d of the comparisons still open; %s", s.budget, open, remedy)
	}
	r.WarnOfDoubts()
	r.Warnings = slices.Compact(r.Warnings) // both sides may give the same one
}

// warnOfUnits warns of the custom metrics that only one side of c reports.
func (s *session) warnOfUnits(c *comparison) {
	shared := result.SharedUnits(c.a.Samples, c.b.Samples)
	for _, unit := range result.Units(slices.Concat(c.a.Samples, c.b.Samples)...) {
		if !slices.Contains(shared, unit) {
			s.result.Warnf("%s has %s on one side only, so that is not compared", c.b.Name, unit)
		}
	}
}

func scaling(m *member, time float64, speedup stats.Estimate) result.Scaling {
	return result.Scaling{Name: m.Stem(), Package: m.Package, Side: m.Side, Procs: m.Procs, Time: time, Speedup: speedup}
}
