package resource_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

func TestOpenOutlivesItsCaller(t *testing.T) {
	type key struct{}
	run(t, config{Max: 2}, with(hooks{open: func(ctx context.Context, _ int) error {
		if deadline, _ := ctx.Deadline(); ctx.Value(key{}) != nil || time.Until(deadline) != 30*time.Second {
			return fmt.Errorf("Open got the context %v", ctx)
		}
		time.Sleep(time.Second)
		return ctx.Err()
	}}), func(r *rig) {
		ctx, cancel := context.WithTimeout(context.WithValue(r.Context(), key{}, 1), ms)
		defer cancel()
		_, err := r.Acquire(ctx)
		wantIs(r, err, context.DeadlineExceeded)
		sleep(time.Second)
		r.want(counts{idle: 1})
	})
}

func TestWaiterTakesWhicheverComesFirst(t *testing.T) {
	run(t, config{Max: 2}, slowOpen(time.Second), func(r *rig) {
		held := r.acquire()
		c := r.ask()
		held.Release()
		defer r.served(c).Release()
		r.want(counts{inUse: 1, opening: 1})
	})
}

func TestFailedOpenFailsTheOldestWaiter(t *testing.T) {
	run(t, config{Max: 2}, with(hooks{open: func(_ context.Context, id int) error {
		if id == 2 {
			return errDown
		}
		time.Sleep(100 * ms)
		return nil
	}}), func(r *rig) {
		first, second := r.ask(), r.ask()
		r.failed(first, errDown)
		wantText(r, first.err.Error(), "Open failed", "*resource_test.conn", errDown.Error())
		sleep(100 * ms)
		r.served(second).Release()
		s := r.Stats()
		equal(r, "Opens, OpenErrors, LastOpenError", fmt.Sprint(s.Opens, s.OpenErrors, s.LastOpenError), "1 1 server is down")
	})
}

func TestFailedCallbacksCostNoCapacity(t *testing.T) {
	run(t, config{Max: 1, OpenTimeout: time.Second}, with(hooks{
		open: func(ctx context.Context, id int) error {
			switch id {
			case 1:
				<-ctx.Done()
				return ctx.Err()
			case 2:
				runtime.Goexit()
			}
			return nil
		},
		ping:  func(context.Context, *conn) error { runtime.Goexit(); return nil },
		close: func(*conn) error { runtime.Goexit(); return nil },
	}), func(r *rig) {
		timedOut, exited := r.ask(), r.ask()
		sleep(time.Second)
		r.failed(timedOut, context.DeadlineExceeded)
		wantText(r, fmt.Sprint(exited.err), "Goexit")
		r.fill(1)
		sleep(2 * time.Second)
		equal(r, "id", r.fill(1)[0].id, 4)
	})
}

func hungOpens(n int) func(*rig) hooks {
	return func(r *rig) hooks {
		return hooks{open: func(_ context.Context, id int) error {
			if id <= n {
				return r.hang()
			}
			return nil
		}}
	}
}

func TestHungOpenHoldsOnlyItsPlace(t *testing.T) {
	t.Run("its own caller", func(t *testing.T) {
		run(t, config{Max: 2}, hungOpens(1), func(r *rig) {
			defer r.acquireWithin(3 * time.Second).Release()
			c := r.ask()
			sleep(time.Hour)
			r.want(counts{inUse: 1, opening: 1, waiting: 1})
			c.cancel()
		})
	})
	t.Run("a later caller", func(t *testing.T) {
		run(t, config{Max: 2}, hungOpens(1), func(r *rig) {
			r.ask().cancel()
			sleep(0)
			r.acquireWithin(250 * ms).Release()
		})
	})
	t.Run("a burst", func(t *testing.T) {
		run(t, config{Max: 30}, hungOpens(10), func(r *rig) {
			r.burst(20, time.Minute)
			if took := time.Since(r.start) - time.Minute; took > time.Second {
				r.Errorf("the burst took %v to fill", took)
			}
		})
	})
	t.Run("MinIdle", func(t *testing.T) {
		run(t, config{Max: 10, MinIdle: 6}, hungOpens(4), func(r *rig) {
			sleep(time.Second)
			r.want(counts{idle: 2, opening: 4})
			sleep(30 * time.Second)
			r.want(counts{idle: 6, opening: 4})
		})
	})
}

