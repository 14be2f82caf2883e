package bench

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/human"
	"github.com/repool/repool/tools/internal/stats"
)

// A pace is how a member is run in each round: in a new process, for some stints
// of a fixed number of iterations. If there are several, the first only warms
// the process up, and the sample is the median of the rest.
type pace struct{ iterations, stints int }

const (
	// Short stints keep the two sides of a pair close in time.
	shortStint = 5 * time.Millisecond
	// A stint starts from an empty heap. A benchmark that allocates enough to get
	// near the first collection gets a longer one, since collecting is part of its
	// cost. Longer still would not help: its noise is mostly between processes.
	collectingStint, collectingBytes = 12 * time.Millisecond, 2 << 20
	// A stint this long needs no warming up, and evens out its own noise.
	longStint = 100 * time.Millisecond
	// Members whose counts of iterations are within this factor share one count.
	alike = 8
	// Package testing stops here too.
	mostIterations = 1e9
)

// calibrate sets the pace of each member of g.
func (s *session) calibrate(ctx context.Context, g *group) error {
	for _, m := range g.members {
		if s.outOfTime() {
			return nil
		}
		var err error
		if m.pace, err = s.findPace(ctx, m); err != nil {
			return err
		}
	}
	// The cost of an iteration can depend on how many there are, and so does the
	// share of any set-up, so sides that are alike must run in just the same way.
	rest := slices.SortedFunc(slices.Values(g.members), func(a, b *member) int { return a.pace.iterations - b.pace.iterations })
	for len(rest) > 0 {
		n, stints := 1, rest[0].pace.stints
		for ; n < len(rest) && rest[n].pace.iterations/alike < rest[0].pace.iterations; n++ {
			stints = min(stints, rest[n].pace.stints)
		}
		between := math.Sqrt(float64(rest[0].pace.iterations) * float64(rest[n-1].pace.iterations))
		for _, m := range rest[:n] {
			m.pace = pace{int(math.Round(between)), stints}
		}
		rest = rest[n:]
	}
	g.calibrated = true
	return nil
}

// A probe is what a trial run says of one stint, in nanoseconds.
type probe struct {
	iterations float64
	timed      float64 // by the benchmark's timer
	wall       float64 // by the clock, set-up and all
	goal       float64 // what timed should be
}

// probe returns the quickest of some stints: one may be held up, or pay for a first use.
func (s *session) probe(ctx context.Context, m *member, iterations float64, stints int) (probe, error) {
	readings, took, err := s.runMember(ctx, m, int(iterations), stints)
	if err != nil {
		return probe{}, err
	}
	values := slices.MinFunc(readings, func(a, b reading) int {
		return cmp.Compare(a.Values[result.Time], b.Values[result.Time])
	}).Values
	return probe{iterations, max(iterations*values[result.Time], 0), float64(took) / float64(stints), float64(cmp.Or(s.stint, stintFor(values)))}, nil
}

// pace returns the pace for stints that are scale times as long as p's.
func (p probe) pace(scale float64) pace {
	n := min(max(math.Round(p.iterations*scale), 1), mostIterations)
	scale = n / p.iterations
	switch {
	case p.timed*scale >= float64(longStint):
		return pace{int(n), 1}
	case p.timed*scale > 1.5*float64(shortStint), p.wall*min(scale, 1) >= float64(longStint)/2:
		return pace{int(n), 2}
	}
	return pace{int(n), 4}
}

// findPace raises the count of iterations until a stint is long enough. Package
// testing would do that too, but it goes by the timer alone, and so takes seconds
// over a stint whose iterations stop the timer.
func (s *session) findPace(ctx context.Context, m *member) (pace, error) {
	first, err := s.probe(ctx, m, float64(max(s.iterations, 1)), 2)
	// Where the budget allows no verdict, a few rounds are worth more than a good pace.
	if err != nil || s.iterations > 0 || first.timed*2*(2+stats.MinRounds) > float64(s.budget) {
		return first.pace(1), err
	}
	stints := 2
	if first.timed >= float64(longStint) {
		stints = 1
	}
	least := first.timed
	for n, doubted := 4.0, false; ; {
		p, err := s.probe(ctx, m, n, stints)
		if err != nil || s.outOfTime() {
			return first.pace(1), err
		}
		// If n iterations take far less than n times one, that one was mostly
		// set-up with the timer running, which only a longer stint can dwarf.
		setUp := 0.0
		if least = min(least, p.timed); p.timed < n*least/2 {
			setUp, p.goal = least, max(p.goal, min(20*least, float64(time.Second)), 4*least)
		} else if stints == 1 && p.timed < n*least*3/4 && !doubted { // or it was, and the machine stalled
			doubted = true
			continue
		}
		// Past one iteration, a benchmark on b.N sets up twice. A time of zero
		// makes its quotient infinite, as it should. A tenth of the set-up is noise.
		byTimer := (p.goal - setUp) / max(p.timed-setUp, setUp/10)
		byClock := max(4*p.goal, float64(longStint)) / max(p.wall-2*first.wall, 0)
		switch scale := min(byTimer, byClock); {
		case scale > 2 && n < mostIterations:
			n, doubted = min(math.Round(n*min(scale, 100)), mostIterations), false
		case byClock < byTimer && !doubted: // the machine may have stalled
			doubted = true
		default:
			if setUp > p.goal/10 {
				s.result.Warnf("%s sets up for %s with the timer running, which makes any change look smaller; call b.ResetTimer after the set-up, or use b.Loop",
					m.Name, human.Duration(time.Duration(setUp)))
			}
			return p.pace(scale), nil
		}
	}
}

// stintFor returns the length of a stint of a benchmark with those values.
func stintFor(values map[string]float64) time.Duration {
	if values[result.Bytes]/values[result.Time]*float64(collectingStint) >= collectingBytes {
		return collectingStint
	}
	return shortStint
}

func (s *session) runMember(ctx context.Context, m *member, iterations, stints int) ([]reading, time.Duration, error) {
	start := s.now()
	readings, err := s.execute(ctx, invocation{m.binary, m.Stem(), m.Procs, pace{iterations, stints}, 10 * m.once()})
	return readings, s.now().Sub(start), err
}

// sample runs m once at its pace.
func (s *session) sample(ctx context.Context, m *member) (result.Sample, error) {
	readings, _, err := s.runMember(ctx, m, m.pace.iterations, m.pace.stints)
	if err != nil {
		return result.Sample{}, err
	}
	var stints []result.Sample
	for _, r := range readings[min(1, len(readings)-1):] {
		stints = append(stints, r.Sample)
	}
	sample := result.Sample{Iterations: m.pace.iterations, Values: map[string]float64{}}
	for _, unit := range result.Units(stints...) {
		sample.Values[unit] = stats.Median(result.Values(stints, unit))
	}
	return sample, nil
}
