package poolstats_test

import (
	"context"
	"fmt"
	"go/build"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/repool/repool"
	"github.com/repool/repool/poolstats"
	"github.com/repool/repool/resource"
	"github.com/repool/repool/workers"
)

var names atomic.Int64

// newName returns a name that no earlier test has left totals under.
func newName() string { return fmt.Sprint("pool ", names.Add(1), ".") }

// find returns the pool of that name, or one with a Count of 0.
func find[S any](pools []poolstats.Pool[S], name string) poolstats.Pool[S] {
	if i := slices.IndexFunc(pools, func(p poolstats.Pool[S]) bool { return p.Name == name }); i >= 0 {
		return pools[i]
	}
	return poolstats.Pool[S]{}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newResources(name string, limit int) *resource.Pool[int] {
	return must(resource.New(resource.Config[int]{Name: name, Max: limit, Open: func(context.Context) (int, error) { return 0, nil }}))
}

func collectUntil(t *testing.T, done func() bool) {
	t.Helper()
	for i := 0; !done(); i++ {
		if i == 1000 {
			t.Fatal("a pool that nothing refers to stays listed")
		}
		runtime.GC()
	}
}

func TestMemoryPoolsOfOneNameAreSummed(t *testing.T) {
	name := newName()
	objects, bytes, buffers := &repool.Pool[*[64]byte]{Name: name}, &repool.SlicePool[byte]{Name: name, MaxSize: 1024}, &repool.BufferPool{Name: name}
	objects.Put(objects.Get())
	bytes.Put(bytes.Get(100))
	bytes.Put(bytes.Get(5000))
	buffers.Get()

	got := find(poolstats.Read().Memory, name)
	held := objects.Stats().IdleBytes + bytes.Stats().IdleBytes + buffers.Stats().IdleBytes
	want := poolstats.MemoryStats{Gets: 4, Puts: 3, Drops: 1, DropsBySize: 1, Idle: 2, IdleBytes: held}
	if got.Count != 3 || got.Stats != want || held < 164 {
		t.Errorf("got %+v, want 3 pools with %+v", got, want)
	}
	collectUntil(t, func() bool { return find(poolstats.Read().Memory, name).Count == 0 })
}

func TestWorkerPoolIsListedUntilClosed(t *testing.T) {
	name := newName()
	pool := must(workers.New(workers.Config{Name: name, Max: 1, Queue: 2}))
	started, finish := make(chan struct{}), make(chan struct{})
	refused := 0
	for i := range 4 {
		if i == 1 {
			<-started
		}
		if pool.TryGo(func() {
			if i == 0 {
				close(started)
			}
			<-finish
		}) != nil {
			refused++
		}
	}
	want := poolstats.WorkerStats{Max: 1, QueueLimit: 2, Workers: 1, Running: 1, Queued: 2, Rejected: 1}
	if got := find(poolstats.Read().Workers, name).Stats; got != want || refused != 1 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	close(finish)
	pool.Close()
	if got := find(poolstats.Read().Workers, name); got.Count != 0 {
		t.Errorf("a closed pool is listed: %+v", got)
	}

	defer must(workers.New(workers.Config{Name: name, Max: 5, Queue: 6})).Close()
	want = poolstats.WorkerStats{Max: 5, QueueLimit: 6, Completed: 3, Rejected: 1}
	if got := find(poolstats.Read().Workers, name).Stats; got != want {
		t.Errorf("with the name in use again: got %+v, want %+v", got, want)
	}
}

func TestResourcePoolIsListedUntilClosed(t *testing.T) {
	name := newName()
	pool := newResources(name, 1)
	must(pool.Acquire(t.Context())).Release()
	lease := must(pool.Acquire(t.Context()))
	if s := find(poolstats.Read().Resources, name).Stats; s.Max != 1 || s.Open != 1 || s.InUse != 1 || s.Acquires != 2 || s.Opens != 1 {
		t.Errorf("got %+v", s)
	}
	lease.Release()
	pool.Close()
	if got := find(poolstats.Read().Resources, name); got.Count != 0 {
		t.Errorf("a closed pool is listed: %+v", got)
	}
}

func TestUnnamedPoolsAreNotListed(t *testing.T) {
	var buffers repool.BufferPool
	buffers.Put(buffers.Get())
	defer must(workers.New(workers.Config{Max: 1})).Close()
	defer newResources("", 1).Close()
	s := poolstats.Read()
	if find(s.Memory, "").Count+find(s.Workers, "").Count+find(s.Resources, "").Count > 0 {
		t.Errorf("got %+v", s)
	}
	runtime.KeepAlive(&buffers)
}

func TestReadDuringAnyUse(t *testing.T) {
	name := newName()
	var stop atomic.Bool
	var users, readers sync.WaitGroup
	for range 2 {
		users.Go(func() {
			for !stop.Load() {
				bytes := &repool.SlicePool[byte]{Name: name, MaxSize: 512}
				tasks := must(workers.New(workers.Config{Name: name, Max: 2}))
				conns := newResources(name, 1)
				group, _ := tasks.Group(context.Background())
				for i := range 100 {
					group.Go(func() error {
						bytes.Put(bytes.Get(10 * i))
						if i%30 == 0 {
							bytes.Clear()
							conns.Retire()
						}
						return conns.Do(context.Background(), func(int) error { return tasks.Resize(1 + i%3) })
					})
				}
				if err := group.Wait(); err != nil {
					t.Error(err)
				}
				tasks.Close()
				conns.Close()
			}
		})
	}
	for range 2 {
		readers.Go(func() {
			var last [7]uint64
			for changes := 0; changes < 30 && !t.Failed(); runtime.Gosched() {
				s := poolstats.Read()
				m, w, r := find(s.Memory, name), find(s.Workers, name), find(s.Resources, name)
				if m.Count == 0 || w.Count == 0 || r.Count == 0 {
					continue
				}
				now := [...]uint64{m.Stats.Gets, m.Stats.Hits, m.Stats.Drops, m.Stats.Expired, w.Stats.Completed, r.Stats.Acquires, r.Stats.Opens}
				for i := range now {
					if now[i] < last[i] {
						t.Errorf("totals fell from %v to %v", last, now)
					}
				}
				if now != last {
					changes++
					runtime.GC()
				}
				last = now
			}
		})
	}
	readers.Wait()
	stop.Store(true)
	users.Wait()
}

func TestImportCostsNothing(t *testing.T) {
	if _, pattern := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, "/debug/pools", nil)); pattern != "" {
		t.Errorf("the route %s is registered", pattern)
	}
	for _, path := range must(build.ImportDir(".", 0)).Imports {
		if path == "database/sql" || path == "expvar" || path == "net/http/pprof" || strings.HasSuffix(path, "/template") {
			t.Errorf("the package imports %s", path)
		}
	}
}

