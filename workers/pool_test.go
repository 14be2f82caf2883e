package workers_test

import (
	"context"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/internal/registry"
	"github.com/repool/repool/workers"
)

func TestBadConfig(t *testing.T) {
	for words, c := range map[string]workers.Config{
		"Max is 0":    {},
		"Max is -3":   {Max: -3},
		"Queue is -2": {Max: 1, Queue: -2},
	} {
		p, err := workers.New(c)
		wantMention(t, err, words)
		if p != nil {
			t.Errorf("%s: got a pool", words)
		}
	}
}

func TestBadArguments(t *testing.T) {
	inBubble(t, workers.Config{Max: 1}, func(t *testing.T, p *workers.Pool) {
		ctx := t.Context()
		var noContext context.Context
		wantMention(t, p.Go(nil), "task is nil")
		wantMention(t, p.TryGo(nil), "task is nil")
		wantMention(t, p.Submit(ctx, nil), "task is nil")
		wantMention(t, p.Submit(noContext, func(context.Context) {}), "context is nil")
		wantMention(t, p.Shutdown(noContext), "context is nil")
		wantMention(t, p.Resize(0), "Max is 0")
		_, err := workers.Async[int](ctx, p, nil).Wait(ctx)
		wantMention(t, err, "task is nil")
		g, _ := p.Group(ctx)
		g.Go(nil)
		wantMention(t, g.Wait(), "task is nil")
		wantStats(t, p, workers.Stats{Max: 1})
	})
}

func TestZeroValuesSayToUseNew(t *testing.T) {
	var p workers.Pool
	g, _ := (*workers.Pool)(nil).Group(t.Context())
	g.Go(func() error { return nil })
	_, err := workers.Async(t.Context(), nil, gate(nil).future).Wait(t.Context())
	for _, err := range []error{p.Go(never(t)), p.TryGo(never(t)), p.Resize(1), p.Close(), g.Wait(), err} {
		wantMention(t, err, "New")
	}
}

// The pool takes exactly Max+Queue tasks, whether or not its workers have started.
func TestCapacityIsExact(t *testing.T) {
	for queue, waiting := range map[int]int{workers.NoQueue: 0, 1: 1, 300: 300, 0: 16384} {
		inBubble(t, workers.Config{Max: 3, Queue: queue}, func(t *testing.T, p *workers.Pool) {
			for round := range uint64(3) {
				g := make(gate)
				for range 3 + waiting {
					check(t, p.TryGo(g.pass))
				}
				wantErr(t, p.TryGo(never(t)), workers.ErrFull)
				wantStats(t, p, workers.Stats{
					Max: 3, Workers: 3, Running: 3, Queued: waiting,
					Completed: round * uint64(3+waiting), Rejected: round + 1,
				})
				close(g)
				synctest.Wait()
			}
		})
	}
}

func TestLargestLimits(t *testing.T) {
	for _, queue := range []int{workers.NoQueue, workers.Unlimited, workers.Unlimited - 1} {
		c := workers.Config{Max: math.MaxInt, Queue: queue, IdleTimeout: math.MaxInt64}
		inBubble(t, c, func(t *testing.T, p *workers.Pool) {
			g := make(gate)
			defer close(g)
			for range 100 {
				check(t, p.TryGo(g.pass))
			}
			wantStats(t, p, workers.Stats{Max: math.MaxInt, Workers: 100, Running: 100})
		})
	}
}

func TestBlockedSubmittersGoInOrder(t *testing.T) {
	for _, queue := range []int{workers.NoQueue, 1} {
		inBubble(t, workers.Config{Max: 1, Queue: queue}, func(t *testing.T, p *workers.Pool) {
			g := make(gate)
			for p.TryGo(g.pass) == nil {
			}
			var order []int
			for i := range 5 {
				go func() { wantErr(t, p.Go(func() { order = append(order, i) }), nil) }()
				synctest.Wait()
			}
			wantStats(t, p, workers.Stats{Max: 1, Workers: 1, Running: 1, Queued: max(queue, 0), Blocked: 5, Rejected: 1})
			close(g)
			synctest.Wait()
			if !slices.Equal(order, []int{0, 1, 2, 3, 4}) || p.Stats().Blocked != 0 {
				t.Errorf("ran %v, with %+v", order, p.Stats())
			}
		})
	}
}

// A crawler's tasks add one for each link, far more than the queue holds.
func TestOwnTasksGoPastAFullQueue(t *testing.T) {
	for _, queue := range []int{workers.NoQueue, 1, 0} {
		inBubble(t, workers.Config{Max: 8, Queue: queue}, func(t *testing.T, p *workers.Pool) {
			var running gauge
			var visit func(depth int)
			visit = func(depth int) {
				running.enter()
				defer running.leave()
				for link := 0; link < 8 && depth < 5; link += 2 {
					wantErr(t, p.Go(func() { visit(depth + 1) }), nil)
					wantErr(t, p.Submit(t.Context(), func(context.Context) { visit(depth + 1) }), nil)
				}
			}
			check(t, p.Go(func() { visit(0) }))
			wantStats(t, p, workers.Stats{Max: 8, Workers: settledWorkers(p), Completed: 37_449})
			if peak := running.peak.Load(); peak > 8 {
				t.Errorf("%d tasks ran at once", peak)
			}
		})
	}
}

