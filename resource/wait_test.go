package resource_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/repool/repool/resource"
)

func TestWaitersAreServedInOrder(t *testing.T) {
	run(t, config{Max: 1}, nil, func(r *rig) {
		held := r.acquire()
		calls := []*call{r.ask(), r.ask(), r.ask(), r.ask(), r.ask()}
		calls[2].cancel()
		r.failed(calls[2], context.Canceled)
		for i, c := range []*call{calls[0], calls[1], calls[3], calls[4]} {
			if i%2 == 0 {
				held.Release()
			} else {
				held.Discard()
			}
			if _, ok := r.TryAcquire(); ok {
				r.Fatal("TryAcquire overtook a waiter")
			}
			held = r.served(c)
		}
		held.Release()
	})
}

func TestWaiterThatGaveUpIsPassedOver(t *testing.T) {
	run(t, config{Max: 1}, nil, func(r *rig) {
		for range 100 {
			held := r.acquire()
			first, second := r.ask(), r.ask()
			first.cancel()
			held.Release() // before first has had time to leave
			r.failed(first, context.Canceled)
			r.served(second).Release()
		}
	})
}

func TestTimeoutSaysWhy(t *testing.T) {
	setUp := func(r *rig) hooks {
		return hooks{
			open: func(_ context.Context, id int) error {
				switch id {
				case 1:
					return errDown
				case 5:
					return r.hang()
				}
				return nil
			},
			close: func(*conn) error { return r.hang() },
		}
	}
	for name, c := range map[string]struct{ pool, caller time.Duration }{
		"AcquireTimeout": {time.Second, time.Hour},
		"context":        {0, time.Second},
		"sooner context": {time.Hour, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, config{Name: "db", Max: 4, AcquireTimeout: c.pool}, setUp, func(r *rig) {
				r.failed(r.ask(), errDown)
				r.acquire().Discard()
				defer r.acquire().Release()
				defer r.acquire().Release()
				ctx, cancel := context.WithTimeout(r.Context(), c.caller)
				defer cancel()
				_, err := r.Acquire(ctx)
				wantIs(r, err, context.DeadlineExceeded)
				equal(r, "error", err.Error(), `resource: context deadline exceeded after 1s in line for pool "db": `+
					`2 in use, 1 opening, 1 closing, 1 waiting, Max 4; last Open error, 1s ago: server is down`)
			})
		})
	}
}

func TestAcquireTimeoutIsEachCallersOwn(t *testing.T) {
	run(t, config{Max: 1, AcquireTimeout: time.Second}, nil, func(r *rig) {
		defer r.acquire().Release()
		var wg sync.WaitGroup
		for range 300 {
			wg.Go(func() {
				start := time.Now()
				_, err := r.Acquire(context.Background())
				wantIs(r, err, context.DeadlineExceeded)
				equal(r, "wait", time.Since(start), time.Second)
			})
			time.Sleep(7 * ms)
		}
		wg.Wait()
	})
}

func TestTenThousandWaitersGiveUpAtRandom(t *testing.T) {
	const waiters, size = 10_000, 4
	run(t, config{Max: size}, nil, func(r *rig) {
		rng := rand.New(rand.NewPCG(1, 2))
		var served, gaveUp atomic.Uint64
		var wg sync.WaitGroup
		for range waiters {
			patience := time.Duration(1+rng.IntN(1000)) * ms
			wg.Go(func() {
				ctx, cancel := context.WithTimeout(r.Context(), patience)
				defer cancel()
				if r.Do(ctx, func(*conn) error { time.Sleep(ms); return nil }) == nil {
					served.Add(1)
				} else {
					gaveUp.Add(1)
				}
			})
		}
		for sleep(0); r.Stats().Waiting > 0; sleep(ms) {
			if s := r.Stats(); s.InUse != size {
				r.Fatalf("callers wait while a resource is free: %+v", s)
			}
		}
		wg.Wait()
		r.want(counts{idle: size})
		equal(r, "Acquires", r.Stats().Acquires, served.Load())
		equal(r, "Timeouts", r.Stats().Timeouts, gaveUp.Load())
	})
}

func TestStats(t *testing.T) {
	run(t, config{Max: 2}, slowOpen(10*ms), func(r *rig) {
		old := r.acquire()
		sleep(time.Minute)
		young := r.acquire()
		quitter, stayer := r.ask(), r.ask()
		sleep(time.Second)
		quitter.cancel()
		sleep(time.Second)
		equal(r, "OldestLease", r.Stats().OldestLease, time.Minute+2010*ms)
		old.Release()
		r.served(stayer).Discard()
		sleep(0)
		equal(r, "Stats", r.Stats(), resource.Stats{
			Max: 2, Open: 1, InUse: 1, OldestLease: 2 * time.Second,
			Acquires: 3, Waits: 4, Timeouts: 1, WaitTime: 3020 * ms, Opens: 2, Discards: 1, Closes: 1,
		})
		young.Release()
		equal(r, "OldestLease", r.Stats().OldestLease, 0)
	})
}
