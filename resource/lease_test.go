package resource_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/repool/repool/internal/leak"
	"github.com/repool/repool/resource"
)

var endings = map[string]func(lease){
	"Release": lease.Release,
	"Discard": lease.Discard,
	"Hijack":  func(l lease) { l.Hijack().hijacked = true },
}

func TestLeaseEndsOnce(t *testing.T) {
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			run(t, config{Max: 1}, nil, func(r *rig) {
				stale := r.acquire()
				end(stale)
				next := r.acquire()
				defer next.Release()

				stale.Release()
				stale.Discard()
				wantText(r, panicText(func() { stale.Value() }), "Value", "has ended") //repool:ignore on purpose
				wantText(r, panicText(func() { stale.Hijack() }), "Hijack", "has ended")
				r.want(counts{inUse: 1})
				equal(r, "closes of the next holder's conn", next.Value().closes.Load(), 0)
			})
		})
	}
}

func TestCopiesRaceToEnd(t *testing.T) {
	run(t, config{Max: 1}, nil, func(r *rig) {
		for range 200 {
			l := r.acquire()
			var wg sync.WaitGroup
			for _, end := range endings {
				wg.Go(func() { panicText(func() { end(l) }) })
			}
			wg.Wait()
		}
		r.fill(1)
		r.want(counts{idle: 1})
	})
}

func TestZeroLease(t *testing.T) {
	var l lease
	l.Release()
	l.Discard()
	wantText(t, panicText(func() { l.Value() }), "Value on a zero Lease")
	wantText(t, panicText(func() { l.Hijack() }), "Hijack on a zero Lease")
}

func TestLastReleasedIsLentFirst(t *testing.T) {
	run(t, config{Max: 3}, nil, func(r *rig) {
		conns := r.fill(3)
		for i, c := range r.fill(3) {
			equal(r, "id", c.id, conns[2-i].id)
		}
	})
	// A resource that opens later does not get ahead.
	run(t, config{Max: 2, MinIdle: 1}, slowOpen(10*ms), func(r *rig) {
		sleep(10 * ms)
		c := r.fill(1)[0]
		sleep(10 * ms)
		r.want(counts{idle: 2})
		equal(r, "id", r.fill(1)[0].id, c.id)
	})
}

func TestReusable(t *testing.T) {
	asked := 0
	run(t, config{Max: 1, Reusable: func(c *conn) bool {
		if asked++; c.id == 2 {
			panic("no idea")
		}
		return c.id != 1
	}}, nil, func(r *rig) {
		r.fill(1)
		r.want(counts{})
		equal(r, "panic", panicText(r.acquire().Release), "no idea")
		r.want(counts{})
		l := r.acquire()
		l.Release()
		l.Release()
		r.want(counts{idle: 1})
		equal(r, "calls of Reusable", asked, 3)
		equal(r, "Discards", r.Stats().Discards, 2)
	})
}

func TestDo(t *testing.T) {
	keep := resource.Keep(errDown)
	for _, c := range []struct {
		name string
		err  error
		kept bool
		same error // if not nil, Do returns exactly this
	}{
		{"success", nil, true, nil},
		{"Keep of nil", resource.Keep(nil), true, nil},
		{"error", errDown, false, errDown},
		{"Keep", keep, true, errDown},
		{"Keep twice", resource.Keep(keep), true, errDown},
		{"wrapped Keep", fmt.Errorf("get: %w", keep), true, nil},
		{"joined Keeps", errors.Join(keep, keep), true, nil},
		{"Keep joined with a fault", errors.Join(keep, errors.ErrUnsupported), false, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			run(t, config{Max: 1}, nil, func(r *rig) {
				err := r.Do(r.Context(), func(*conn) error { return c.err })
				equal(r, "errors.Is", errors.Is(err, errDown), c.err != nil)
				equal(r, "text", fmt.Sprint(err), fmt.Sprint(c.err))
				if c.same != nil {
					equal(r, "error", err, c.same)
				}
				sleep(0)
				equal(r, "kept", r.Stats().Idle == 1, c.kept)
			})
		})
	}
}

func TestKeepSpeaksOnlyToTheNearestDo(t *testing.T) {
	for _, inner := range []error{resource.Keep(errDown), fmt.Errorf("get: %w", resource.Keep(errDown))} {
		run(t, config{Max: 2}, nil, func(r *rig) {
			wantIs(r, r.Do(r.Context(), func(*conn) error {
				return r.Do(r.Context(), func(*conn) error { return inner })
			}), errDown)
			r.want(counts{idle: 1})
			equal(r, "the conn kept", r.fill(1)[0].id, 2)
		})
	}
}

func TestDoDiscardsAfterPanicOrGoexit(t *testing.T) {
	run(t, config{Max: 1}, nil, func(r *rig) {
		equal(r, "panic", panicText(func() { _ = r.Do(r.Context(), func(*conn) error { panic("boom") }) }), "boom")
		go func() { _ = r.Do(r.Context(), func(*conn) error { runtime.Goexit(); return nil }) }()
		r.want(counts{})
		equal(r, "Closes", r.Stats().Closes, 2)
	})
}

func TestDoneContextIsRefused(t *testing.T) {
	run(t, config{Max: 1}, nil, func(r *rig) {
		r.fill(1)
		ctx, cancel := context.WithCancel(r.Context())
		cancel()
		wantIs(r, r.Do(ctx, func(*conn) error { panic("called") }), context.Canceled)
		r.want(counts{idle: 1})
	})
}

func TestLeasesAreTrackedWhileWatched(t *testing.T) {
	for _, end := range endings {
		run(t, config{Name: "db", Max: 3}, nil, func(r *rig) {
			defer r.acquire().Release() // taken before the watch
			watch := leak.Start()
			defer watch.Stop()
			r.fill(1)
			tried, _ := r.TryAcquire()
			waited := r.acquire()

			loans := watch.Outstanding()
			equal(r, "loans", len(loans), 2)
			for _, loan := range loans {
				equal(r, "What", loan.What, `a lease of pool "db"`)
				wantText(r, loan.Taken.String(), "lease_test.go")
			}
			end(tried)
			end(waited)
			equal(r, "loans left", len(watch.Outstanding()), 0)
		})
	}
}
