package load

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestRecorderAgainstASortedList(t *testing.T) {
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			rec := newRecorder(0)
			rec.beginRound()
			model := make([]time.Duration, 1000*(1+random.IntN(3)))
			for i := range model {
				model[i] = time.Duration(math.Exp(7 + 16*random.Float64())) // 1 µs to 10 s
				rec.record(time.Now().Add(-model[i]), outcome{})
			}
			rec.endRound(time.Second)
			var run Run
			rec.fill(&run)
			slices.Sort(model)
			l := run.Latency
			for permille, got := range map[int]time.Duration{500: l.P50, 900: l.P90, 990: l.P99, 999: l.P999, 1000: l.Max} {
				if want := model[len(model)*permille/1000-1]; got < want || got > want+want/1000 {
					t.Errorf("seed %d: at %d‰ got %v, want %v", seed, permille, got, want)
				}
			}
			if run.PerSecond != float64(len(model)) {
				t.Errorf("seed %d: %v a second, want %d", seed, run.PerSecond, len(model))
			}
		})
	}
}

func TestALongRunStaysSmallAndKeepsItsPeaks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const seconds, peakAt = 24 * 3600, 5000
		rec := newRecorder(0)
		m := &monitor{rec: rec}
		rec.beginRound()
		for i := range seconds {
			time.Sleep(time.Second)
			latency, heap := time.Millisecond, int64(1)
			if i >= peakAt && i < peakAt+10 {
				latency, heap = time.Second, 99
			}
			rec.record(time.Now().Add(-latency), outcome{cause: fmt.Sprint("cause ", i)})
			rec.record(time.Now().Add(-latency), outcome{})
			if err := m.add(&memStats{heapAlloc: heap}, tally{at: time.Duration(i) * time.Second}); err != nil {
				t.Fatal(err)
			}
		}
		rec.endRound(0)
		var run Run
		rec.fill(&run)
		if n := len(run.Timeline); n > maxPoints || len(run.Throughput) > maxPoints || n < maxPoints/4 || len(m.target.Heap) > maxPoints || len(run.Causes) > maxCauses+1 || run.Errors != seconds {
			t.Errorf("%d points, %d of the heap, %d causes of %d errors", n, len(m.target.Heap), len(run.Causes), run.Errors)
		}
		if !slices.ContainsFunc(run.Timeline, func(p Point) bool { return p.P99 == time.Second && (p.At-peakAt*time.Second).Abs() < 10*time.Minute }) {
			t.Error("the stall is gone from the timeline")
		}
		if !slices.Contains(m.target.Heap, HeapPoint{peakAt * time.Second, 99}) {
			t.Error("the peak is gone from the heap's samples")
		}
	})
}

func TestWarningsAboutTheGenerator(t *testing.T) {
	busy := time.Duration(runtime.GOMAXPROCS(0)) * time.Second
	for want, rec := range map[string]*recorder{
		"":                           {late: 5, waited: 5, cpu: busy / 10},
		"requests over 10ms late":    {late: 10},
		"cores busy":                 {cpu: busy},
		"ran out of files or ports":  {causes: map[string]int64{causeNoFiles: 1}},
		"could not be sent when due": {waited: 10},
	} {
		run := &Run{Figures: Figures{Requests: 1000}, Duration: time.Second, Rate: 1000}
		addWarnings(run, rec, false, 1)
		if got := strings.Join(run.Warnings, "\n"); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
