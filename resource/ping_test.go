package resource_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/resource"
)

func TestPingBeforeLending(t *testing.T) {
	run(t, config{Max: 2}, goodPing, func(r *rig) {
		l := r.acquire()
		c := l.Value()
		sleep(time.Hour) // time spent lent is not idle
		l.Release()
		sleep(time.Second)
		for range 1000 {
			r.fill(1)
		}
		equal(r, "pings", c.pings.Load(), 0) //repool:ignore it only reads a counter

		sleep(time.Second + 1)
		if _, ok := r.TryAcquire(); ok {
			r.Fatal("TryAcquire lent a resource that needs a Ping")
		}
		equal(r, "the conn lent", r.fill(1)[0], c)
		equal(r, "pings", c.pings.Load(), 1)
		equal(r, "Opens", r.openCalls(), 1)
	})
}

func TestFailedPingMovesOn(t *testing.T) {
	for sound, want := range map[int]int{1: 1, 0: 4} {
		run(t, config{Max: 3}, with(hooks{ping: func(_ context.Context, c *conn) error {
			if c.id != sound {
				return errDown
			}
			return nil
		}}), func(r *rig) {
			r.fill(3)
			sleep(2 * time.Second)
			l := r.acquireWithin(0)
			defer l.Release()
			equal(r, "id", l.Value().id, want)
			r.want(counts{inUse: 1})
			equal(r, "PingErrors", r.Stats().PingErrors, uint64(3-sound))
		})
	}
}

func TestOneFailureHasTheOthersChecked(t *testing.T) {
	for _, restarted := range []bool{false, true} {
		use := func(c *conn) error {
			if c.id == 32 || restarted && c.id < 32 {
				return errDown
			}
			return nil
		}
		run(t, config{Max: 32}, with(hooks{ping: func(_ context.Context, c *conn) error { return use(c) }}), func(r *rig) {
			r.fill(32)
			wantIs(r, r.Do(r.Context(), use), errDown)
			for range 32 {
				equal(r, "Do", r.Do(r.Context(), use), nil)
			}
			if !restarted {
				r.want(counts{idle: 31})
				equal(r, "pings", r.fill(1)[0].pings.Load(), 1)
			}
		})
	}
}

func TestTryAcquireAfterAQuietSpell(t *testing.T) {
	for _, pause := range []time.Duration{10 * ms, time.Second, 2 * time.Second, time.Minute} {
		run(t, config{Max: 4}, goodPing, func(r *rig) {
			c := r.fill(4)[3]
			sleep(time.Hour)
			for i := range 10 {
				l, ok := r.TryAcquire()
				l.Release()
				equal(r, fmt.Sprintf("call %d of those %v apart", i, pause), ok, i > 0)
				sleep(pause)
			}
			sleep(2 * time.Minute)
			pings := c.pings.Load()
			if pause <= time.Second && pings > 3 {
				r.Errorf("%d Pings for calls %v apart", pings, pause)
			}
			sleep(time.Hour)
			equal(r, "pings once the calls have ended", c.pings.Load(), pings)
		})
	}
}

func TestTryAcquireOnASlowTicker(t *testing.T) {
	for _, pause := range []time.Duration{90 * time.Second, 5 * time.Minute, 24 * time.Hour} {
		run(t, config{Max: 1}, goodPing, func(r *rig) {
			c := r.fill(1)[0]
			sleep(10 * time.Second)
			for i := range 6 {
				l, ok := r.TryAcquire()
				if l.Release(); !ok && i > 1 {
					r.Errorf("call %d of those %v apart failed", i, pause)
				}
				sleep(pause)
			}
			if pings := c.pings.Load(); pings > 6*250 {
				r.Errorf("%d Pings for six calls %v apart", pings, pause)
			}
		})
	}
}

func TestResourceThatIsNotReusableHasTheOthersChecked(t *testing.T) {
	sound := func(c *conn) bool { return c.id > 8 }
	restarted := false
	run(t, config{Max: 8, Reusable: func(c *conn) bool { return !restarted || sound(c) }},
		with(hooks{ping: func(context.Context, *conn) error { return errDown }}), func(r *rig) {
			r.fill(8)
			restarted = true
			for i := range 8 {
				equal(r, fmt.Sprintf("request %d works", i), sound(r.fill(1)[0]), i > 0)
			}
		})
}

