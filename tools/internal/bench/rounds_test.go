package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/stats"
)

// A model is a simulated benchmark. Its times are in nanoseconds.
type model struct {
	name                 string
	perOp, bytes         float64
	untimedPerOp         float64
	timedSetUp, setUp    float64
	stallAt, invocations int // its stallAt-th process is held up for a second
}

// simulate runs a session on a clock that only the models advance. The machine
// slows down steadily, and each process has noise of the given size.
func simulate(t *testing.T, o options, noise float64, models ...*model) (s *session, order string) {
	t.Helper()
	o.variants, o.margin, o.minRounds = []string{"A", "B"}, stats.DefaultMargin, max(o.minRounds, 10)
	s = newSession(o, io.Discard)
	s.random = rand.New(rand.NewPCG(1, 2))
	random := rand.New(rand.NewPCG(3, 4))
	var elapsed float64
	s.now = func() time.Time { return time.Unix(0, int64(elapsed)) }
	s.execute = func(_ context.Context, in invocation) (readings []reading, _ error) {
		elapsed += 3e6
		slowness := math.Exp(noise * (random.NormFloat64() + elapsed/1e9))
		for _, m := range models {
			if in.name != "" && in.name != m.name {
				continue
			}
			order += m.name[len(m.name)-1:]
			if m.invocations++; m.invocations == m.stallAt {
				elapsed += 1e9
			}
			for range in.stints {
				n := float64(in.iterations)
				timed := (m.timedSetUp + n*m.perOp) * slowness / float64(max(in.procs, 1))
				elapsed += timed + m.setUp + n*m.untimedPerOp
				values := map[string]float64{result.Time: timed / n, result.Bytes: m.bytes, result.Allocs: min(m.bytes, 1)}
				readings = append(readings, reading{m.name, result.Sample{Iterations: in.iterations, Values: values}})
			}
		}
		return readings, nil
	}
	if err := s.measure(t.Context(), []*binary{{tree: &tree{}}}); err != nil {
		t.Fatal(err)
	}
	return s, order
}

func pair(a model, ratio float64) []*model {
	b := a
	a.name, b.name, b.perOp, b.stallAt = a.name+"/A", a.name+"/B", a.perOp*ratio, 0
	return []*model{&a, &b}
}

func TestVerdictsOnADriftingMachine(t *testing.T) {
	for ratio, want := range map[float64]stats.Verdict{1: stats.Same, 1.1: stats.Worse, 0.9: stats.Better} {
		s, order := simulate(t, options{budget: time.Minute}, 0.05, pair(model{name: "BenchmarkX", perOp: 100}, ratio)...)
		row := s.result.Rows[0]
		if row.Verdict != want || row.Low > ratio || row.High < ratio || s.result.Elapsed > 20*time.Second {
			t.Errorf("true ratio %v: %+v after %v", ratio, row, s.result.Elapsed)
		}
		// In a fixed order, no side would ever run twice running.
		if rounds := order[len(order)-2*row.Rounds:]; !strings.Contains(rounds, "AA") || strings.Contains(rounds, "AAA") {
			t.Errorf("the order of the runs: %s", rounds)
		}
	}
}

func TestBudget(t *testing.T) {
	models := append(pair(model{name: "BenchmarkSlow", perOp: 4e8}, 1), pair(model{name: "BenchmarkQuick", perOp: 100}, 2)...)
	s, _ := simulate(t, options{budget: 6 * time.Second}, 0.01, models...)
	slow, quick := s.result.Rows[0], s.result.Rows[3]
	if slow.Verdict != stats.Inconclusive || quick.Verdict != stats.Worse || quick.Rounds != 10 {
		t.Errorf("slow: %+v\nquick: %+v", slow, quick)
	}
	if s.result.Elapsed > 6500*time.Millisecond || !strings.Contains(strings.Join(s.result.Warnings, ""), "budget of 6s ran out") {
		t.Errorf("took %v, and warned %q", s.result.Elapsed, s.result.Warnings)
	}

	s, _ = simulate(t, options{budget: 1}, 0, models...)
	if row := s.result.Rows[0]; row.Verdict != stats.Inconclusive || row.Rounds != 0 {
		t.Errorf("with no time at all: %+v", row)
	}
	if err := check(s.result, allocsGate(0.1)); err == nil || errors.Is(err, cli.ErrFindings) {
		t.Errorf("with no time at all, -fail-allocs gives %v", err)
	}

	models = nil
	for i := range 100 {
		models = append(models, pair(model{name: fmt.Sprint("BenchmarkX", i), perOp: 100}, 2)...)
	}
	if s, _ = simulate(t, options{budget: 6 * time.Second}, 0.01, models...); !slices.ContainsFunc(s.result.Rows, func(r result.Row) bool { return r.Verdict == stats.Worse }) {
		t.Error("too many benchmarks for the budget gave no verdict at all")
	}
}

func TestGate(t *testing.T) {
	for _, tt := range []struct {
		ratio, limit float64
		fails        bool
	}{{1.08, 0.05, true}, {1.24, 0.2, true}, {1.16, 0.2, false}, {1.05, 0.05, false}, {0.5, 0.05, false}, {1.01, 0, false}, {1.2, 0, true}} {
		g := slowerGate(tt.limit)
		s, _ := simulate(t, options{budget: time.Minute, gates: []gate{g}}, 0.03, pair(model{name: "BenchmarkX", perOp: 100}, tt.ratio)...)
		if err := check(s.result, g); (err != nil) != tt.fails {
			t.Errorf("%+v: got %v from %+v", tt, err, s.result.Rows[0])
		}
	}
	likely := result.Row{Unit: result.Time, Verdict: stats.Worse, Estimate: stats.Estimate{Ratio: 1.2, Low: 1.04, High: 1.3}}
	if g := slowerGate(0.05); g.fails(nil, likely) || !g.open(nil, likely) {
		t.Error("a slowdown that is only likely to be beyond the limit must be measured further")
	}
	moreBytes := result.Row{Unit: result.Bytes, Verdict: stats.Worse, Estimate: stats.Estimate{Ratio: 2, Low: 2, High: 2}}
	if slowerGate(0.05).fails(nil, moreBytes) {
		t.Error("more bytes count as a slowdown")
	}
}

