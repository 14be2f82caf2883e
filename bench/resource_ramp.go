package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/puddle/v2"

	"github.com/repool/repool/resource"
)

const resourceOpenTime = 150 * time.Millisecond

// resourceRamp runs scenario on an empty pool of 50 of each kind, and prints what it
// returns. opens counts the Opens of that pool that have ended.
func resourceRamp(r *report, target string, scenario func(acquire func() (release func()), opens *atomic.Int32) (figure string, met bool)) {
	const size = 50
	ctx := context.Background()
	var opens atomic.Int32
	open := func(context.Context) (int, error) {
		time.Sleep(resourceOpenTime)
		return int(opens.Add(1)), nil
	}

	ours := resourceMust(resource.New(resource.Config[int]{Open: open, Max: size}))
	figure, met := scenario(func() func() { return resourceMust(ours.Acquire(ctx)).Release }, &opens)
	r.check("repool", figure, target, met)
	ours.Close()

	opens.Store(0)
	theirs := resourceMust(puddle.NewPool(&puddle.Config[int]{Constructor: open, Destructor: func(int) {}, MaxSize: size}))
	defer theirs.Close()
	figure, _ = scenario(func() func() { return resourceMust(theirs.Acquire(ctx)).Release }, &opens)
	r.note("puddle", figure)
}

// resourceFill has n callers hold a resource at once, and returns how long that took.
func resourceFill(n int, acquire func() (release func())) time.Duration {
	start := time.Now()
	held := make([]func(), n)
	var wg sync.WaitGroup
	for i := range held {
		wg.Go(func() { held[i] = acquire() })
	}
	wg.Wait()
	took := time.Since(start)
	for _, release := range held {
		release()
	}
	return took
}

func resourceCold(r *report) {
	resourceRamp(r, "at most 2.2", func(acquire func() func(), _ *atomic.Int32) (string, bool) {
		took := resourceFill(50, acquire)
		rounds := float64(took) / float64(resourceOpenTime)
		return fmt.Sprintf("full in %v, %.2f Opens' time", took.Round(time.Millisecond), rounds), rounds <= 2.2
	})
}

func resourceBurst(r *report) {
	resourceRamp(r, "at most 12", func(acquire func() func(), opens *atomic.Int32) (string, bool) {
		resourceFill(5, acquire)
		start := time.Now()
		var wg sync.WaitGroup
		for range 50 {
			wg.Go(func() {
				defer acquire()()
				time.Sleep(2 * time.Millisecond)
			})
		}
		wg.Wait()
		took := time.Since(start)
		time.Sleep(3 * resourceOpenTime) // for the Opens that are still under way
		return fmt.Sprintf("%d connections, served in %v", opens.Load(), took.Round(time.Millisecond)), opens.Load() <= 12
	})
}
