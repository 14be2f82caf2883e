package resource_test

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestIdleTimeout(t *testing.T) {
	for _, uses := range []int{1, 1000} { // many uses make the clock coarse
		run(t, config{Max: 3, IdleTimeout: time.Minute}, nil, func(r *rig) {
			for range uses {
				r.fill(3)
			}
			sleep(5 * ms)
			r.fill(3)
			sleep(time.Minute - 1)
			r.want(counts{idle: 3})
			sleep(20 * ms)
			r.want(counts{})
		})
	}
}

func TestSurplusIdlesOutUnderATrickle(t *testing.T) {
	run(t, config{Max: 500, IdleTimeout: time.Minute}, nil, func(r *rig) {
		r.fill(500)
		for range 61 {
			r.fill(1)
			sleep(time.Second)
		}
		r.want(counts{idle: 1})
	})
}

func TestMinIdleIsSparedByIdleTimeoutOnly(t *testing.T) {
	run(t, config{Max: 5, MinIdle: 2, IdleTimeout: time.Minute, MaxLifetime: time.Hour}, nil, func(r *rig) {
		r.fill(5)
		sleep(50 * time.Minute)
		r.want(counts{idle: 2})
		equal(r, "Opens", r.openCalls(), 5)
		sleep(10 * time.Minute)
		r.want(counts{idle: 2})
		equal(r, "Opens", r.openCalls(), 7)
	})
}

func TestMaxLifetimeIsJitteredDownward(t *testing.T) {
	const life = 100 * time.Second
	var mu sync.Mutex
	var ages []time.Duration
	run(t, config{Max: 200, MaxLifetime: life}, func(r *rig) hooks {
		return hooks{close: func(*conn) error {
			mu.Lock()
			defer mu.Unlock()
			ages = append(ages, time.Since(r.start))
			return nil
		}}
	}, func(r *rig) {
		r.fill(200)
		sleep(life + 250*ms)
		r.want(counts{})
	})
	if first, last := slices.Min(ages), slices.Max(ages); first < life*90/100 || first > life*93/100 || last < life*97/100 {
		t.Errorf("lifetimes run from %v to %v", first, last)
	}
}

func TestSuccessorOpensFirst(t *testing.T) {
	const life = time.Minute
	for _, c := range []struct {
		minIdle, max int
		open, idle   time.Duration
	}{{1, 4, 2 * time.Second, 0}, {1, 2, 10 * time.Second, time.Second}, {3, 6, 2 * time.Second, time.Second}, {3, 4, 10 * ms, 0}} {
		var opened sync.Map
		run(t, config{Max: c.max, MinIdle: c.minIdle, MaxLifetime: life, IdleTimeout: c.idle}, with(hooks{
			open: func(_ context.Context, id int) error {
				time.Sleep(c.open)
				opened.Store(id, time.Now())
				return nil
			},
			close: func(x *conn) error {
				at, _ := opened.Load(x.id)
				if age := time.Since(at.(time.Time)); age > life+ms {
					t.Errorf("%+v: closed at an age of %v", c, age)
				}
				return nil
			},
		}), func(r *rig) {
			equal(r, "Ready", r.Ready(r.Context()), nil)
			for time.Since(r.start) < 10*life {
				if sleep(50 * ms); r.Stats().Idle < c.minIdle {
					r.Fatalf("%+v at %v: %+v", c, time.Since(r.start), r.Stats())
				}
			}
			// The first Open, if slow, is joined by a second, which is then a surplus.
			if s := r.Stats(); s.ClosedIdle > 1 || s.ClosedOld < uint64(9*c.minIdle) || s.ClosedOld > uint64(12*c.minIdle) {
				r.Errorf("%+v: %+v", c, s)
			}
		})
	}
}

func TestLifetimeEndsWithoutASuccessor(t *testing.T) {
	run(t, config{Max: 2, MinIdle: 1, MaxLifetime: time.Minute}, with(hooks{open: func(_ context.Context, id int) error {
		if id > 1 {
			return errDown
		}
		return nil
	}}), func(r *rig) {
		sleep(time.Minute - ms)
		r.fill(1)
		r.want(counts{idle: 1})
		sleep(2 * ms)
		r.want(counts{})
	})
}

func TestLifetimeEndsOnReturn(t *testing.T) {
	run(t, config{Max: 1, MaxLifetime: time.Minute}, nil, func(r *rig) {
		l := r.acquire()
		c := r.ask()
		sleep(time.Hour)
		equal(r, "closes while lent", l.Value().closes.Load(), 0)
		l.Release()
		defer r.served(c).Release()
		equal(r, "id", c.lease.Value().id, 2)
	})
}

func TestClosesAreCountedByReason(t *testing.T) {
	name := rand.Text() // the registry keeps the totals of a name
	run(t, config{Name: name, Max: 5, IdleTimeout: time.Minute, MaxLifetime: time.Hour}, nil, func(r *rig) {
		old, retired := r.acquire(), r.acquire()
		r.fill(3)
		r.acquire().Discard()
		sleep(2 * time.Hour)
		old.Release()
		r.fill(1)
		r.Retire()
		retired.Release()
		sleep(0)
		s := r.Stats()
		row, _ := listed(name)
		equal(r, "Closes", s.Closes, 6)
		equal(r, "idle, old, broken", [3]uint64{s.ClosedIdle, s.ClosedOld, s.Discards}, [3]uint64{2, 1, 1})
		equal(r, "the same in the registry", [3]uint64{row.ClosedIdle, row.ClosedOld, row.Discards}, [3]uint64{2, 1, 1})
	})
}

// A duration written without its unit is a few nanoseconds.
func TestTinyDurationsMakeNoBusyLoop(t *testing.T) {
	const span = 10 * time.Microsecond
	run(t, config{Max: 1, MinIdle: 1, MaxLifetime: 30}, nil, func(r *rig) {
		sleep(span)
		equal(r, "Opens", r.openCalls(), 1)
		sleep(ms)
		equal(r, "Opens", r.openCalls(), 2)
	})
	run(t, config{Max: 1, Heartbeat: 30}, goodPing, func(r *rig) {
		c := r.fill(1)[0]
		sleep(span)
		equal(r, "Pings", c.pings.Load(), 0)
		sleep(ms)
		equal(r, "Pings", c.pings.Load(), 1)
	})
}
