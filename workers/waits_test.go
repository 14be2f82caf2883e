package workers_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/workers"
)

// starts runs a task n times in each way that needs no waiting.
var starts = map[string]func(p *workers.Pool, n int, task func()){
	"Go": func(p *workers.Pool, n int, task func()) {
		for range n {
			_ = p.Go(task) // the callers count the tasks that ran
		}
	},
	"Group": func(p *workers.Pool, n int, task func()) {
		g, _ := p.Group(context.Background())
		for range n {
			g.Go(func() error { task(); return nil })
		}
	},
	"Async": func(p *workers.Pool, n int, task func()) {
		for range n {
			async(p, task)
		}
	},
}

// fanOuts runs a task n times in each way that waits for them all.
var fanOuts = map[string]func(p *workers.Pool, n int, task func()){
	"Group":         func(p *workers.Pool, n int, task func()) { groupOf(p, -1, n, task) },
	"limited Group": func(p *workers.Pool, n int, task func()) { groupOf(p, 16, n, task) },
	"Async": func(p *workers.Pool, n int, task func()) {
		futures := make([]*workers.Future[int], n)
		for i := range futures {
			futures[i] = async(p, task)
		}
		for _, f := range futures {
			await(f)
		}
	},
	"Map": func(p *workers.Pool, n int, task func()) {
		collect(workers.Map(context.Background(), p, 16, upTo(n), ignoringInput(task)))
	},
	"MapChan": func(p *workers.Pool, n int, task func()) {
		collect(workers.MapChan(context.Background(), p, 16, filled(n), ignoringInput(task)))
	},
}

func groupOf(p *workers.Pool, limit, n int, task func()) {
	g, _ := p.Group(context.Background())
	g.SetLimit(limit)
	for range n {
		g.Go(func() error { task(); return nil })
	}
	_ = g.Wait() // no task fails
}

func async(p *workers.Pool, task func()) *workers.Future[int] {
	return workers.Async(context.Background(), p, func(context.Context) (int, error) { task(); return 0, nil })
}

func await(f *workers.Future[int]) { _, _ = f.Wait(context.Background()) }

func ignoringInput(task func()) func(context.Context, int) (int, error) {
	return func(context.Context, int) (int, error) { task(); return 0, nil }
}

func millisecond() { time.Sleep(time.Millisecond) }

// eachSubmission runs f, on a new pool, with each way to submit outer tasks. When
// submit returns, they have finished.
func eachSubmission(t *testing.T, c workers.Config, f func(t *testing.T, p *workers.Pool, submit func(n int, task func()))) {
	run := func(name string, start func(*workers.Pool, int, func())) {
		t.Run(name, func(t *testing.T) {
			inBubble(t, c, func(t *testing.T, p *workers.Pool) {
				f(t, p, func(n int, task func()) {
					done := make(chan struct{}, n)
					start(p, n, func() { task(); done <- struct{}{} })
					for range n {
						<-done
					}
				})
			})
		})
	}
	for name, start := range starts {
		run(name, start)
	}
	for name, fanOut := range fanOuts {
		run("a task's "+name, func(p *workers.Pool, n int, task func()) {
			_ = p.Go(func() { fanOut(p, n, task) }) // a refusal would block the bubble
		})
	}
}

func TestTasksThatFanOutStayFewAndUseEveryPlace(t *testing.T) {
	for name, fanOut := range fanOuts {
		t.Run(name, func(t *testing.T) {
			eachSubmission(t, workers.Config{Max: 8}, func(t *testing.T, p *workers.Pool, submit func(int, func())) {
				for _, outer := range []int{1, 64} {
					var underWay gauge
					start := time.Now()
					submit(outer, func() {
						underWay.enter()
						defer underWay.leave()
						fanOut(p, 24, millisecond)
					})
					if peak := underWay.peak.Load(); peak > 8 {
						t.Errorf("%d of %d tasks were under way at once, with Max 8", peak, outer)
					}
					ideal := time.Duration(outer) * 24 * time.Millisecond / 8
					if took := time.Since(start); took < ideal || took > ideal+ideal/10 {
						t.Errorf("%d fan-outs took %v, want %v", outer, took, ideal)
					}
				}
			})
		})
	}
}

func TestTasksThatFanOutMeetBackpressure(t *testing.T) {
	for _, queue := range []int{workers.NoQueue, 20} {
		inBubble(t, workers.Config{Max: 8, Queue: queue}, func(t *testing.T, p *workers.Pool) {
			for range 100 {
				if errors.Is(p.TryGo(func() { groupOf(p, -1, 64, millisecond) }), workers.ErrFull) {
					return
				}
				time.Sleep(4 * time.Millisecond) // a task takes the whole pool 8 ms
			}
			t.Errorf("TryGo took every task, with Queue %d: %+v", queue, p.Stats())
		})
	}
}

