package workers_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/workers"
)

// wantRefusals checks that every way to start a task gives ErrClosed.
func wantRefusals(t *testing.T, p *workers.Pool) {
	t.Helper()
	ctx := context.Background()
	wantPlainRefusals(t, p)
	g, groupCtx := p.Group(ctx)
	g.Go(func() error { never(t)(); return nil })
	wantErr(t, context.Cause(groupCtx), workers.ErrClosed)
	wantErr(t, g.Wait(), workers.ErrClosed)
	_, err := workers.Async(ctx, p, gate(nil).future).Wait(ctx)
	wantErr(t, err, workers.ErrClosed)
	if _, errs := collect(workers.Map(ctx, p, 2, upTo(3), double)); len(errs) != 1 {
		t.Errorf("Map yielded %v, want one error", errs)
	} else {
		wantErr(t, errs[0], workers.ErrClosed)
	}
}

func wantPlainRefusals(t *testing.T, p *workers.Pool) {
	t.Helper()
	wantErr(t, p.Go(never(t)), workers.ErrClosed)
	wantErr(t, p.TryGo(never(t)), workers.ErrClosed)
	wantErr(t, p.Submit(context.Background(), func(context.Context) { never(t)() }), workers.ErrClosed)
}

func TestShutdownRefusesAndDrains(t *testing.T) {
	inBubble(t, workers.Config{Max: 1, Queue: 2}, func(t *testing.T, p *workers.Pool) {
		g := make(gate)
		for range 3 {
			check(t, p.Go(g.pass))
		}
		for range 4 {
			go func() { wantErr(t, p.Go(never(t)), workers.ErrClosed) }()
		}
		synctest.Wait()

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantErr(t, p.Shutdown(ctx), context.DeadlineExceeded)
		wantRefusals(t, p)
		wantStats(t, p, workers.Stats{Max: 1, Workers: 1, Running: 1, Queued: 2})

		time.AfterFunc(time.Hour, func() { close(g) })
		go func() { wantErr(t, p.Close(), nil) }()
		check(t, p.Close())
		if got, want := p.Stats(), (workers.Stats{Max: 1, Completed: 3}); got != want {
			t.Errorf("after Close: %+v, want %+v", got, want)
		}
		wantRefusals(t, p)
	})
}

func TestShutdownOfAnIdlePoolNeedsNoTime(t *testing.T) {
	inBubble(t, workers.Config{Max: 2, IdleTimeout: -1}, func(t *testing.T, p *workers.Pool) {
		check(t, p.Go(func() {}))
		synctest.Wait()
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		for range 20 {
			check(t, p.Shutdown(ctx))
		}
		wantStats(t, p, workers.Stats{Max: 2, Completed: 1})
	})
}

func TestAcceptedTasksNestDuringShutdown(t *testing.T) {
	inBubble(t, workers.Config{Max: 1, Queue: workers.NoQueue}, func(t *testing.T, p *workers.Pool) {
		other := newPool(t, workers.Config{Max: 1})
		ctx := t.Context()
		orphanRan := false
		check(t, p.Go(func() {
			time.Sleep(time.Second) // until Close has begun
			wantPlainRefusals(t, p)

			if n, err := fib(ctx, p, 6); n != 8 || err != nil {
				t.Errorf("fib = %d, %v", n, err)
			}
			if got, _ := collect(workers.Map(ctx, p, 2, upTo(3), double)); !slices.Equal(got, []int{0, 2, 4}) {
				t.Errorf("Map yielded %v", got)
			}
			g, _ := p.Group(ctx)
			g.SetLimit(1)
			for range 3 {
				g.Go(func() error { return nil })
			}
			wantErr(t, g.Wait(), nil)

			// A task of another pool is a stranger here.
			wantErr(t, other.Go(func() { wantRefusals(t, p) }), nil)
			wantErr(t, other.Close(), nil)

			workers.Async(ctx, p, func(context.Context) (int, error) {
				time.Sleep(time.Second)
				orphanRan = true
				return 0, nil
			})
		}))
		check(t, p.Close())
		if !orphanRan {
			t.Error("Close returned before a future that nobody waits for had run")
		}
	})
}

func TestShutdownByATaskBeginsAndReturns(t *testing.T) {
	for name, stop := range map[string]func(*workers.Pool) error{
		"Close":    (*workers.Pool).Close,
		"Shutdown": func(p *workers.Pool) error { return p.Shutdown(context.Background()) },
	} {
		for way, start := range starts {
			inBubble(t, workers.Config{Max: 1}, func(t *testing.T, p *workers.Pool) {
				start(p, 3, func() {
					time.Sleep(time.Second)
					wantMention(t, stop(p), "own tasks cannot wait")
				})
				time.Sleep(time.Minute)
				wantRefusals(t, p)
				if got, want := p.Stats(), (workers.Stats{Max: 1, Completed: 3}); got != want {
					t.Errorf("%s by a task of %s: %+v, want %+v", name, way, got, want)
				}
			})
		}
	}
}

func TestShutdownWaitsForATaskThatAMemberAddedAtTheLimit(t *testing.T) {
	inBubble(t, workers.Config{Max: 2}, func(t *testing.T, p *workers.Pool) {
		hold := make(gate)
		g, _ := p.Group(t.Context())
		g.SetLimit(1)
		g.Go(func() error { g.Go(hold.member); return hold.member() })
		wantStats(t, p, workers.Stats{Max: 2, Workers: settledWorkers(p), Running: 1, Queued: 1})
		expired, cancel := context.WithCancel(t.Context())
		cancel()
		hold <- struct{}{}
		for range 100 { // while one task gives way to the other
			wantErr(t, p.Shutdown(expired), context.Canceled)
		}
		close(hold)
		check(t, g.Wait())
	})
}

func TestShutdownReleasesACallerAtAGroupsLimit(t *testing.T) {
	inBubble(t, workers.Config{Max: 1}, func(t *testing.T, p *workers.Pool) {
		g, ctx := p.Group(t.Context())
		g.SetLimit(1)
		g.Go(func() error { <-ctx.Done(); return nil })
		time.AfterFunc(time.Second, func() { wantErr(t, p.Close(), nil) })
		g.Go(func() error { never(t)(); return nil })
		wantErr(t, g.Wait(), workers.ErrClosed)
	})
}

func TestNobodyIsBlockedOnceShutdownReturns(t *testing.T) {
	inBubble(t, workers.Config{Max: 1, Queue: workers.NoQueue}, func(t *testing.T, p *workers.Pool) {
		g := make(gate)
		defer close(g)
		check(t, p.Go(g.pass))
		for range 100 {
			go func() { wantErr(t, p.Go(never(t)), workers.ErrClosed) }()
		}
		synctest.Wait()
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		wantErr(t, p.Shutdown(ctx), context.Canceled)
		if n := p.Stats().Blocked; n != 0 {
			t.Errorf("%d submitters still count as blocked", n)
		}
	})
}
