package resource_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// burst runs n requests at once that each hold a resource for d.
func (r *rig) burst(n int, d time.Duration) {
	var wg sync.WaitGroup
	for range n {
		wg.Go(func() {
			equal(r, "Do", r.Do(r.Context(), func(*conn) error { time.Sleep(d); return nil }), nil)
		})
	}
	wg.Wait()
}

func TestColdBurstRampsUp(t *testing.T) {
	for _, c := range []struct{ n, max, atOnce int }{{50, 50, 25}, {50, 5000, 25}, {1000, 1000, 256}} {
		run(t, config{Max: c.max}, slowOpen(150*ms), func(r *rig) {
			r.burst(c.n, time.Minute)
			if took := time.Since(r.start) - time.Minute; took > 2*time.Second || r.mostAtOne > c.atOnce {
				r.Errorf("a burst of %d took %v to fill, with %d Opens at once", c.n, took, r.mostAtOne)
			}
			equal(r, "Opens", r.openCalls(), c.n)
		})
	}
}

func TestShortBurstOpensFew(t *testing.T) {
	for _, minIdle := range []int{0, 5} {
		run(t, config{Max: 50, MinIdle: minIdle}, slowOpen(150*ms), func(r *rig) {
			if minIdle == 0 {
				r.burst(5, time.Second)
			}
			sleep(time.Second)
			r.want(counts{idle: 5})
			r.burst(50, 2*ms)
			sleep(time.Minute)
			if n := r.openCalls(); n > 12 {
				r.Errorf("with MinIdle %d the burst ended with %d resources", minIdle, n)
			}
		})
	}
}

func TestSlowOpenIsNotRepeated(t *testing.T) {
	for _, callers := range []int{1, 3, 20} {
		run(t, config{Max: 100}, slowOpen(2*time.Second), func(r *rig) {
			r.burst(callers, time.Minute)
			equal(r, "Opens", r.openCalls(), callers)
		})
	}
}

func TestColdPoolFillsInTwoRounds(t *testing.T) {
	for _, minIdle := range []int{0, 50} {
		run(t, config{Max: 50, MinIdle: minIdle}, slowOpen(150*ms), func(r *rig) {
			go r.burst(50-minIdle, time.Second)
			sleep(149 * ms)
			equal(r, "Opens before one has succeeded", r.openCalls(), 25)
			sleep(181 * ms)
			equal(r, "Open after 2.2 Opens' time", r.Stats().Open, 50)
			sleep(time.Minute)
		})
	}
}

func TestRampMeetsDeadlines(t *testing.T) {
	for _, c := range []struct {
		warm, callers, max int
		hold, deadline     time.Duration
	}{
		{0, 200, 50, 100 * ms, 700 * ms},
		{0, 200, 200, 100 * ms, 700 * ms},
		{0, 200, 200, time.Minute, 350 * ms},
		{0, 1000, 1000, time.Minute, 500 * ms},
		{1, 200, 200, time.Minute, 400 * ms},
		{5, 25, 50, time.Minute, 200 * ms},
	} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			run(t, config{Max: c.max}, slowOpen(150*ms), func(r *rig) {
				r.fill(c.warm)
				ctx, cancel := context.WithTimeout(r.Context(), c.deadline)
				defer cancel()
				var callers sync.WaitGroup
				for range c.callers {
					callers.Go(func() { _ = r.Do(ctx, func(*conn) error { time.Sleep(c.hold); return nil }) })
				}
				callers.Wait()
				equal(r, "Timeouts", r.Stats().Timeouts, 0)
			})
		})
	}
}

func TestColdBurstOfShortRequestsOpensFew(t *testing.T) {
	run(t, config{Max: 500}, slowOpen(150*ms), func(r *rig) {
		r.burst(500, 2*ms)
		if n := r.openCalls(); n > 30 {
			r.Errorf("%d Opens", n)
		}
	})
}

