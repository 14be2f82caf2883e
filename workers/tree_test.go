package workers_test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/repool/repool/resource"
	"github.com/repool/repool/workers"
)

const treeDepth = 4

// A forest is random trees of tasks on one pool. A task may hold a lease of its
// depth's resource, so nothing but the pool could make them deadlock.
type forest struct {
	t   *testing.T
	ctx context.Context // ends a deadlock
	p   *workers.Pool

	leases    []*resource.Pool[int] // by depth; nil for none
	impatient bool                  // some waits for futures time out, and are repeated

	running   gauge // tasks outside their waits
	underWay  [treeDepth + 1]gauge
	made, ran atomic.Int64
}

// task returns a task that is the root of a tree. If first is not nil, the task
// waits for it as one of its steps.
func (f *forest) task(rng *rand.Rand, depth int, first *workers.Future[int]) func() {
	f.made.Add(1)
	seed := rng.Uint64()
	return func() {
		rng := rand.New(rand.NewPCG(seed, 0))
		f.running.enter()
		f.underWay[depth].enter()
		if first != nil {
			f.step(rng, depth, func() { f.await(rng, first) })
		}
		for range 1 + rng.IntN(2) {
			f.step(rng, depth, func() { f.fanOut(rng, depth) })
		}
		f.underWay[depth].leave()
		f.running.leave()
		f.ran.Add(1)
	}
}

// step does a little work and calls then, perhaps under a lease.
func (f *forest) step(rng *rand.Rand, depth int, then func()) {
	work := func(int) error {
		switch rng.IntN(3) {
		case 0:
			time.Sleep(time.Duration(1+rng.IntN(3)) * time.Millisecond)
		case 1:
			runtime.Gosched()
		}
		then()
		return nil
	}
	if f.leases == nil || rng.IntN(2) == 0 {
		wantErr(f.t, work(0), nil)
	} else {
		wantErr(f.t, f.leases[depth].Do(f.ctx, work), nil)
	}
}

// waiting calls wait, in which the calling task may be without a place.
func (f *forest) waiting(wait func()) {
	f.running.leave()
	wait()
	f.running.enter()
}

func (f *forest) await(rng *rand.Rand, future *workers.Future[int]) {
	if f.impatient {
		ctx, cancel := context.WithTimeout(f.ctx, time.Duration(rng.IntN(4))*time.Millisecond)
		defer cancel()
		f.waiting(func() { _, _ = future.Wait(ctx) })
	}
	f.waiting(func() { await(future) })
}

func (f *forest) fanOut(rng *rand.Rand, depth int) {
	if depth >= treeDepth-1 || rng.IntN(4) == 0 {
		return
	}
	var shared *workers.Future[int] // which all the children wait for
	if rng.IntN(4) == 0 {
		shared = async(f.p, f.task(rng, depth+2, nil))
	}
	children := make([]func(), 1+rng.IntN(5))
	for i := range children {
		children[i] = f.task(rng, depth+1, shared)
	}
	f.runAll(rng, children)
}

// runAll runs tasks in one of the ways that wait for them.
func (f *forest) runAll(rng *rand.Rand, tasks []func()) {
	limit := 1 + rng.IntN(len(tasks))
	byIndex := func(_ context.Context, i int) (int, error) { tasks[i](); return i, nil }
	switch way := rng.IntN(4); way {
	case 0:
		g, _ := f.p.Group(f.ctx)
		g.SetLimit(limit)
		for _, task := range tasks {
			f.waiting(func() { g.Go(func() error { task(); return nil }) })
		}
		f.waiting(func() { wantErr(f.t, g.Wait(), nil) })
	case 1:
		var futures []*workers.Future[int]
		for _, task := range tasks {
			futures = append(futures, async(f.p, task))
		}
		for _, i := range rng.Perm(len(futures)) {
			f.await(rng, futures[i])
		}
	default:
		results := workers.Map(f.ctx, f.p, limit, upTo(len(tasks)), byIndex)
		if way == 3 {
			results = workers.MapChan(f.ctx, f.p, limit, trickle(len(tasks), time.Millisecond), byIndex)
		}
		f.waiting(func() {
			next := 0
			for i, err := range results {
				f.running.enter()
				if runtime.Gosched(); i != next || err != nil {
					f.t.Errorf("result %d is %d, %v", next, i, err)
				}
				f.running.leave()
				next++
			}
		})
	}
}

