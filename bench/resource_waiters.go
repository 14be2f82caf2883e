package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/repool/repool/bench/internal/paired"
	"github.com/repool/repool/resource"
)

// resourceGiveUp checks that the cost of a waiter does not grow with the length
// of the line. Work in proportion to the line would make it ten times as high;
// the processor's caches alone account for some growth, which goroutines that
// wait on their context and no pool show too.
func resourceGiveUp(r *report) {
	pool := resourceMust(resource.New(resource.Config[int]{
		Open: func(context.Context) (int, error) { return 0, nil }, Max: 1,
	}))
	defer pool.Close()
	defer resourceMust(pool.Acquire(context.Background())).Release()

	// trial returns the nanoseconds that it takes one of n waiters to come and go.
	trial := func(n int, wait func(context.Context), inLine func() bool) float64 {
		order := rand.Perm(n)
		cancels := make([]context.CancelFunc, n)
		var started, done sync.WaitGroup
		started.Add(n)
		start := time.Now()
		for _, i := range order {
			ctx, cancel := context.WithCancel(context.Background())
			cancels[i] = cancel
			done.Go(func() {
				started.Done()
				wait(ctx)
			})
		}
		for started.Wait(); !inLine(); {
			runtime.Gosched()
		}
		for _, cancel := range cancels {
			cancel()
		}
		done.Wait()
		return float64(time.Since(start)) / float64(n)
	}
	growth := func(wait func(context.Context), inLine func(n int) bool) (float64, string) {
		var small, large, ratios []float64
		for start := time.Now(); len(ratios) < 11 || time.Since(start) < r.each/2; {
			s := trial(1_000, wait, func() bool { return inLine(1_000) })
			l := trial(10_000, wait, func() bool { return inLine(10_000) })
			small, large, ratios = append(small, s), append(large, l), append(ratios, l/s)
		}
		ratio := paired.Median(ratios)
		return ratio, fmt.Sprintf("%.0f ns each of 1,000, %.0f ns each of 10,000: %.2f×",
			paired.Median(small), paired.Median(large), ratio)
	}

	ratio, figure := growth(
		func(ctx context.Context) {
			if _, err := pool.Acquire(ctx); err == nil {
				panic("a waiter got the resource that is held")
			}
		},
		func(n int) bool { return pool.Stats().Waiting == n })
	floor, floorFigure := growth(func(ctx context.Context) { <-ctx.Done() }, func(int) bool { return true })
	r.check("repool", figure, "under 1.5 times the growth with no pool", ratio < 1.5*max(floor, 1))
	r.note("no pool", floorFigure)
}
