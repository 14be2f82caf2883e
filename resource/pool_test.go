package resource_test

import (
	"context"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/repool/repool/internal/registry"
	"github.com/repool/repool/resource"
)

func TestRetire(t *testing.T) {
	run(t, config{Max: 3}, with(hooks{ping: silentPing}), func(r *rig) {
		lent := r.acquire()
		r.fill(2)
		sleep(2 * time.Second)
		c := r.ask()
		r.want(counts{idle: 1, inUse: 1, pinging: 1, waiting: 1})
		r.Retire()
		defer r.served(c).Release()
		equal(r, "id", c.lease.Value().id, 4)
		r.want(counts{inUse: 2})
		lent.Release()
		r.want(counts{inUse: 1})
		equal(r, "PingErrors", r.Stats().PingErrors, 0)
	})
}

func TestRetireReplacesAnOpenUnderWay(t *testing.T) {
	for _, heedsContext := range []bool{true, false} {
		run(t, config{Max: 1}, with(hooks{open: func(ctx context.Context, id int) error {
			if id == 1 {
				if <-ctx.Done(); heedsContext {
					return ctx.Err()
				}
			}
			return nil
		}}), func(r *rig) {
			c := r.ask()
			r.Retire()
			defer r.served(c).Release()
			equal(r, "id", c.lease.Value().id, 2)
			equal(r, "OpenErrors", r.Stats().OpenErrors, 0)
		})
	}
}

func TestRetireRefillsMinIdle(t *testing.T) {
	run(t, config{Max: 2, MinIdle: 2}, nil, func(r *rig) {
		r.want(counts{idle: 2})
		r.Retire()
		r.want(counts{idle: 2})
		equal(r, "Opens", r.openCalls(), 4)
	})
}

func TestResize(t *testing.T) {
	run(t, config{Max: 1}, nil, func(r *rig) {
		wantText(r, r.Resize(0).Error(), "Max is 0")
		a := r.acquire()
		second, third := r.ask(), r.ask()
		equal(r, "Resize", r.Resize(5), nil)
		b, c := r.served(second), r.served(third)
		r.fill(2)

		equal(r, "Resize", r.Resize(2), nil)
		r.want(counts{inUse: 3})
		waiter := r.ask()
		a.Release()
		r.want(counts{inUse: 2, waiting: 1})
		b.Release()
		r.served(waiter).Release()
		c.Release()
		r.want(counts{idle: 2})
		equal(r, "Max", r.Stats().Max, 2)
	})
}

func TestShrinkingCancelsSurplusOpens(t *testing.T) {
	run(t, config{Max: 3, MinIdle: 3}, with(hooks{open: func(ctx context.Context, _ int) error {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
			return nil
		}
	}}), func(r *rig) {
		c := r.ask()
		equal(r, "Resize", r.Resize(1), nil)
		r.want(counts{opening: 1, waiting: 1})
		sleep(time.Second)
		r.served(c).Release()
		r.want(counts{idle: 1})
	})
}

// wantShutdownToWait checks that Shutdown does not finish within an hour.
func (r *rig) wantShutdownToWait() {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), time.Hour)
	defer cancel()
	equal(r, "Shutdown", r.Shutdown(ctx), context.DeadlineExceeded)
}

func TestShutdown(t *testing.T) {
	run(t, config{Max: 3, MinIdle: 1}, with(hooks{open: func(ctx context.Context, id int) error {
		if id == 3 {
			<-ctx.Done()
		}
		return nil
	}}), func(r *rig) {
		a := r.acquire()
		sleep(0)
		b := r.acquire()
		waiter := r.ask()
		r.wantShutdownToWait()
		r.failed(waiter, resource.ErrClosed)
		r.failed(r.ask(), resource.ErrClosed)
		wantIs(r, r.Resize(9), resource.ErrClosed)
		r.Retire()
		r.want(counts{inUse: 2})

		a.Release()
		if _, ok := r.TryAcquire(); ok {
			r.Error("TryAcquire succeeded after Shutdown")
		}
		r.wantShutdownToWait()
		b.Hijack().hijacked = true
		r.want(counts{})
		ctx, cancel := context.WithCancel(r.Context())
		cancel()
		equal(r, "Shutdown when all is closed", r.Shutdown(ctx), nil)
	})
}

func TestShutdownWaitsForCallbacks(t *testing.T) {
	for name, setUp := range map[string]func(*rig) hooks{
		"Open":  hungOpens(1),
		"Ping":  func(r *rig) hooks { return hooks{ping: func(context.Context, *conn) error { return r.hang() }} },
		"Close": func(r *rig) hooks { return hooks{close: func(*conn) error { return r.hang() }} },
	} {
		t.Run(name, func(t *testing.T) {
			run(t, config{Max: 1, MinIdle: 1}, setUp, func(r *rig) {
				sleep(2 * time.Second)
				if c := r.ask(); c.returned() {
					c.lease.Release()
				}
				r.wantShutdownToWait()
			})
		})
	}
}

func listed(name string) (registry.ResourceStats, bool) {
	for _, row := range registry.Resources.Read() {
		if row.Name == name {
			return row.Stats, true
		}
	}
	return registry.ResourceStats{}, false
}

func TestNamedPoolIsListedUntilShutDown(t *testing.T) {
	run(t, config{Name: t.Name(), Max: 3, MinIdle: 1}, nil, func(r *rig) {
		l := r.acquire()
		r.wantShutdownToWait()
		s, _ := listed(t.Name())
		if s.Max != 3 || s.MinIdle != 1 || s.InUse != 1 || s.Acquires == 0 || s.OldestLease != time.Hour {
			r.Errorf("the registry has %+v", s)
		}
		l.Release()
		sleep(0)
		if _, ok := listed(t.Name()); ok {
			r.Error("still listed after the last lease ended")
		}
	})
}

func TestForgottenPoolIsCollected(t *testing.T) {
	ref := weak.Make(must(resource.New(config{
		Name: t.Name(), Max: 1, Open: func(context.Context) (*conn, error) { return nil, errDown },
	})))
	runtime.GC()
	if ref.Value() != nil {
		t.Error("something holds the pool")
	}
}