// grow runs a number of trees to their end, and returns how many tasks they had.
func (f *forest) grow(rng *rand.Rand) int {
	var wg sync.WaitGroup
	roots := make([]func(), 24)
	for i := range roots {
		wg.Add(1)
		task := f.task(rng, 0, nil)
		roots[i] = func() { task(); wg.Done() }
	}
	if rng.IntN(3) == 0 {
		check(f.t, f.p.Go(func() {
			f.running.enter()
			f.runAll(rng, roots)
			f.running.leave()
		}))
	} else {
		for _, root := range roots {
			starts[[]string{"Go", "Group", "Async"}[rng.IntN(3)]](f.p, 1, root)
		}
	}
	wg.Wait()
	if f.ran.Load() != f.made.Load() || f.ctx.Err() != nil {
		f.t.Errorf("%d of %d tasks ran within an hour", f.ran.Load(), f.made.Load())
	}
	return int(f.made.Load())
}

func newForest(t *testing.T, c workers.Config) *forest {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	t.Cleanup(cancel)
	return &forest{t: t, ctx: ctx, p: newPool(t, c)}
}

func smallPool(rng *rand.Rand) workers.Config {
	return workers.Config{Max: 1 + rng.IntN(5), Queue: []int{workers.NoQueue, 1, 30}[rng.IntN(3)]}
}

// wantEveryPlaceFree checks that an idle pool has neither lost nor gained a place.
func wantEveryPlaceFree(t *testing.T, p *workers.Pool, c workers.Config) {
	settledWorkers(p)
	hold := make(gate)
	defer close(hold)
	for p.TryGo(hold.pass) == nil {
	}
	settledWorkers(p)
	if s := p.Stats(); s.Running != c.Max || s.Queued != max(c.Queue, 0) {
		t.Errorf("a full pool has %+v, with %+v", s, c)
	}
}

func TestRandomTreesWithLeases(t *testing.T) {
	stress(t, 30_000, func(t *testing.T, rng *rand.Rand) int {
		c := smallPool(rng)
		f := newForest(t, c)
		for range f.underWay {
			leases, err := resource.New(resource.Config[int]{
				Max: 1 + rng.IntN(2), Open: func(context.Context) (int, error) { return 0, nil },
			})
			check(t, err)
			defer leases.Close()
			f.leases = append(f.leases, leases)
		}
		tasks := f.grow(rng)
		if peak := f.running.peak.Load(); peak > int64(c.Max) {
			t.Errorf("%d tasks ran at once with Max %d", peak, c.Max)
		}
		for depth := range f.underWay {
			if peak := f.underWay[depth].peak.Load(); peak > int64(3*c.Max) {
				t.Errorf("%d tasks of depth %d were under way at once with Max %d", peak, depth, c.Max)
			}
		}
		wantEveryPlaceFree(t, f.p, c)
		return tasks
	})
}

func TestRandomTreesAgainstResizeAndTimeouts(t *testing.T) {
	stress(t, 20_000, func(t *testing.T, rng *rand.Rand) int {
		c := smallPool(rng)
		f := newForest(t, c)
		f.impatient = true
		var resizer sync.WaitGroup
		var stop atomic.Bool
		sizes := rand.New(rand.NewPCG(rng.Uint64(), 0))
		resizer.Go(func() {
			for ; !stop.Load() && f.ctx.Err() == nil; time.Sleep(3 * time.Millisecond) {
				wantErr(t, f.p.Resize(1+sizes.IntN(c.Max)), nil)
			}
			wantErr(t, f.p.Resize(c.Max), nil)
		})
		tasks := f.grow(rng)
		stop.Store(true)
		resizer.Wait()
		if peak := f.running.peak.Load(); peak > int64(c.Max) {
			t.Errorf("%d tasks ran at once with Max at most %d", peak, c.Max)
		}
		wantEveryPlaceFree(t, f.p, c)
		return tasks
	})
}
