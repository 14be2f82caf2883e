package workers_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/workers"
)

func fib(ctx context.Context, p *workers.Pool, n int) (int, error) {
	if n < 2 {
		return n, nil
	}
	a := workers.Async(ctx, p, func(ctx context.Context) (int, error) { return fib(ctx, p, n-1) })
	b := workers.Async(ctx, p, func(ctx context.Context) (int, error) { return fib(ctx, p, n-2) })
	x, errA := a.Wait(ctx)
	y, errB := b.Wait(ctx)
	return x + y, errors.Join(errA, errB)
}

// A tree of tasks uses groups, futures and Map by turns, and measures how many
// of its tasks run at once outside their waits.
type tree struct {
	t       *testing.T
	p       *workers.Pool
	running gauge
}

func (tr *tree) work() {
	tr.running.enter()
	runtime.Gosched()
	tr.running.leave()
}

// leaves returns 3 to the power of depth.
func (tr *tree) leaves(ctx context.Context, depth int) (sum int, _ error) {
	tr.work()
	defer tr.work()
	var counts [3]int
	child := func(ctx context.Context, i int) (n int, err error) {
		counts[i], err = tr.leaves(ctx, depth-1)
		return counts[i], err
	}
	switch {
	case depth == 0:
		return 1, nil
	case depth%3 == 0:
		g, ctx := tr.p.Group(ctx)
		g.SetLimit(1)
		for i := range counts {
			g.Go(func() error { _, err := child(ctx, i); return err })
			tr.work()
		}
		wantErr(tr.t, g.Wait(), nil)
	case depth%3 == 1:
		for _, err := range workers.Map(ctx, tr.p, 2, upTo(len(counts)), child) {
			wantErr(tr.t, err, nil)
			tr.work()
		}
	default:
		for i := range counts {
			_, err := workers.Async(ctx, tr.p, func(ctx context.Context) (int, error) { return child(ctx, i) }).Wait(ctx)
			wantErr(tr.t, err, nil)
		}
	}
	return counts[0] + counts[1] + counts[2], nil
}

func TestNestingKeepsMax(t *testing.T) {
	for _, limit := range []int{1, 2, 5} {
		inBubble(t, workers.Config{Max: limit, Queue: workers.NoQueue}, func(t *testing.T, p *workers.Pool) {
			tr := &tree{t: t, p: p}
			for range 4 {
				check(t, p.Go(func() {
					if n, _ := tr.leaves(t.Context(), 5); n != 243 {
						t.Errorf("counted %d leaves, want 243", n)
					}
				}))
			}
			check(t, p.Close())
			if peak := tr.running.peak.Load(); peak > int64(limit) {
				t.Errorf("%d tasks ran at once with Max %d", peak, limit)
			}
		})
	}
}

func TestWaiterRetakesAPlaceAfterItsContextEnds(t *testing.T) {
	inBubble(t, workers.Config{Max: 1}, func(t *testing.T, p *workers.Pool) {
		hold := make(gate)
		outer := workers.Async(t.Context(), p, func(ctx context.Context) (int, error) {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			return workers.Async(ctx, p, hold.future).Wait(ctx)
		})
		for range 2 { // before the deadline, and after
			wantStats(t, p, workers.Stats{Max: 1, Workers: 2, Running: 1})
			time.Sleep(time.Minute)
		}
		close(hold)
		_, err := outer.Wait(t.Context())
		wantErr(t, err, context.DeadlineExceeded)
	})
}

func TestWaitersPlaceGoesToABlockedSubmitter(t *testing.T) {
	inBubble(t, workers.Config{Max: 2, Queue: workers.NoQueue}, func(t *testing.T, p *workers.Pool) {
		hold := make(gate)
		f := workers.Async(t.Context(), p, hold.future)
		check(t, p.Go(func() {
			time.Sleep(time.Second)
			_, err := f.Wait(t.Context())
			wantErr(t, err, nil)
		}))
		check(t, p.Go(func() { close(hold) }))
		wantStats(t, p, workers.Stats{Max: 2, Workers: 3, Completed: 3})
	})
}

func TestWaitingOnAnotherPoolKeepsThePlace(t *testing.T) {
	inBubble(t, workers.Config{Max: 1}, func(t *testing.T, p *workers.Pool) {
		other := newPool(t, workers.Config{Max: 1})
		hold := make(gate)
		defer close(hold)
		check(t, p.Go(func() {
			g, _ := other.Group(context.Background())
			g.Go(hold.member)
			g.Go(hold.member)
			wantErr(t, g.Wait(), nil)
		}))
		check(t, p.Go(func() {}))
		wantStats(t, p, workers.Stats{Max: 1, Workers: 1, Running: 1, Queued: 1})
		wantStats(t, other, workers.Stats{Max: 1, Workers: 1, Running: 1, Queued: 1})
	})
}

func TestFuture(t *testing.T) {
	inBubble(t, workers.Config{Max: 1}, func(t *testing.T, p *workers.Pool) {
		f := workers.Async(t.Context(), p, func(context.Context) (string, error) {
			time.Sleep(time.Minute)
			return "partial", errBoom
		})
		short, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		for range 2 { // as it ends, and once it has
			if v, err := f.Wait(short); v != "" || !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("Wait = %q, %v before the task finished", v, err)
			}
		}
		for _, ctx := range []context.Context{t.Context(), short} {
			if v, err := f.Wait(ctx); v != "partial" || !errors.Is(err, errBoom) {
				t.Errorf("Wait = %q, %v; want what the task returned", v, err)
			}
		}

		_, err := workers.Async(short, p, gate(nil).future).Wait(t.Context())
		wantErr(t, err, context.DeadlineExceeded)
		synctest.Wait()
		if s := p.Stats(); s.Completed != 1 || s.Running != 0 {
			t.Errorf("a task ran under a context that was done: %+v", s)
		}
	})
}
