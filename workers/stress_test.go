package workers_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/workers"
)

// For a longer hunt: go test ./workers -stress 100 -seed 5000
var (
	stressScale = flag.Int("stress", 1, "multiplies the length of the stress tests")
	stressSeed  = flag.Uint64("seed", 1, "first seed of the stress tests")
)

// stress calls round, in bubbles, until it has made the given number of submits
// in all. It goes through several values of GOMAXPROCS, above the core count too.
// A lost wake-up leaves a bubble blocked, which synctest reports.
func stress(t *testing.T, submits int, round func(*testing.T, *rand.Rand) int) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	settings := []int{1, 2, 3, min(4*runtime.NumCPU(), 64)}
	seed := *stressSeed
	for _, procs := range settings {
		runtime.GOMAXPROCS(procs)
		for left := submits * *stressScale / len(settings); left > 0; seed++ {
			synctest.Test(t, func(t *testing.T) {
				defer func() {
					if t.Failed() {
						t.Logf("seed %d, GOMAXPROCS %d", seed, procs)
					}
				}()
				left -= round(t, rand.New(rand.NewPCG(seed, 0)))
			})
		}
	}
}

func randomConfig(rng *rand.Rand, most int) workers.Config {
	return workers.Config{
		Max:         1 + rng.IntN(most),
		Queue:       []int{workers.NoQueue, 1, 16, 0, 0, workers.Unlimited}[rng.IntN(6)],
		IdleTimeout: []time.Duration{1, -1}[rng.IntN(2)],
	}
}

func TestMillionSubmitsAgainstShutdownAndResize(t *testing.T) {
	const producers, each = 4, 1000
	stress(t, 1_000_000, func(t *testing.T, rng *rand.Rand) int {
		most := 1 + rng.IntN(4)
		p := newPool(t, randomConfig(rng, most))
		var (
			runs     [producers][each]atomic.Int32
			accepted [producers][each]bool
			running  gauge
			wg       sync.WaitGroup
		)
		closeAt := rng.IntN(2 * each) // half the rounds close in mid-flight
		var atClose workers.Stats
		shutDown := func() {
			wantErr(t, p.Close(), nil)
			atClose = p.Stats()
		}
		for id := range producers {
			rng := rand.New(rand.NewPCG(rng.Uint64(), 0))
			wg.Go(func() {
				for i := range each {
					roll := rng.IntN(256)
					accepted[id][i] = submitSomehow(t, p, roll, func() {
						running.enter()
						if runs[id][i].Add(1); roll%16 == 0 {
							runtime.Gosched()
						}
						running.leave()
					})
					switch {
					case id == 0 && i == closeAt:
						wg.Go(shutDown)
					case roll < 4:
						wantErr(t, p.Resize(1+rng.IntN(most)), nil)
					case roll == 4:
						time.Sleep(time.Nanosecond) // wakes with the idle timer
					}
				}
			})
		}
		if wg.Wait(); closeAt >= each {
			shutDown()
		}

		var total uint64
		for id := range producers {
			for i := range each {
				n := runs[id][i].Load()
				if total += uint64(n); n > 1 || (n == 1) != accepted[id][i] {
					t.Fatalf("a task ran %d times; accepted: %v", n, accepted[id][i])
				}
			}
		}
		if peak := running.peak.Load(); peak > int64(most) || atClose.Completed != total || atClose.Workers != 0 {
			t.Errorf("%d tasks ran, %d at once with Max at most %d; Close left %+v", total, peak, most, atClose)
		}
		return producers * each
	})
}

// submitSomehow reports whether the pool accepted the task.
func submitSomehow(t *testing.T, p *workers.Pool, roll int, task func()) bool {
	var err error
	switch {
	case roll < 160:
		err = p.Go(task)
	case roll < 220:
		err = p.TryGo(task)
	case roll < 250:
		err = p.Submit(t.Context(), func(context.Context) { task() })
	default:
		err = waits[[]string{"Group", "Async", "Map"}[roll%3]](p, task)
	}
	if err != nil && !errors.Is(err, workers.ErrClosed) && !errors.Is(err, workers.ErrFull) {
		t.Error(err)
	}
	return err == nil
}