func TestOnlyOwnTasksGoPastAFullQueue(t *testing.T) {
	inBubble(t, workers.Config{Max: 1, Queue: 1}, func(t *testing.T, p *workers.Pool) {
		hold := make(gate)
		check(t, p.Go(func() {
			for range 3 {
				wantErr(t, p.Go(func() {}), nil)
			}
			wantErr(t, p.TryGo(never(t)), workers.ErrFull)
			hold.pass()
		}))
		synctest.Wait()
		check(t, newPool(t, workers.Config{Max: 1}).Go(func() { wantErr(t, p.Go(func() {}), nil) }))
		wantStats(t, p, workers.Stats{Max: 1, Workers: 1, Running: 1, Queued: 3, Blocked: 1, Rejected: 1})
		close(hold)
		wantStats(t, p, workers.Stats{Max: 1, Workers: 1, Completed: 5, Rejected: 1})
	})
}

func TestSubmit(t *testing.T) {
	inBubble(t, workers.Config{Max: 1, Queue: 1}, func(t *testing.T, p *workers.Pool) {
		refused := func(context.Context) { never(t)() }
		g := make(gate)
		check(t, p.Go(g.pass))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var got context.Context
		check(t, p.Submit(ctx, func(ctx context.Context) { got = ctx }))
		wantErr(t, p.Submit(ctx, refused), context.DeadlineExceeded)
		close(g)
		synctest.Wait()
		if got != ctx {
			t.Error("an accepted task must run with its context, even after that has ended")
		}
		wantErr(t, p.Submit(ctx, refused), context.DeadlineExceeded)
		wantStats(t, p, workers.Stats{Max: 1, Workers: 1, Completed: 2})
	})
}

func TestResize(t *testing.T) {
	inBubble(t, workers.Config{Max: 1, Queue: 2}, func(t *testing.T, p *workers.Pool) {
		g := make(gate)
		defer close(g)
		for range 6 {
			go func() { wantErr(t, p.Go(g.pass), nil) }()
		}
		wantStats(t, p, workers.Stats{Max: 1, Workers: 1, Running: 1, Queued: 2, Blocked: 3})
		check(t, p.Resize(4))
		wantStats(t, p, workers.Stats{Max: 4, Workers: 4, Running: 4, Queued: 2})
		check(t, p.Resize(2))
		for done, want := range []struct{ running, queued int }{{4, 2}, {3, 2}, {2, 2}, {2, 1}, {2, 0}} {
			wantStats(t, p, workers.Stats{Max: 2, Workers: 4, Running: want.running, Queued: want.queued, Completed: uint64(done)})
			g <- struct{}{}
		}
	})
}

func TestIdleWorkersExit(t *testing.T) {
	for set, timeout := range map[time.Duration]time.Duration{0: 10 * time.Second, time.Minute: time.Minute, -1: time.Hour} {
		inBubble(t, workers.Config{Max: 4, IdleTimeout: set}, func(t *testing.T, p *workers.Pool) {
			for round := range uint64(2) {
				for range 4 {
					check(t, p.Go(func() { time.Sleep(time.Second) }))
				}
				want := workers.Stats{Max: 4, Workers: 4, Completed: 4 * (round + 1)}
				time.Sleep(time.Second + timeout - 1)
				wantStats(t, p, want)
				if time.Sleep(time.Nanosecond); set >= 0 {
					want.Workers = 0
				}
				wantStats(t, p, want)
			}
		})
	}
}

func TestTrickleLetsTheSurplusExit(t *testing.T) {
	inBubble(t, workers.Config{Max: 50}, func(t *testing.T, p *workers.Pool) {
		for range 50 {
			check(t, p.Go(func() { time.Sleep(time.Millisecond) }))
		}
		for range 200 {
			time.Sleep(100 * time.Millisecond)
			check(t, p.Go(func() {}))
		}
		wantStats(t, p, workers.Stats{Max: 50, Workers: 1, Completed: 250})
	})
}

func TestNamedPoolIsListedUntilShutDown(t *testing.T) {
	listed := func() (registry.WorkerStats, bool) {
		for _, row := range registry.Workers.Read() {
			if row.Name == "listed" {
				return row.Stats, true
			}
		}
		return registry.WorkerStats{}, false
	}
	for queue, limit := range map[int]int{0: 16384, workers.NoQueue: 0, workers.Unlimited: -1} {
		p := newPool(t, workers.Config{Name: "listed", Max: 3, Queue: queue})
		if s, _ := listed(); s.Max != 3 || s.QueueLimit != limit {
			t.Errorf("listed as %+v, want Max 3 and QueueLimit %d", s, limit)
		}
		check(t, p.Close())
		if _, ok := listed(); ok {
			t.Error("still listed after Close")
		}
	}
}

func TestSharedGoHasNoLimit(t *testing.T) {
	meet := func() {
		var arrived, left sync.WaitGroup
		arrived.Add(500)
		left.Add(500)
		for range 500 {
			workers.Go(func() {
				arrived.Done()
				arrived.Wait()
				left.Done()
			})
		}
		left.Wait()
	}
	// The bubble would fail on a worker left in it, or on one from outside.
	synctest.Test(t, func(*testing.T) { meet() })
	meet()
	synctest.Test(t, func(*testing.T) { meet() })

	defer func() {
		err, _ := recover().(error)
		wantMention(t, err, "task is nil")
	}()
	workers.Go(nil)
}