// BenchmarkRead takes snapshots of 1,000 pools that are in use.
func BenchmarkRead(b *testing.B) {
	kinds := []struct {
		name string
		make func(name string) (end func())
	}{
		{"Pool", func(name string) func() {
			p := &repool.Pool[*[64]byte]{Name: name}
			p.Put(p.Get())
			return p.Clear
		}},
		{"SlicePool", func(name string) func() {
			p := &repool.SlicePool[byte]{Name: name}
			for n := 64; n <= 8192; n *= 2 {
				p.Put(p.Get(n))
			}
			return p.Clear
		}},
		{"BufferPool", func(name string) func() {
			p := &repool.BufferPool{Name: name}
			p.Put(p.Get())
			return p.Clear
		}},
		{"workers", func(name string) func() {
			p := must(workers.New(workers.Config{Name: name, Max: 8}))
			must(0, p.Go(func() {}))
			return func() { p.Close() }
		}},
		{"resource", func(name string) func() {
			p := newResources(name, 8)
			must(p.Acquire(context.Background())).Release()
			return func() { p.Close() }
		}},
	}
	run := func(name string, kind func(i int) int) {
		b.Run(name, func(b *testing.B) {
			runtime.GC() // for the pools of the last run
			for i := range 1000 {
				defer kinds[kind(i)].make(newName())()
			}
			var s poolstats.Snapshot
			b.ReportAllocs()
			for b.Loop() {
				s = poolstats.Read()
			}
			if n := len(s.Memory) + len(s.Workers) + len(s.Resources); n < 1000 {
				b.Fatalf("the snapshot has %d pools", n)
			}
		})
	}
	for k, kind := range kinds {
		run(kind.name, func(int) int { return k })
	}
	run("mixed", func(i int) int { return i % len(kinds) })
}
