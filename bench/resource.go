package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/puddle/v2"

	"github.com/repool/repool/bench/internal/paired"
	"github.com/repool/repool/resource"
)

const resourceMax = 8

var resourceWorkloads = []workload{
	{"resource/goroutines-1", fmt.Sprintf("Acquire and Release, Max %d", resourceMax), func(r *report) { resourceCycle(r, 1, 2, false) }},
	{"resource/goroutines-2", "the same on 2 goroutines", func(r *report) { resourceCycle(r, 2, 2, false) }},
	{"resource/goroutines-64", "the same on 64", func(r *report) { resourceCycle(r, 64, 1.5, false) }},
	{"resource/queued", "the same on 64 that all start in line, so that each Release serves a waiter",
		func(r *report) { resourceCycle(r, 64, 1.5, true) }},
	{"resource/burst", "50 requests of 2 ms on a warm pool of 5, Max 50, an Open of 150 ms", resourceBurst},
	{"resource/give-up", "waiters that give up in random order", resourceGiveUp},
}

// resourceCycle times one Acquire and Release, of n shared out among the goroutines.
func resourceCycle(r *report, goroutines int, target float64, queued bool) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	open := func(context.Context) (*int, error) { return new(int), nil }

	ours := resourceMust(resource.New(resource.Config[*int]{
		Open: open, Max: resourceMax, IdleTimeout: time.Minute, MaxLifetime: time.Hour,
	}))
	defer ours.Close()
	theirs := resourceMust(puddle.NewPool(&puddle.Config[*int]{
		Constructor: open, Destructor: func(*int) {}, MaxSize: resourceMax,
	}))
	defer theirs.Close()
	channel := make(chan *int, resourceMax)
	for range resourceMax {
		channel <- new(int)
	}

	// side runs loop on the goroutines. To queue them up, it holds every resource
	// until they have all started.
	side := func(name string, target float64, hold func() (release func()), loop func(n int)) paired.Side {
		return paired.Side{Name: name, Target: target, Run: func(n int) {
			var held []func()
			for queued && len(held) < resourceMax {
				held = append(held, hold())
			}
			var started, done sync.WaitGroup
			started.Add(goroutines)
			for i := range goroutines {
				done.Go(func() {
					started.Done()
					loop((n + i) / goroutines)
				})
			}
			started.Wait()
			for _, release := range held {
				release()
			}
			done.Wait()
		}}
	}
	r.compare(
		side("repool", 0,
			func() func() { return resourceMust(ours.Acquire(ctx)).Release },
			func(n int) {
				for range n {
					l, err := ours.Acquire(ctx)
					if err != nil {
						panic(err)
					}
					*l.Value()++
					l.Release()
				}
			}),
		side("puddle", target,
			func() func() { return resourceMust(theirs.Acquire(ctx)).Release },
			func(n int) {
				for range n {
					res, err := theirs.Acquire(ctx)
					if err != nil {
						panic(err)
					}
					*res.Value()++
					res.Release()
				}
			}),
		side("bare channel", 0,
			func() func() { v := <-channel; return func() { channel <- v } },
			func(n int) {
				for range n {
					select {
					case v := <-channel:
						*v++
						channel <- v
					case <-ctx.Done():
						panic(ctx.Err())
					}
				}
			}))
}

func resourceBurst(r *report) {
	const warm, requests, limit = 5, 50, 12
	ctx := context.Background()
	var opens atomic.Int32
	open := func(context.Context) (int, error) {
		time.Sleep(150 * time.Millisecond)
		return int(opens.Add(1)), nil
	}
	// burst returns the connections that exist once all Opens have finished.
	burst := func(acquire func() (release func())) (int32, string) {
		opens.Store(0)
		var held [warm]func()
		var wg sync.WaitGroup
		for i := range held {
			wg.Go(func() { held[i] = acquire() })
		}
		wg.Wait()
		for _, release := range held {
			release()
		}
		start := time.Now()
		for range requests {
			wg.Go(func() {
				defer acquire()()
				time.Sleep(2 * time.Millisecond)
			})
		}
		wg.Wait()
		took := time.Since(start)
		time.Sleep(500 * time.Millisecond)
		return opens.Load(), fmt.Sprintf("%d connections, served in %v", opens.Load(), took.Round(time.Millisecond))
	}

	ours := resourceMust(resource.New(resource.Config[int]{Open: open, Max: requests}))
	defer ours.Close()
	n, figure := burst(func() func() { return resourceMust(ours.Acquire(ctx)).Release })
	r.check("repool", figure, fmt.Sprint("at most ", limit), n <= limit)

	theirs := resourceMust(puddle.NewPool(&puddle.Config[int]{Constructor: open, Destructor: func(int) {}, MaxSize: requests}))
	defer theirs.Close()
	_, figure = burst(func() func() { return resourceMust(theirs.Acquire(ctx)).Release })
	r.note("puddle", figure)
}

func resourceMust[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
