package workers_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/repool/repool/workers"
)

func TestGoAllocatesNothing(t *testing.T) {
	for _, queue := range []int{0, 4, workers.NoQueue} { // the small ones make Go block
		p := newPool(t, workers.Config{Max: 2, Queue: queue})
		var wg sync.WaitGroup
		task := wg.Done
		for _, tasks := range []int{1, 1000} {
			allocs := testing.AllocsPerRun(50, func() {
				wg.Add(tasks)
				for range tasks {
					check(t, p.Go(task))
				}
				wg.Wait()
			})
			if allocs > 0 {
				t.Errorf("Queue %d: %d calls of Go allocate %v times", queue, tasks, allocs)
			}
		}
	}
}

func TestFinishedTaskIsCollectable(t *testing.T) {
	c := workers.Config{Max: 1, OnPanic: func(*workers.PanicError) {}}
	inBubble(t, c, func(t *testing.T, p *workers.Pool) {
		type key struct{}
		g, _ := p.Group(t.Context())
		var future *workers.Future[int]
		for way, start := range map[string]func(context.Context, func()){
			"Go":     func(_ context.Context, task func()) { check(t, p.Go(task)) },
			"panic":  func(_ context.Context, task func()) { check(t, p.Go(func() { defer task(); explode() })) },
			"Submit": func(ctx context.Context, task func()) { check(t, p.Submit(ctx, func(context.Context) { task() })) },
			"Group":  func(_ context.Context, task func()) { g.Go(func() error { task(); return nil }) },
			"Async": func(ctx context.Context, task func()) {
				future = workers.Async(ctx, p, func(context.Context) (int, error) { task(); return 0, nil })
			},
		} {
			data := new([1024]byte)
			ref := weak.Make(data)
			start(context.WithValue(t.Context(), key{}, data), func() { data[0]++ })
			synctest.Wait()
			runtime.GC()
			if ref.Value() != nil {
				t.Errorf("%s: the task's closure or context is still held", way)
			}
		}
		runtime.KeepAlive(future)
		runtime.KeepAlive(g)
	})
}

func liveHeap() int64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestIdlePoolGivesBackWhatABacklogTook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pools, backlog = 40, 5000
		before := liveHeap()
		for range pools {
			p := newPool(t, workers.Config{Max: 1})
			hold := make(gate)
			for range backlog {
				check(t, p.Go(hold.pass))
			}
			close(hold)
			synctest.Wait()
		}
		if each := (liveHeap() - before) / pools; each > 10<<10 {
			t.Errorf("an idle pool holds %d bytes", each)
		}
	})
}

func TestAbandonedPoolIsCollected(t *testing.T) {
	p, err := workers.New(workers.Config{Name: "abandoned", Max: 1, IdleTimeout: time.Microsecond})
	check(t, err)
	check(t, p.Go(func() {}))
	ref := weak.Make(p)
	for range 10_000 {
		runtime.GC()
		if ref.Value() == nil {
			return
		}
	}
	t.Error("a pool with no worker and no user is still held")
}