// A few tasks at a time must all run at once before any can finish, so no later
// submit and no finishing worker makes up for a lost wake-up.
func TestSubmitAgainstParkingAndIdleExit(t *testing.T) {
	stress(t, 60_000, func(t *testing.T, rng *rand.Rand) (submits int) {
		p := newPool(t, randomConfig(rng, 1))
		for range 200 {
			n := 1 + rng.IntN(3)
			var arrived, left sync.WaitGroup
			arrived.Add(n)
			left.Add(n + 1)
			task := func() {
				arrived.Done()
				arrived.Wait()
				left.Done()
			}
			go func() {
				wantErr(t, p.Resize(n), nil)
				left.Done()
			}()
			g, _ := p.Group(t.Context())
			for range n {
				if rng.IntN(4) == 0 {
					g.Go(func() error { task(); return nil })
				} else {
					check(t, p.Go(task))
				}
			}
			left.Wait()
			check(t, g.Wait())
			if rng.IntN(4) == 0 {
				time.Sleep(time.Nanosecond)
			}
			submits += n
		}
		return submits
	})
}

// Once Resize has returned, tasks submitted later obey the new Max, whatever the
// workers were doing at the time.
func TestShrinkBindsLaterTasks(t *testing.T) {
	stress(t, 40_000, func(t *testing.T, rng *rand.Rand) (submits int) {
		p := newPool(t, workers.Config{Max: 4})
		for range 100 {
			check(t, p.Resize(4))
			for range rng.IntN(16) {
				check(t, p.Go(func() {}))
			}
			check(t, p.Resize(1))
			var running gauge
			var wg sync.WaitGroup
			wg.Add(4)
			for range 4 {
				check(t, p.Go(func() {
					running.enter()
					runtime.Gosched()
					running.leave()
					wg.Done()
				}))
			}
			if wg.Wait(); running.peak.Load() > 1 {
				t.Fatalf("%d tasks ran at once after Resize(1)", running.peak.Load())
			}
		}
		return 100 * 12
	})
}

// However submitters race, the pool takes Max+Queue tasks that block: no more,
// and no fewer.
func TestRacingSubmittersFillThePoolExactly(t *testing.T) {
	stress(t, 20_000, func(t *testing.T, rng *rand.Rand) int {
		c := workers.Config{Max: 1 + rng.IntN(4), Queue: []int{workers.NoQueue, 1, 30}[rng.IntN(3)]}
		p := newPool(t, c)
		hold := make(gate)
		defer close(hold)
		var accepted atomic.Int64
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				for p.TryGo(hold.pass) == nil {
					accepted.Add(1)
				}
			})
		}
		wg.Wait()
		want := c.Max + max(c.Queue, 0)
		if int(accepted.Load()) != want {
			t.Errorf("accepted %d tasks with %+v", accepted.Load(), c)
		}
		return want + 4
	})
}

// A worker takes a blocked submitter's task just as its context ends, or as the
// pool shuts down. The submitter must learn which came first.
func TestTurnOfABlockedSubmitterAgainstItsLeaving(t *testing.T) {
	stress(t, 8000, func(t *testing.T, rng *rand.Rand) int {
		const submitters, each = 4, 10
		p := newPool(t, workers.Config{Max: 1 + rng.IntN(2), Queue: workers.NoQueue})
		g, _ := p.Group(t.Context())
		for range 200 {
			g.Go(func() error { time.Sleep(time.Second); return nil })
		}
		time.AfterFunc(time.Duration(rng.IntN(200))*time.Second, func() { wantErr(t, p.Close(), nil) })
		var runs [submitters][each]int
		var errs [submitters][each]error
		var wg sync.WaitGroup
		for id := range submitters {
			patience := time.Duration(1+rng.IntN(16)) * time.Second
			wg.Go(func() {
				for i := range each {
					ctx, cancel := context.WithTimeout(t.Context(), patience)
					errs[id][i] = p.Submit(ctx, func(context.Context) { runs[id][i]++ })
					cancel()
				}
			})
		}
		wg.Wait()
		check(t, p.Close())
		for id := range submitters {
			for i, err := range errs[id] {
				if n := runs[id][i]; n > 1 || (n == 1) != (err == nil) {
					t.Fatalf("a task ran %d times, and Submit returned %v", n, err)
				}
			}
		}
		return submitters * each
	})
}