func silentPing(ctx context.Context, _ *conn) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestPingTimeout(t *testing.T) {
	run(t, config{Max: 1}, with(hooks{ping: silentPing}), func(r *rig) {
		r.fill(1)
		sleep(2 * time.Second)
		r.acquire().Release()
		equal(r, "time", time.Since(r.start), 7*time.Second)
	})
	// A caller does not sit through one short timeout after another.
	run(t, config{Max: 50, PingTimeout: 100 * ms}, with(hooks{ping: silentPing}), func(r *rig) {
		r.fill(50)
		sleep(2 * time.Second)
		r.acquireWithin(250 * ms).Release()
	})
}

func TestHungPingHoldsOnlyItsPlace(t *testing.T) {
	hungAbove := func(id int) func(*rig) hooks {
		return func(r *rig) hooks {
			return hooks{ping: func(_ context.Context, c *conn) error {
				if c.id > id {
					return r.hang()
				}
				return nil
			}}
		}
	}
	run(t, config{Max: 1, AcquireTimeout: time.Second}, hungAbove(0), func(r *rig) {
		r.fill(1)
		sleep(2 * time.Second)
		c := r.ask()
		sleep(time.Second)
		r.failed(c, context.DeadlineExceeded)
		wantText(r, c.err.Error(), "1 being pinged")
		r.want(counts{pinging: 1})
	})
	run(t, config{Max: 9}, hungAbove(0), func(r *rig) { // it opens another
		r.fill(8)
		sleep(2 * time.Second)
		r.acquireWithin(250 * ms).Release()
	})
	run(t, config{Max: 8}, hungAbove(1), func(r *rig) { // it finds the sound one
		r.fill(8)
		sleep(2 * time.Second)
		r.acquireWithin(750 * ms).Release()
	})
}

func TestHeartbeatReplacesTheDead(t *testing.T) {
	run(t, config{Max: 3, MinIdle: 3, Heartbeat: 10 * time.Second}, with(hooks{ping: func(_ context.Context, c *conn) error {
		if c.id == 2 {
			return errDown
		}
		return nil
	}}), func(r *rig) {
		l := r.acquire()
		defer l.Release()
		sleep(time.Minute)
		equal(r, "pings of a lent conn", l.Value().pings.Load(), 0)
		l.Release()
		sleep(time.Minute + time.Second)
		r.want(counts{idle: 3})
		equal(r, "Opens", r.openCalls(), 4)
		for _, c := range r.fill(3) {
			// Which conn was lent, and so when conn 2 was replaced, varies.
			if n := c.pings.Load(); n < 5 || n > 12 {
				r.Errorf("conn %d was pinged %d times", c.id, n)
			}
		}
	})
}

func TestHeartbeatIsNotUse(t *testing.T) {
	for _, took := range []time.Duration{0, 30 * ms, time.Second} {
		for _, minIdle := range []int{0, 2} {
			setUp := with(hooks{ping: func(context.Context, *conn) error { time.Sleep(took); return nil }})
			run(t, config{Max: 3, MinIdle: minIdle, Heartbeat: 50 * ms, IdleTimeout: 10 * time.Second}, setUp, func(r *rig) {
				r.fill(3)
				sleep(10*time.Second + took)
				equal(r, "Open", r.Stats().Open, minIdle)
				sleep(10 * time.Second)
				equal(r, "Opens", r.openCalls(), 3)
			})
		}
	}
}

func TestHeartbeatKeepsTheLendingOrder(t *testing.T) {
	run(t, config{Max: 3, Heartbeat: 10 * time.Second}, with(hooks{ping: func(_ context.Context, c *conn) error {
		time.Sleep(time.Duration(10-c.id) * ms)
		return nil
	}}), func(r *rig) {
		r.fill(3)
		sleep(10500 * ms)
		for i, c := range r.fill(3) {
			equal(r, "id", c.id, 3-i)
		}
	})
}

func TestHeartbeatMakesNoCallerWait(t *testing.T) {
	hung := func(r *rig) hooks { return hooks{ping: func(context.Context, *conn) error { return r.hang() }} }
	run(t, config{Max: 3, Heartbeat: time.Minute}, hung, func(r *rig) { // it opens another
		r.fill(2)
		sleep(time.Minute)
		r.want(counts{pinging: 2})
		r.acquireWithin(0).Release()
	})
	run(t, config{Max: 2, Heartbeat: 500 * ms}, hung, func(r *rig) { // it lends another
		r.fill(2)
		sleep(500 * ms)
		r.want(counts{pinging: 1, idle: 1})
		r.acquireWithin(0).Release()
		sleep(600 * ms)
		r.want(counts{pinging: 2})
	})
}

func TestPingConn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := net.Pipe()
		equal(t, "PingConn", resource.PingConn(t.Context(), client), nil)
		time.AfterFunc(time.Microsecond, func() { server.Close() })
		wantIs(t, resource.PingConn(t.Context(), client), io.EOF)
	})
}
