package arena_test

import (
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/repool/repool"
	"github.com/repool/repool/arena"
	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/poolstats"
)

func TestIdleArenaPanics(t *testing.T) {
	if check.Enabled && race.Enabled {
		t.Skip("the race detector reports these uses as well")
	}
	var pool, other arena.Pool
	a := pool.Get()
	s := arena.Make[int](a, 0, 5)
	pool.Put(a)
	for _, misuse := range []func(){
		func() { arena.New[int](a) }, //repool:ignore the misuse is what is tested
		func() { arena.New[struct{}](a) },
		func() { arena.Of(a, "new type") },
		func() { arena.Make[int](a, 0, 0) },
		func() { arena.Append(a, s, 1) },
		func() { arena.Clone(a, []int(nil)) },
		func() { a.String(nil) },
		a.Reset,
	} {
		wantPanic(t, misuse, "after its Put")
	}
	wantPanic(t, func() { pool.Put(a) }, "second Put")  //repool:ignore the misuse is what is tested
	wantPanic(t, func() { other.Put(a) }, "second Put") //repool:ignore the misuse is what is tested
	pool.Put(nil)
	if s := pool.Stats(); s.Gets != 1 || s.Puts != 1 || s.Idle != 1 {
		t.Errorf("the refused calls were counted: %+v", s)
	}
	//repool:ignore the misuse is what is tested
	wantPanic(t, func() { (&arena.Pool{Name: "x", MaxBytes: -1}).Get() }, `arena.Pool "x"`, "MaxBytes is -1")
}

func TestIdleArenaKeepsNothingElseAlive(t *testing.T) {
	var pool arena.Pool
	var refs []weak.Pointer[[4]int]
	for _, n := range []int{10, 5000} { // the second has every kind of chunk
		a := pool.Get()
		for range n {
			payload := new([4]int)
			refs = append(refs, weak.Make(payload))
			arena.New[node](a).payload = payload
		}
		arena.Make[*[4]int](a, 0, 10*n)[:10*n][n] = refs[len(refs)-1].Value()
		pool.Put(a)
	}
	runtime.GC()
	if slices.ContainsFunc(refs, func(ref weak.Pointer[[4]int]) bool { return ref.Value() != nil }) || pool.Stats().IdleBytes == 0 {
		t.Errorf("a payload is still alive, or the pool holds nothing: %+v", pool.Stats())
	}
}

func TestSteadyUseAllocatesNothing(t *testing.T) {
	if reusesAtOnce(t); race.Enabled {
		t.Skip("the race build allocates")
	}
	pool := arena.Pool{IdleTimeout: time.Hour} // a sweep frees spare lists, which are then made again
	own := pool.Get()
	for _, depth := range []int{3, 9, 13} {
		work := func(a *arena.Arena) {
			tree(a, depth)
			arena.Append(a, arena.Make[int](a, 1<<depth, 1<<depth), 1, 2)
		}
		for name, use := range map[string]func(){
			"Put":   func() { a := pool.Get(); work(a); pool.Put(a) },
			"Reset": func() { work(own); own.Reset() },
		} {
			many := func() {
				for range 150 { // with two trims
					use()
				}
			}
			if allocs := ownAllocations(many); allocs != 0 {
				t.Errorf("%s, depth %d: %v allocations in 150 uses", name, depth, allocs)
			}
		}
	}
}

func TestAnArenaOfNoPoolReusesItsStorage(t *testing.T) {
	if reusesAtOnce(t); race.Enabled {
		t.Skip("the race build allocates")
	}
	var own arena.Arena
	if allocs := testing.AllocsPerRun(150, func() { tree(&own, 13); own.Reset() }); allocs != 0 {
		t.Errorf("%v allocations in each use", allocs)
	}
}

// ownAllocations calls f to warm it up, and returns how often a second call allocates.
// Unlike testing.AllocsPerRun, it does not count what other goroutines do meanwhile.
func ownAllocations(f func()) int64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	before := allocationsUnderCounted()
	f()
	counted(f)
	return allocationsUnderCounted() - before
}

//go:noinline
func counted(f func()) { f() }

func allocationsUnderCounted() (n int64) {
	runtime.GC() // which brings the profile up to date
	size, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, size+100)
	size, _ = runtime.MemProfile(records, true)
	isCounted := func(pc uintptr) bool { return strings.HasSuffix(runtime.FuncForPC(pc).Name(), "_test.counted") }
	for _, r := range records[:size] {
		if slices.ContainsFunc(r.Stack(), isCounted) {
			n += r.AllocObjects
		}
	}
	return n
}

func TestRareLargeUsesShareTheirStorage(t *testing.T) {
	reusesAtOnce(t)
	pool := arena.Pool{IdleTimeout: time.Hour}
	rng := rand.New(rand.NewPCG(3, 3))
	for range 50 {
		var arenas [40]*arena.Arena
		for i := range arenas {
			arenas[i] = pool.Get()
			tree(arenas[i], 3)
		}
		tree(arenas[rng.IntN(len(arenas))], 15) // 1 MiB
		for _, a := range arenas {
			pool.Put(a)
		}
	}
	if held := pool.Stats().IdleBytes; held < 256<<10 || held > 2<<20 {
		t.Errorf("%d KiB are idle, want about one large use's", held>>10)
	}
}

func TestSmallUsesShrinkAnArena(t *testing.T) {
	reusesAtOnce(t)
	pool := arena.Pool{IdleTimeout: 5 * time.Millisecond}
	a := pool.Get()
	tree(a, 15)
	for _, makeOne := range manyTypes() {
		for range 100 {
			makeOne(t, a)
		}
	}
	pool.Put(a)
	for deadline := time.Now().Add(time.Minute); pool.Stats().IdleBytes > 4<<10; {
		a := pool.Get()
		tree(a, 2)
		if pool.Put(a); time.Now().After(deadline) {
			t.Fatalf("small uses keep much alive: %+v", pool.Stats())
		}
	}
}

func TestLimits(t *testing.T) {
	pool := arena.Pool{Name: "limited arenas", MaxBytes: 300 << 10, IdleTimeout: -1}
	fill := func() {
		a := pool.Get()
		tree(a, 16)
		pool.Put(a)
	}
	fill()
	held := pool.Stats().IdleBytes
	if held < 100<<10 || held > pool.MaxBytes {
		t.Errorf("%d bytes are idle, want most of MaxBytes", held)
	}
	if !slices.ContainsFunc(poolstats.Read().Memory, func(m poolstats.Pool[poolstats.MemoryStats]) bool {
		return m.Name == pool.Name && m.Stats.IdleBytes == held
	}) {
		t.Error("poolstats does not list the pool")
	}
	pool.Clear()
	if s := pool.Stats(); s != (repool.Stats{Gets: 1, Puts: 1, Expired: 1}) {
		t.Errorf("after Clear: %+v", s)
	}

	fill()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 20))
	for deadline := time.Now().Add(time.Minute); pool.Stats().IdleBytes > 0; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("the pool does not let go when memory is short")
		}
	}
}
