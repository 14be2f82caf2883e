package experiments

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/repool/repool"
	"github.com/repool/repool/workers"
)

// A batch runs one task many times, and returns when all have finished.
type batch func()

func repeat(b *testing.B, run batch) {
	run() // starts the workers and fills the pools
	for b.Loop() {
		run()
	}
}

// onGoroutines gives each task a new goroutine.
func onGoroutines(count int, task func()) batch {
	var wg sync.WaitGroup
	return func() {
		for range count {
			wg.Go(task)
		}
		wg.Wait()
	}
}

// onChannel hands the tasks to workers that range over an unbuffered channel.
func onChannel(tb testing.TB, limit, count int, task func()) batch {
	var wg sync.WaitGroup
	tasks := make(chan func())
	tb.Cleanup(func() { close(tasks) })
	for range limit {
		go func() {
			for task := range tasks {
				task()
				wg.Done()
			}
		}()
	}
	return func() {
		wg.Add(count)
		for range count {
			tasks <- task
		}
		wg.Wait()
	}
}

// onWorkers hands the tasks to a workers.Pool.
func onWorkers(tb testing.TB, limit, count int, task func()) batch {
	pool, err := workers.New(workers.Config{Max: limit})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { pool.Close() })
	var wg sync.WaitGroup
	counted := func() {
		task()
		wg.Done()
	}
	return func() {
		wg.Add(count)
		for range count {
			if err := pool.Go(counted); err != nil {
				tb.Fatal(err)
			}
		}
		wg.Wait()
	}
}

const sliceTasks, sliceLength = 1000, 1500

func fill(s []int) {
	for i := range s {
		s[i] = i
	}
	escape(s)
}

// 1,000 tasks each fill a slice of 1,500 ints. As each is overwritten whole,
// neither pool cleans it.
func BenchmarkSlices(b *testing.B) {
	b.Run("NoPool", func(b *testing.B) {
		repeat(b, onGoroutines(sliceTasks, func() { fill(make([]int, sliceLength)) }))
	})
	textbook := sync.Pool{New: func() any { return new([sliceLength]int) }}
	b.Run("SyncPool", func(b *testing.B) {
		repeat(b, onGoroutines(sliceTasks, func() {
			s := textbook.Get().(*[sliceLength]int)
			fill(s[:])
			textbook.Put(s)
		}))
	})
	b.Run("Repool", func(b *testing.B) { repeat(b, pooledSlices(b)) })
}

func pooledSlices(tb testing.TB) batch {
	pool := repool.SlicePool[int]{Dirty: true}
	return onWorkers(tb, runtime.GOMAXPROCS(0), sliceTasks, func() {
		s := pool.Get(sliceLength)
		fill(s)
		pool.Put(s)
	})
}

//go:noinline
func recurse(depth int) int {
	if depth == 0 {
		return 0
	}
	return recurse(depth-1) + 1
}

// 10,000 tasks that recurse 100 deep, which outgrows a new goroutine's stack.
func BenchmarkRecurse(b *testing.B) {
	compareRunners(b, runtime.GOMAXPROCS(0), 10000, func() { escape(recurse(100)) })
}

func compareRunners(b *testing.B, limit, count int, task func()) {
	b.Run("NoPool", func(b *testing.B) { repeat(b, onGoroutines(count, task)) })
	b.Run("Channel", func(b *testing.B) { repeat(b, onChannel(b, limit, count, task)) })
	b.Run("Repool", func(b *testing.B) { repeat(b, onWorkers(b, limit, count, task)) })
}

// compute keeps a core busy for about a nanosecond a step.
//
//go:noinline
func compute(steps int) uint64 {
	h := uint64(1)
	for i := range uint64(steps) {
		h = (h ^ i) * 1099511628211
	}
	return h
}

// Sizing a goroutine pool: 64 tasks of each kind, under each limit. NoPool has
// no limit, so it is the same in every row of a kind.
func BenchmarkMax(b *testing.B) {
	for _, kind := range []struct {
		name string
		task func()
	}{
		{"cpu", func() { escape(compute(200_000)) }},
		{"blocking", func() { time.Sleep(time.Millisecond) }},
		{"mixed", func() { escape(compute(200_000)); time.Sleep(time.Millisecond) }},
	} {
		for _, limit := range []int{1, 2, 16, 64} {
			b.Run(fmt.Sprintf("%s/max=%d", kind.name, limit), func(b *testing.B) {
				compareRunners(b, limit, 64, kind.task)
			})
		}
	}
}

// A request that mostly computes, in 4 KiB of scratch space, at each GOMAXPROCS.
func BenchmarkProcs(b *testing.B) {
	type scratch [4096]byte
	work := func(s *scratch) {
		s[0] = byte(compute(4000))
		escape(s)
	}
	textbook := sync.Pool{New: func() any { return new(scratch) }}
	var pool repool.Pool[*scratch]
	for _, procs := range []int{1, 2, 4, 8} {
		run := func(variant string, request func()) {
			b.Run(fmt.Sprintf("procs=%d/%s", procs, variant), func(b *testing.B) {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
				b.ResetTimer()
				b.RunParallel(func(pb *testing.PB) {
					for pb.Next() {
						request()
					}
				})
				b.StopTimer()
			})
		}
		run("NoPool", func() { work(new(scratch)) })
		run("SyncPool", func() {
			s := textbook.Get().(*scratch)
			work(s)
			*s = scratch{}
			textbook.Put(s)
		})
		run("Repool", func() {
			s := pool.Get()
			work(s)
			pool.Put(s)
		})
	}
}
