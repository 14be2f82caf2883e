package repool_test

import (
	"math"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/repool/repool"
	"github.com/repool/repool/internal/check"
)

// fill puts n new objects in the pool, and returns a function that counts those
// that have not been collected.
func fill(pool *repool.Pool[*object], n int) (alive func() int) {
	refs := make([]weak.Pointer[object], n)
	for i := range refs {
		o := new(object)
		refs[i] = weak.Make(o)
		pool.Put(o)
	}
	return func() (n int) {
		for _, ref := range refs {
			if ref.Value() != nil {
				n++
			}
		}
		return n
	}
}

func TestIdleValuesOutliveCollections(t *testing.T) {
	for _, timeout := range []time.Duration{time.Hour, -1} {
		pool := repool.Pool[*object]{IdleTimeout: timeout}
		fill(&pool, 1000)
		for range 5 {
			runtime.GC()
		}
		for range 1000 {
			pool.Get()
		}
		if s := pool.Stats(); s.Hits < 900 || s.Expired > 0 {
			t.Errorf("IdleTimeout %v: %+v", timeout, s)
		}
	}
}

func TestIdleValuesExpireWithoutCollections(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	const timeout = 30 * time.Millisecond
	pool := repool.Pool[*object]{IdleTimeout: timeout}
	for round := range uint64(2) { // the timer stops in between
		start := time.Now()
		alive := fill(&pool, 100)
		eventually(t, "a value has expired", func() bool { return pool.Stats().Idle < 100 })
		if took := time.Since(start); took < timeout {
			t.Errorf("a value expired after %v", took)
		}
		eventually(t, "all have expired", func() bool { return pool.Stats().Idle == 0 })
		wantStats(t, pool.Stats(), repool.Stats{Puts: 100 * (round + 1), Expired: 100 * (round + 1)})
		if runtime.GC(); alive() > 0 {
			t.Errorf("%d expired values are still alive", alive())
		}
	}
}

func TestSurplusExpiresUnderATrickle(t *testing.T) {
	oneP(t)
	pool := repool.Pool[*object]{IdleTimeout: 20 * time.Millisecond}
	slices := repool.SlicePool[byte]{IdleTimeout: 20 * time.Millisecond}
	needed := 1
	if check.Enabled {
		needed = 64 // it holds values back
	}
	fill(&pool, 1010)
	burst(20, func() []byte { return slices.Get(1 << 20) }, slices.Put)
	eventually(t, "the surplus is gone", func() bool {
		pool.Put(pool.Get())
		slices.Put(slices.Get(100))
		return pool.Stats().Idle <= needed && slices.Stats().IdleBytes < 1<<20
	})
}

func TestClear(t *testing.T) {
	pool := repool.Pool[*object]{IdleTimeout: -1}
	alive := fill(&pool, 100)
	pool.Clear()
	if runtime.GC(); alive() > 0 {
		t.Errorf("%d values are still alive", alive())
	}
	pool.Put(pool.Get())
	if s := pool.Stats(); s.Hits != 0 || s.Expired != 100 || s.Idle != 1 {
		t.Errorf("after Clear, Get and Put: %+v", s)
	}

	var slices repool.SlicePool[int]
	slices.Put(slices.Get(10))
	slices.Clear()
	wantStats(t, slices.Stats(), repool.Stats{Gets: 1, Puts: 1, Expired: 1})
	var buffers repool.BufferPool
	buffers.Put(buffers.Get())
	buffers.Clear()
	wantStats(t, buffers.Stats(), repool.Stats{Gets: 1, Puts: 1, Expired: 1})
}

func TestLentValueIsNotKeptAlive(t *testing.T) {
	reusesAtOnce(t)
	var pool repool.Pool[*object]
	alive := fill(&pool, 50)
	for range 50 {
		pool.Get()
	}
	if runtime.GC(); alive() > 0 {
		t.Errorf("the pool keeps %d lent values alive", alive())
	}
	runtime.KeepAlive(&pool)
}