func TestHungCloseHoldsOnlyItsPlace(t *testing.T) {
	run(t, config{Max: 2, Reusable: func(*conn) bool { return false }}, func(r *rig) hooks {
		return hooks{close: func(*conn) error { return r.hang() }}
	}, func(r *rig) {
		r.acquireWithin(0).Discard()
		r.acquireWithin(0).Release()
		c := r.ask()
		r.want(counts{closing: 2, waiting: 1})
		c.cancel()
	})
}

func TestMinIdleStaysReady(t *testing.T) {
	run(t, config{Max: 4, MinIdle: 2}, nil, func(r *rig) {
		r.want(counts{idle: 2})
		defer r.acquire().Release()
		r.want(counts{idle: 2, inUse: 1})
		l, _ := r.TryAcquire()
		defer l.Release()
		r.want(counts{idle: 2, inUse: 2})
		defer r.acquire().Release()
		r.want(counts{idle: 1, inUse: 3})
	})
}

func TestMinIdleBacksOffWithoutDelayingCallers(t *testing.T) {
	for _, withCaller := range []bool{false, true} {
		var up atomic.Bool
		run(t, config{Max: 8, MinIdle: 4}, with(hooks{open: func(context.Context, int) error {
			if !up.Load() {
				return errDown
			}
			return nil
		}}), func(r *rig) {
			sleep(time.Minute)
			if n := r.openCalls(); n < 10 || n > 30 {
				r.Errorf("%d Opens in a minute's outage", n)
			}
			r.failed(r.ask(), errDown)
			up.Store(true)
			if withCaller {
				defer r.acquireWithin(0).Release()
				r.want(counts{idle: 4, inUse: 1})
			} else {
				sleep(5 * time.Second)
				r.want(counts{idle: 4})
			}
		})
	}
}

func TestCallbacksRunOutsideTheLock(t *testing.T) {
	var pool atomic.Pointer[rig]
	var calls atomic.Int32
	look := func() error { pool.Load().Stats(); calls.Add(1); return nil }
	run(t, config{Max: 1, Reusable: func(*conn) bool { return look() == nil }}, with(hooks{
		open:  func(context.Context, int) error { return look() },
		ping:  func(context.Context, *conn) error { return look() },
		close: func(*conn) error { return look() },
	}), func(r *rig) {
		pool.Store(r)
		r.fill(1)
		sleep(2 * time.Second)
		r.acquire().Discard()
	})
	equal(t, "callbacks", calls.Load(), 4)
}

func TestPanicInCallbackCrashes(t *testing.T) {
	const variable = "RESOURCE_TEST_PANIC_IN"
	if victim := os.Getenv(variable); victim != "" {
		in := func(name string) error {
			if name == victim {
				panic("boom in " + name)
			}
			return nil
		}
		run(t, config{Max: 1}, with(hooks{
			open:  func(context.Context, int) error { return in("Open") },
			ping:  func(context.Context, *conn) error { return in("Ping") },
			close: func(*conn) error { return in("Close") },
		}), func(r *rig) {
			r.fill(1)
			sleep(2 * time.Second)
			r.fill(1)
		})
		return
	}
	for _, name := range []string{"Open", "Ping", "Close"} {
		cmd := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+name)
		out, _ := cmd.CombinedOutput()
		equal(t, "exit status", cmd.ProcessState.ExitCode(), 2)
		wantText(t, string(out), "panic: boom in "+name, "open_test.go")
	}
}