func TestAllocsGate(t *testing.T) {
	for _, tt := range []struct {
		perOp, before, after, limit float64
		fails                       bool
	}{
		{100, 100, 1000, 0.1, true}, {100, 100, 109, 0.1, false}, {100, 100, 103, 0.02, true}, {100, 100, 100, 0, false},
		{100, 0, 8, 10, true}, {100, 100, 10, 0, false},
		{3e9, 100, 1000, 0.1, true}, // too slow for an interval
	} {
		models := pair(model{name: "BenchmarkX", perOp: tt.perOp, bytes: tt.before}, 1)
		models[1].bytes = tt.after
		g := allocsGate(tt.limit)
		s, _ := simulate(t, options{budget: time.Minute, gates: []gate{g}}, 0.01, models...)
		if err := check(s.result, g); errors.Is(err, cli.ErrFindings) != tt.fails {
			t.Errorf("%+v: got %v from %+v", tt, err, s.result.Rows)
		}
	}
}

func TestTimedSetUpHidesNoSlowdown(t *testing.T) {
	for _, m := range []model{{perOp: 2e6, timedSetUp: 12e7}, {perOp: 100, timedSetUp: 3e8}, {perOp: 1e4, timedSetUp: 15e8}} {
		m.name = "BenchmarkX"
		s, _ := simulate(t, options{budget: 5 * time.Minute}, 0.001, pair(m, 2)...)
		if row := s.result.Rows[0]; row.Verdict != stats.Worse || row.Ratio < 1.6 || !strings.Contains(strings.Join(s.result.Warnings, ""), "ResetTimer") {
			t.Errorf("%+v: %+v, and the warnings %q", m, row, s.result.Warnings)
		}
	}
}

func TestTooManyForTheBudget(t *testing.T) {
	for count, warns := range map[int]bool{10: false, 300: true} {
		var said strings.Builder
		s := newSession(options{budget: time.Minute, minRounds: 10}, &said)
		for range count {
			s.groups = append(s.groups, &group{members: []*member{{}, {}}})
		}
		if s.warnOfBudget(); strings.Contains(said.String(), "raise -budget") != warns {
			t.Errorf("%d benchmarks: %q", count, &said)
		}
	}
}

func TestPace(t *testing.T) {
	for _, tt := range []struct {
		o    options
		m    model
		want pace // the iterations, within a quarter
	}{
		{m: model{name: "plain", perOp: 100}, want: pace{50_000, 4}},
		{m: model{name: "stalled at first", perOp: 100, stallAt: 2}, want: pace{50_000, 4}},
		{m: model{name: "stalled later", perOp: 100, stallAt: 3}, want: pace{50_000, 4}},
		{m: model{name: "allocates", perOp: 100, bytes: 100}, want: pace{120_000, 2}},
		{m: model{name: "slow", perOp: 3e8}, want: pace{1, 1}},
		{m: model{name: "stops the timer", perOp: 100, untimedPerOp: 1e5}, want: pace{1000, 2}},
		{m: model{name: "slow set-up", perOp: 100, setUp: 3e8}, want: pace{50_000, 2}},
		{m: model{name: "timed set-up", perOp: 100, timedSetUp: 1e7}, want: pace{1_900_000, 1}},
		{m: model{name: "takes no time"}, want: pace{1e9, 4}},
		{options{iterations: 77}, model{name: "-benchtime 77x", perOp: 100}, pace{77, 4}},
		{options{stint: time.Second}, model{name: "-benchtime 1s", perOp: 100}, pace{1e7, 1}},
	} {
		tt.o.budget = time.Minute
		s, _ := simulate(t, tt.o, 0, pair(tt.m, 1.1)...)
		a, b := s.members[0].pace, s.members[1].pace
		if a != b || a.stints != tt.want.stints || math.Abs(float64(a.iterations)/float64(tt.want.iterations)-1) > 0.25 {
			t.Errorf("%s: paces %v and %v, want both near %v", tt.m.name, a, b, tt.want)
		}
	}
}

func TestScaling(t *testing.T) {
	s, _ := simulate(t, options{budget: time.Minute, procs: []int{1, 2, 4}}, 0, pair(model{name: "BenchmarkX", perOp: 100}, 2)...)
	if len(s.result.Rows) != 9 || len(s.result.Scaling) != 6 {
		t.Fatalf("%d rows and %d points of scaling, want 9 and 6", len(s.result.Rows), len(s.result.Scaling))
	}
	if row := s.result.Rows[6]; row.Name != "BenchmarkX/B-4" || row.Baseline != "BenchmarkX/A-4" || row.Procs != 4 {
		t.Errorf("the row for 4: %+v", row)
	}
	for _, point := range s.result.Scaling {
		if math.Abs(point.Speedup.Ratio-float64(point.Procs)) > 1e-9 {
			t.Errorf("%+v, want a speed-up equal to its GOMAXPROCS", point)
		}
	}
}