func TestMemoryLimit(t *testing.T) {
	pool := repool.SlicePool[byte]{Dirty: true, IdleTimeout: -1}
	burst(8, func() []byte { return pool.Get(8 << 20) }, pool.Put)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))

	debug.SetMemoryLimit(256 << 20)
	for range 5 {
		runtime.GC()
	}
	if s := pool.Stats(); s.Expired > 0 {
		t.Errorf("let go at a quarter of the limit: %+v", s)
	}
	debug.SetMemoryLimit(80 << 20)
	eventually(t, "the pool has let go", collecting(func() bool { return pool.Stats().Idle == 0 }))
}

// The live heap alone is a third of the limit, but stacks leave the collector no room.
func TestMemoryLimitCountsStacks(t *testing.T) {
	pool := repool.SlicePool[byte]{Dirty: true, IdleTimeout: -1}
	burst(32, func() []byte { return pool.Get(1 << 20) }, pool.Put)

	var deep, ended sync.WaitGroup
	stop := make(chan struct{})
	defer ended.Wait()
	defer close(stop)
	for range 64 {
		deep.Add(1)
		ended.Go(func() { underStack(600, func() { deep.Done(); <-stop }) })
	}
	deep.Wait()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(110 << 20))
	eventually(t, "the pool has let go", collecting(func() bool { return pool.Stats().Idle == 0 }))
}

// underStack calls f with at least that many KiB of stack in use.
//
//go:noinline
func underStack(kib int, f func()) byte {
	var frame [1 << 10]byte
	if kib == 0 {
		f()
	} else {
		frame[kib] = underStack(kib-1, f)
	}
	return frame[kib/2]
}

func TestPoolUsedOnceLetsGo(t *testing.T) {
	pool := repool.Pool[*object]{IdleTimeout: time.Millisecond}
	o := pool.Get()
	ref := weak.Make(o)
	pool.Put(o)
	eventually(t, "its value is collected", collecting(func() bool { return ref.Value() == nil }))
	runtime.KeepAlive(&pool)
}

func TestUnreachablePoolIsCollected(t *testing.T) {
	type owner struct{ pool repool.Pool[*object] }
	o := &owner{repool.Pool[*object]{Name: "unreachable", IdleTimeout: time.Hour}}
	alive := fill(&o.pool, 100)
	finalized := make(chan struct{})
	runtime.SetFinalizer(o, func(*owner) { close(finalized) })
	eventually(t, "its values are collected", collecting(func() bool { return alive() == 0 }))
	<-finalized
}

func TestRetiredPsGiveTheirValuesBack(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	pool := repool.Pool[*object]{IdleTimeout: -1}
	var wg sync.WaitGroup
	for range 32 {
		wg.Go(func() {
			for range 2000 {
				a, b := pool.Get(), pool.Get()
				pool.Put(a)
				pool.Put(b)
			}
		})
	}
	wg.Wait()
	runtime.GOMAXPROCS(1)
	eventually(t, "one P has had them all", collecting(func() bool {
		for range pool.Stats().Idle {
			pool.Get()
		}
		return pool.Stats().Idle == 0
	}))
	if s := pool.Stats(); s.Expired > 0 {
		t.Errorf("values were lost: %+v", s)
	}
}

func TestBubbleClockIsIgnored(t *testing.T) {
	lasting := repool.Pool[*object]{IdleTimeout: time.Hour}
	brief := [2]repool.Pool[*object]{{IdleTimeout: time.Millisecond}, {IdleTimeout: time.Millisecond}}
	synctest.Test(t, func(t *testing.T) {
		fill(&lasting, 10)
		fill(&brief[0], 10)
		fill(&brief[1], 10)
		time.Sleep(100 * time.Hour)
		if s := lasting.Stats(); s.Idle != 10 {
			t.Errorf("the fake clock expired values: %+v", s)
		}
	})

	// The next Put outside, or the next collection, starts the real timer.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	fill(&brief[0], 1)
	eventually(t, "a pool used outside has let go", func() bool { return brief[0].Stats().Idle == 0 })
	eventually(t, "an untouched pool has let go", collecting(func() bool { return brief[1].Stats().Idle == 0 }))
}