// openTakes is an Open that heeds its context. How long it takes is asked as it begins.
func openTakes(d func(*rig) time.Duration) func(*rig) hooks {
	return func(r *rig) hooks {
		return hooks{open: func(ctx context.Context, _ int) error {
			select {
			case <-time.After(d(r)):
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}}
	}
}

// firstService sends callers that wait for a second each, and returns when one is served.
func (r *rig) firstService() time.Duration {
	var served atomic.Bool
	for !served.Load() && time.Since(r.start) < 2*time.Minute {
		go func() {
			ctx, cancel := context.WithTimeout(r.Context(), time.Second)
			defer cancel()
			_ = r.Do(ctx, func(*conn) error { served.Store(true); return nil })
		}()
		sleep(50 * ms)
	}
	return time.Since(r.start)
}

func TestServiceReturnsSoonAfterTheNetwork(t *testing.T) {
	for name, untilServed := range map[string]func(*rig){
		"callers come and go": func(r *rig) { r.firstService() },
		"one caller stays":    func(r *rig) { r.fill(1) },
		"Ready":               func(r *rig) { equal(r, "Ready", r.Ready(r.Context()), nil) },
	} {
		for _, size := range []int{2, 8, 100} {
			for _, outage := range []time.Duration{ms, 3 * time.Second, 11 * time.Second, 24 * time.Second} {
				t.Run(fmt.Sprintf("%s/Max %d/%v", name, size, outage), func(t *testing.T) {
					cfg := config{Max: size}
					if name == "Ready" {
						cfg.MinIdle = 2
					}
					run(t, cfg, openTakes(func(r *rig) time.Duration {
						if time.Since(r.start) < outage {
							return time.Hour
						}
						return 100 * ms
					}), func(r *rig) {
						untilServed(r)
						if lag := time.Since(r.start) - outage; lag > 3*time.Second {
							r.Errorf("service returned %v after the network", lag)
						}
						equal(r, "OpenErrors", r.Stats().OpenErrors, 0)
						for range size { // and every place with it
							defer r.acquireWithin(3 * time.Second).Release() //repool:ignore all must be lent at once
						}
					})
				})
			}
		}
	}
}

func TestServiceReturnsSoonWhenPingsHangToo(t *testing.T) {
	for _, size := range []int{2, 8} {
		for _, outage := range []time.Duration{time.Second, 3 * time.Second, 6 * time.Second} {
			const begins = time.Minute
			run(t, config{Max: size}, func(r *rig) hooks {
				reach := func(ctx context.Context) error {
					if since := time.Since(r.start) - begins; since >= 0 && since < outage {
						<-ctx.Done()
					}
					return ctx.Err()
				}
				return hooks{
					open: func(ctx context.Context, _ int) error { return reach(ctx) },
					ping: func(ctx context.Context, _ *conn) error { return reach(ctx) },
				}
			}, func(r *rig) {
				r.fill(size)
				sleep(begins)
				if lag := r.firstService() - begins - outage; lag > 3*time.Second {
					r.Errorf("Max %d: service returned %v after an outage of %v", size, lag, outage)
				}
			})
		}
	}
}

func TestSlowOpenKeepsItsTimeout(t *testing.T) {
	const took = 20 * time.Second
	for _, size := range []int{1, 2, 8, 100} {
		run(t, config{Max: size}, openTakes(func(*rig) time.Duration { return took }), func(r *rig) {
			equal(r, "first service", r.firstService().Round(time.Second), took)
			if size == 1 {
				equal(r, "Opens", r.openCalls(), 1)
			}
			if r.mostAtOne > 26 { // one may start as the first succeeds
				r.Errorf("%d Opens at once", r.mostAtOne)
			}
		})
	}
}

func TestOpenFromAnEndedOutageFailsNobody(t *testing.T) {
	run(t, config{Max: 4}, openTakes(func(r *rig) time.Duration {
		if time.Since(r.start) == 0 {
			return time.Hour
		}
		return time.Second
	}), func(r *rig) {
		defer r.acquire().Release()
		sleep(29500*ms - time.Since(r.start))
		defer r.acquire().Release() // it is in line as the first Open times out
		equal(r, "OpenErrors", r.Stats().OpenErrors, 1)
	})
}
