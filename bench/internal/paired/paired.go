// Package paired compares implementations on a noisy machine.
//
// The sides take turns in rounds of a few milliseconds, in rotating order. Noise
// that lasts longer than a round slows all of them alike, so the median of the
// per-round ratios repeats far better than a ratio of two long runs.
package paired

import (
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	turn      = 3 * time.Millisecond // how long a side runs in a round, unless one operation is longer
	minRounds = 11
)

// A Side is one implementation of a workload.
type Side struct {
	Name string
	// Run does n operations. Spell the loop out: an indirect call for each
	// operation costs as much as some of the things measured.
	Run func(n int)
	// Target is the least acceptable ratio of this side's time to the first
	// side's. 0 means none.
	Target float64
	// Turn is how long it runs in a round, if that must be longer than usual: a
	// side that makes garbage has to meet its collections.
	Turn time.Duration
}

// A Result is what one operation of a side costs.
type Result struct {
	Side
	Nanos, Bytes, Allocs float64
	Ratio                float64 // this side's time over the first side's: the median of the rounds
}

// Compare runs the sides for about d in all.
func Compare(d time.Duration, sides ...Side) []Result {
	counts := make([]int, len(sides))
	for i, s := range sides {
		counts[i] = calibrate(s)
	}

	nanos := make([][]float64, len(sides))
	for round, start := 0, time.Now(); round < minRounds || time.Since(start) < d; round++ {
		for k := range sides {
			if round/len(sides)%2 == 1 {
				k = len(sides) - 1 - k // so that no side always follows the same one
			}
			i := (round + k) % len(sides)
			nanos[i] = append(nanos[i], float64(timed(sides[i], counts[i]))/float64(counts[i]))
		}
	}

	results := make([]Result, len(sides))
	for i, s := range sides {
		ratios := make([]float64, len(nanos[i]))
		for round := range ratios {
			ratios[round] = nanos[i][round] / nanos[0][round]
		}
		results[i] = Result{Side: s, Nanos: Median(nanos[i]), Ratio: Median(ratios)}
		results[i].Bytes, results[i].Allocs = allocated(s, counts[i])
	}
	return results
}

// calibrate warms the side up and returns how many operations fill a turn.
func calibrate(s Side) int {
	turn := max(turn, s.Turn)
	for n := 1; ; n *= 2 {
		if took := min(timed(s, n), timed(s, n)); took >= turn/2 {
			return max(1, int(float64(n)*float64(turn)/float64(took)))
		}
	}
}

func timed(s Side, n int) time.Duration {
	start := time.Now()
	s.Run(n)
	return time.Since(start)
}

func allocated(s Side, n int) (bytes, allocs float64) {
	var before, after runtime.MemStats
	s.Run(n)
	runtime.ReadMemStats(&before)
	s.Run(n)
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / float64(n), float64(after.Mallocs-before.Mallocs) / float64(n)
}

// Median returns the middle one of xs, which must not be empty.
func Median(xs []float64) float64 {
	xs = slices.Sorted(slices.Values(xs))
	return (xs[(len(xs)-1)/2] + xs[len(xs)/2]) / 2
}

// On returns a Run function that has each of the given number of goroutines
// call loop(n) at once. An operation is then one step of every goroutine.
func On(goroutines int, loop func(n int)) func(n int) {
	return func(n int) {
		var wg sync.WaitGroup
		for range goroutines {
			wg.Go(func() { loop(n) })
		}
		wg.Wait()
	}
}
