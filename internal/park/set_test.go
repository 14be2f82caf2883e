package park

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A funcs is the plainest Source: functions in a channel.
type funcs struct {
	WorkerSet[func()]
	todo  chan func(*Worker[func()])
	ended chan struct{}
}

func newFuncs(places int, idleTimeout time.Duration) *funcs {
	c := &funcs{todo: make(chan func(*Worker[func()]), 1024), ended: make(chan struct{})}
	c.Init(c, places, idleTimeout)
	return c
}

func (c *funcs) add(f func(*Worker[func()])) {
	c.todo <- f
	c.Wake()
}

func (c *funcs) finish() {
	c.Close()
	<-c.ended
}

func (c *funcs) Pending() bool { return len(c.todo) > 0 }
func (c *funcs) Ended()        { close(c.ended) }

func (c *funcs) Work(w *Worker[func()]) {
	for {
		if task := w.Task; task != nil {
			w.Task = nil
			task()
		}
		if !c.PlaceWanted().Load() {
			select {
			case f := <-c.todo:
				w.Found()
				f(w)
				continue
			default:
			}
		}
		if w.ShouldYield() {
			runtime.Gosched()
		} else if !w.Park() {
			return
		}
	}
}

// withoutPlace frees w's place, calls f, and waits for a place again.
func (c *funcs) withoutPlace(w *Worker[func()], f func()) {
	w.Detach()
	c.Free()
	f()
	c.retake(w)
}

func (c *funcs) retake(w *Worker[func()]) {
	w.Enqueue()
	<-w.Resumed()
	w.Attach()
}

func (c *funcs) wantSize(t *testing.T, workers, placed int) {
	t.Helper()
	synctest.Wait()
	if w, p := c.Size(); w != workers || p != placed {
		t.Errorf("%d workers with %d places, want %d with %d", w, p, workers, placed)
	}
}

func TestBacklogFillsEveryPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newFuncs(3, time.Second)
		release := make(chan struct{})
		for range 8 {
			c.todo <- func(*Worker[func()]) { <-release }
		}
		c.Wake() // once is enough
		c.wantSize(t, 3, 3)
		c.SetPlaces(5)
		c.wantSize(t, 5, 5)
		c.SetPlaces(1)
		release <- struct{}{}
		c.wantSize(t, 5, 4)
		close(release)
		c.finish()
		c.wantSize(t, 0, 0)
	})
}

func TestEachIdleWorkerEndsOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newFuncs(2, 10*time.Second)
		c.add(func(*Worker[func()]) { time.Sleep(time.Second) })
		c.add(func(*Worker[func()]) { time.Sleep(3 * time.Second) })
		time.Sleep(11*time.Second - 1)
		c.wantSize(t, 2, 0)
		time.Sleep(time.Nanosecond)
		c.wantSize(t, 1, 0)
		time.Sleep(2 * time.Second)
		c.wantSize(t, 0, 0)
		if c.mu.Lock(); c.armed {
			t.Error("the timer is set with no worker left")
		}
		c.mu.Unlock()
	})
}

func TestReturningWorkerGoesBeforeNewWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newFuncs(1, -1)
		back, release, order := make(chan struct{}), make(chan struct{}), make(chan string, 2)
		c.add(func(w *Worker[func()]) {
			if c.Self() != w {
				t.Error("Self does not know the worker")
			}
			c.withoutPlace(w, func() { <-back })
			order <- "returned"
		})
		c.add(func(*Worker[func()]) { <-release })
		c.add(func(*Worker[func()]) { order <- "new" })
		c.wantSize(t, 2, 1)
		close(back)
		c.wantSize(t, 2, 1)
		if len(order) > 0 || c.Self() != nil {
			t.Error("a worker went on with no place, or Self took the test for a worker")
		}
		close(release)
		if first := <-order; first != "returned" {
			t.Errorf("%s work went first", first)
		}
		c.finish()
	})
}

func TestDetachedPlaceGoesOnlyWhereItIsSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newFuncs(1, -1)
		var order []string
		c.add(func(w *Worker[func()]) {
			w.Detach()
			c.add(func(*Worker[func()]) { order = append(order, "queued") })
			time.Sleep(time.Second)
			if c.FreeIfOver() {
				t.Error("a place within the limit was freed")
			}
			if w.Enqueue(); !w.Dequeue() || w.Dequeue() {
				t.Error("Dequeue must succeed once for a worker that has been given no place")
			}
			c.StartOn(func() {
				order = append(order, "started")
				self := c.Self()
				self.Detach()
				w.Resume()
				c.retake(self)
			})
			<-w.Resumed()
			w.Attach()
			order = append(order, "resumed")
		})
		time.Sleep(time.Minute)
		c.finish()
		if want := []string{"started", "resumed", "queued"}; !slices.Equal(order, want) {
			t.Errorf("ran %v, want %v", order, want)
		}
	})
}

func TestWorkersWithNoIdleTimeoutEndAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newFuncs(2, 0)
		ran := 0
		for range 2 {
			c.add(func(*Worker[func()]) { ran++ })
			c.wantSize(t, 0, 0)
		}
		if ran != 2 {
			t.Errorf("%d of 2 functions ran", ran)
		}
	})
}

func TestGoexitFreesThePlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newFuncs(1, -1)
		ran := false
		c.add(func(*Worker[func()]) { runtime.Goexit() })
		c.add(func(*Worker[func()]) { ran = true })
		c.wantSize(t, 1, 0)
		c.finish()
		if !ran {
			t.Error("the second function did not run")
		}
	})
}

func TestCloseWaitsForWorkWhoseWakeIsLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newFuncs(1, -1)
		ran := false
		c.todo <- func(*Worker[func()]) { ran = true }
		c.finish()
		if !ran {
			t.Error("the set ended with work pending")
		}
		c.add(func(*Worker[func()]) { t.Error("a set that has ended started a worker") })
		c.wantSize(t, 0, 0)
	})
}

// Each producer waits for its function before it adds the next, so nothing makes
// up for a lost wake-up: the bubble reports it as a deadlock.
func TestNoWakeUpIsLost(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed, procs := range []int{1, 2, 3, 8} {
		runtime.GOMAXPROCS(procs)
		synctest.Test(t, func(t *testing.T) {
			const places = 2
			c := newFuncs(places, time.Nanosecond)
			var running atomic.Int32
			var wg sync.WaitGroup
			for i := range uint64(3) {
				wg.Go(func() {
					rng, done := rand.New(rand.NewPCG(uint64(seed), i)), make(chan struct{}, 1)
					for range 5000 {
						roll := rng.IntN(16)
						c.add(func(w *Worker[func()]) {
							if roll == 0 {
								c.withoutPlace(w, func() {})
							}
							if running.Add(1) > places {
								t.Error("more workers run than there are places")
							}
							running.Add(-1)
							done <- struct{}{}
						})
						<-done
						switch roll {
						case 1:
							c.SetPlaces(1 + rng.IntN(places))
						case 2:
							time.Sleep(time.Nanosecond) // wakes with the idle timer
						}
					}
				})
			}
			wg.Wait()
			c.finish()
		})
	}
}
