package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/puddle/v2"

	"github.com/repool/repool/bench/internal/paired"
	"github.com/repool/repool/resource"
)

const resourceMax = 8

var resourceWorkloads = []workload{
	{"resource/goroutines-1", fmt.Sprintf("Acquire and Release, Max %d", resourceMax), func(r *report) { resourceCycle(r, 1, false) }},
	{"resource/goroutines-2", "the same on 2 goroutines", func(r *report) { resourceCycle(r, 2, false) }},
	{"resource/goroutines-64", "the same on 64", func(r *report) { resourceCycle(r, 64, false) }},
	{"resource/queued", "the same on 64 that all start in line, so that each Release serves a waiter",
		func(r *report) { resourceCycle(r, 64, true) }},
	{"resource/socket", "Acquire and Release of a TCP connection, with its checks", resourceSocket},
	{"resource/cold", "50 callers that each keep a resource, on a cold pool, Max 50, an Open of 150 ms", resourceCold},
	{"resource/burst", "50 requests of 2 ms on a warm pool of 5, Max 50, an Open of 150 ms", resourceBurst},
	{"resource/give-up", "waiters that give up in random order", resourceGiveUp},
}

// resourceCycle times one Acquire and Release, of n shared out among the goroutines.
func resourceCycle(r *report, goroutines int, queued bool) {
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
		side("puddle", 3,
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

func resourceMust[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