// Tasks that block on the semaphore must not get the places of those that hold it.
func TestTasksThatHoldASemaphoreAcrossAWaitFinish(t *testing.T) {
	for name, fanOut := range fanOuts {
		t.Run(name, func(t *testing.T) {
			for _, most := range []int{1, 3, 8} {
				eachSubmission(t, workers.Config{Max: most}, func(_ *testing.T, p *workers.Pool, submit func(int, func())) {
					held := make(chan struct{}, 2)
					submit(30, func() {
						held <- struct{}{}
						fanOut(p, 1, millisecond)
						fanOut(p, 3, millisecond)
						<-held
					})
				})
			}
		})
	}
}

func TestTaskWaitsForAFutureThatWasMadeAfterIt(t *testing.T) {
	for name, start := range starts {
		inBubble(t, workers.Config{Max: 2}, func(t *testing.T, p *workers.Pool) {
			var underWay gauge
			var last *workers.Future[int]
			made := make(gate)
			start(p, 100, func() {
				underWay.enter()
				defer underWay.leave()
				made.pass()
				await(last)
			})
			last = async(p, millisecond)
			close(made)
			check(t, p.Close())
			if n, peak := p.Stats().Completed, underWay.peak.Load(); n != 101 || peak > 3 {
				t.Errorf("%s: %d of 101 tasks ran, and %d were under way at once", name, n, peak)
			}
		})
	}
}

// A late task that started out of turn would pull in all those before it.
func TestTasksThatWaitForTheOneBeforeStayFew(t *testing.T) {
	stress(t, 20_000, func(t *testing.T, _ *rand.Rand) int {
		p := newPool(t, workers.Config{Max: 4})
		var underWay gauge
		last := async(p, millisecond)
		for range 200 {
			before := last
			last = async(p, func() {
				underWay.enter()
				defer underWay.leave()
				await(before)
				millisecond()
			})
		}
		if await(last); underWay.peak.Load() > 3*4 {
			t.Errorf("%d tasks were under way at once, with Max 4", underWay.peak.Load())
		}
		return 200
	})
}

// The places of all that wait for one future go to its fan-out, whether they come
// before it or after, and to no other work.
func TestWaitersForOneFutureLendItTheirPlaces(t *testing.T) {
	for _, delay := range []time.Duration{0, time.Second} {
		t.Run(fmt.Sprint("fan-out after ", delay), func(t *testing.T) {
			eachSubmission(t, workers.Config{Max: 8}, func(t *testing.T, p *workers.Pool, submit func(int, func())) {
				var underWay, inner gauge
				begin := make(gate)
				shared := async(p, func() {
					begin.pass()
					time.Sleep(delay)
					groupOf(p, -1, 64, func() { inner.enter(); time.Sleep(time.Minute); inner.leave() })
				})
				time.AfterFunc(time.Second, func() { close(begin) })
				start := time.Now()
				submit(40, func() {
					underWay.enter()
					defer underWay.leave()
					time.Sleep(1500 * time.Millisecond)
					await(shared)
				})
				if underWay.peak.Load() > 8 || inner.peak.Load() != 8 || time.Since(start) > 9*time.Minute {
					t.Errorf("%d tasks were under way and %d of the fan-out's ran at once, for %v; Max is 8",
						underWay.peak.Load(), inner.peak.Load(), time.Since(start))
				}
			})
		})
	}
}

func TestShrinkBindsTasksThatAreWaitedFor(t *testing.T) {
	inBubble(t, workers.Config{Max: 4}, func(t *testing.T, p *workers.Pool) {
		var running gauge
		work := func() { running.enter(); time.Sleep(time.Second); running.leave() }
		hold := make(gate)
		shared := async(p, func() { hold.pass(); groupOf(p, -1, 8, work) })
		starts["Go"](p, 4, func() { await(shared); work() })
		wantStats(t, p, workers.Stats{Max: 4, Workers: 5, Running: 1})
		check(t, p.Resize(1))
		close(hold)
		check(t, p.Close())
		if peak := running.peak.Load(); peak != 1 {
			t.Errorf("%d tasks ran at once after Resize(1)", peak)
		}
	})
}

func TestEndlessFanOutStarvesNobody(t *testing.T) {
	for name, start := range starts {
		inBubble(t, workers.Config{Max: 2}, func(t *testing.T, p *workers.Pool) {
			check(t, p.Go(func() { groupOf(p, -1, 1000, func() { time.Sleep(time.Second) }) }))
			synctest.Wait()
			began, ran := time.Now(), make(gate)
			start(p, 1, func() { close(ran) })
			if ran.pass(); time.Since(began) > 40*time.Second {
				t.Errorf("%s: a task waited %v, among tasks of a second each", name, time.Since(began))
			}
		})
	}
}
