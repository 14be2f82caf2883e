package repool_test

import (
	"bytes"
	"crypto/sha256"
	"hash"
	"testing"
	"unsafe"

	"github.com/repool/repool"
	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/race"
)

type embedsBuffer struct {
	bytes.Buffer // promotes a Reset that would leave secret behind
	secret       string
}

func TestZeroPoolZeroes(t *testing.T) {
	var pointers repool.Pool[*embedsBuffer]
	type words *[5]int32
	var plain repool.Pool[words]
	for range 500 {
		p, w := pointers.Get(), plain.Get()
		if p.secret != "" || p.Cap() != 0 || *w != [5]int32{} {
			t.Fatalf("got %+v and %v, want zero values", p, *w)
		}
		p.WriteString("body")
		p.secret, *w = "password", [5]int32{1, 2, 3, 4, 5}
		pointers.Put(p)
		plain.Put(w)
	}
	if pointers.Stats().Hits == 0 || plain.Stats().Hits == 0 {
		t.Error("nothing was reused")
	}
}

func TestNewValuesShareNoCacheLine(t *testing.T) {
	if race.Enabled {
		t.Skip("the race build does not pad")
	}
	var pool repool.Pool[*object]
	for range 20 {
		if at := uintptr(unsafe.Pointer(pool.Get())); at%64 != 0 {
			t.Fatalf("a value begins %d bytes into a line", at%64)
		}
	}
}

func TestShortLivedPoolAllocatesLittle(t *testing.T) {
	if !engine.Inline {
		t.Skip("this build has no slots")
	}
	allocs := testing.AllocsPerRun(200, func() {
		pool := &repool.Pool[*object]{Dirty: true}
		pool.Put(pool.Get())
	})
	if allocs > 3 {
		t.Errorf("%v allocations, want 3: the pool, its state and the value", allocs)
	}
}

func TestResetAndDirty(t *testing.T) {
	reusesAtOnce(t)
	fresh := func() *object { return &object{name: "new"} }
	reset := repool.Pool[*object]{New: fresh, Reset: func(o *object) { o.id = 0 }}
	dirty := repool.Pool[*object]{New: fresh, Dirty: true}
	for pool, wantID := range map[*repool.Pool[*object]]int{&reset: 0, &dirty: 7} {
		o := pool.Get()
		for range 3 { // the first Put takes another path
			o.id = 7
			pool.Put(o)
			if again := pool.Get(); again != o || o.id != wantID || o.name != "new" {
				t.Errorf("got %+v, want the same object with id %d", again, wantID)
			}
		}
	}
}

func reuses[T any](t *testing.T, fresh func() T, same func(a, b T) bool) {
	t.Helper()
	pool := repool.Pool[T]{New: fresh, Dirty: true}
	a, b := pool.Get(), pool.Get()
	for range 3 {
		pool.Put(a)
		pool.Put(b)
		x, y := pool.Get(), pool.Get()
		if (!same(a, x) || !same(b, y)) && (!same(a, y) || !same(b, x)) {
			t.Errorf("%T: put %v and %v, got %v and %v", a, a, b, x, y)
		}
	}
}

func equal[T comparable](a, b T) bool { return a == b }

func TestValuesOfAnyType(t *testing.T) {
	reusesAtOnce(t)
	n := int8(-1)
	reuses(t, func() int8 { n++; return n }, equal) // 0 is not nil
	reuses(t, func() [40]int8 { n++; return [40]int8{39: n} }, equal)
	reuses(t, func() struct{} { return struct{}{} }, equal)
	reuses(t, func() *struct{} { return new(struct{}) }, func(a, b *struct{}) bool { return a != nil && b != nil })
	reuses(t, func() [600]int { n++; return [600]int{599: int(n)} }, equal) // more than a frame without a stack check may have
	reuses(t, func() chan int { return make(chan int) }, equal)
	reuses(t, sha256.New, equal[hash.Hash])
	reuses(t, func() map[int]int8 { n++; return map[int]int8{0: n} }, func(a, b map[int]int8) bool { return a[0] == b[0] })
	reuses(t, func() []byte { return make([]byte, 1, 9) }, func(a, b []byte) bool { return &a[0] == &b[0] && cap(b) == 9 })
}

func ignoresNil[T any](t *testing.T) {
	t.Helper()
	var none T
	pool := repool.Pool[T]{New: func() T { return none }, Reset: func(T) { t.Errorf("Reset got a nil %T", none) }}
	pool.Put(none)
	pool.Put(none)
	wantStats(t, pool.Stats(), repool.Stats{})
}

func TestNilIsIgnored(t *testing.T) {
	ignoresNil[*object](t)
	ignoresNil[map[int]int](t)
	ignoresNil[[]byte](t)
	ignoresNil[func()](t)
	ignoresNil[hash.Hash](t)

	var slices repool.SlicePool[int]
	slices.Put(nil)
	wantStats(t, slices.Stats(), repool.Stats{})
	var buffers repool.BufferPool
	buffers.Put(nil)
	wantStats(t, buffers.Stats(), repool.Stats{})
}

func refused[T any](t *testing.T, pool *repool.Pool[T], parts ...string) {
	t.Helper()
	var zero T
	for range 2 {
		wantPanic(t, func() { pool.Get() }, parts...)
		wantPanic(t, func() { pool.Put(zero) }, parts...)
	}
}

func TestMisconfiguration(t *testing.T) {
	fresh, reset := func() *object { return new(object) }, func(*object) {}
	refused(t, &repool.Pool[*object]{Name: "things", New: fresh}, "repool_test.object", `"things"`, "Reset", "Dirty")
	refused(t, &repool.Pool[*object]{Reset: reset, Dirty: true}, "both Reset and Dirty")
	refused(t, &repool.Pool[object]{Dirty: true}, "not a pointer", "set New")                                    //repool:ignore on purpose
	refused(t, &repool.Pool[*object]{MaxSize: 1}, "set Size")                                                    //repool:ignore on purpose
	refused(t, &repool.Pool[*[2]struct{ m map[int]int }]{MaxBytes: 1}, "set Size")                               //repool:ignore on purpose
	refused(t, &repool.Pool[*bytes.Buffer]{}, "BufferPool")                                                      //repool:ignore on purpose
	refused(t, &repool.Pool[*[]int]{}, "SlicePool")                                                              //repool:ignore on purpose
	refused(t, &repool.Pool[*int]{MaxSize: -1}, "MaxSize is -1")                                                 //repool:ignore on purpose
	wantPanic(t, func() { (&repool.SlicePool[byte]{MaxBytes: -1}).Get(1) }, "SlicePool[byte]", "MaxBytes is -1") //repool:ignore on purpose
	wantPanic(t, func() { (&repool.BufferPool{MaxSize: -2}).Get() }, "BufferPool", "MaxSize is -2")              //repool:ignore on purpose

	// These must be panics that can be recovered, not crashes while pinned.
	wantPanic(t, func() { (*repool.Pool[*int])(nil).Get() }, "nil pointer")
	wantPanic(t, func() { (*repool.Pool[*int])(nil).Put(new(int)) }, "nil pointer")
	wantPanic(t, func() { (*repool.SlicePool[int])(nil).Get(1) }, "nil pointer")
	wantPanic(t, func() { (*repool.BufferPool)(nil).Get() }, "nil pointer")
}

func TestCallbackPanicLeavesPoolUsable(t *testing.T) {
	failing := ""
	fail := func(name string) {
		if failing == name {
			panic(name)
		}
	}
	pool := repool.Pool[*object]{
		New:   func() *object { fail("New"); return new(object) },
		Reset: func(*object) { fail("Reset") },
		Size:  func(*object) int { fail("Size"); return 1 },
	}
	for _, failing = range []string{"New", "Reset", "Size"} {
		wantPanic(t, func() { pool.Put(pool.Get()) }, failing)
	}
	failing = ""
	pool.Put(pool.Get())
	wantStats(t, pool.Stats(), repool.Stats{Gets: 4, Puts: 1, Idle: 1, IdleBytes: 1})
}

func TestLimits(t *testing.T) {
	oneP(t)
	resets := 0
	pool := repool.Pool[*object]{Reset: func(*object) { resets++ }, Size: (*object).size, MaxSize: 100, MaxBytes: 250}
	for _, size := range []int{101, 100, 100, 100, 50} {
		pool.Put(&object{data: make([]byte, size)})
	}
	wantStats(t, pool.Stats(), repool.Stats{Puts: 5, Drops: 2, DropsBySize: 1, DropsByBudget: 1, Idle: 3, IdleBytes: 250})
	if resets != 5 {
		t.Errorf("Reset ran %d times, want 5", resets)
	}

	fixed := repool.Pool[*[64]byte]{MaxBytes: 64 * 1000}
	for range 1500 {
		fixed.Put(new([64]byte))
	}
	wantStats(t, fixed.Stats(), repool.Stats{Puts: 1500, Drops: 500, DropsByBudget: 500, Idle: 1000, IdleBytes: 64 * 1000})

	tooLarge := repool.Pool[*[64]byte]{MaxSize: 63}
	tooLarge.Put(tooLarge.Get())
	wantStats(t, tooLarge.Stats(), repool.Stats{Gets: 1, Puts: 1, Drops: 1, DropsBySize: 1})
}

func TestNoAllocation(t *testing.T) {
	if check.Enabled || race.Enabled {
		t.Skip("checks allocate")
	}
	var (
		zeroed  repool.Pool[*object]
		sized   = repool.Pool[*object]{Name: "sized", Dirty: true, Size: (*object).size, MaxBytes: 1 << 20}
		values  = repool.Pool[object]{New: func() object { return object{} }, Dirty: true}
		slices  repool.SlicePool[string]
		buffers repool.BufferPool
		list    repool.FreeList[*object]
		held    [1000]*object
		payload = make([]byte, 1<<20)
	)
	for name, use := range map[string]func(){
		"zeroed": func() { zeroed.Put(zeroed.Get()) },
		"sized":  func() { sized.Put(sized.Get()) },
		"values": func() { values.Put(values.Get()) },
		"slices": func() { slices.Put(slices.Append(slices.Grow(slices.Get(10), 100), "a", "b")) },
		"buffer": func() { b := buffers.Get(); b.Write(payload[:1000]); buffers.Put(b) },
		"large":  func() { b := buffers.Get(); b.Write(payload); buffers.Put(b) },
		"list": func() {
			o, ok := list.Get()
			if !ok {
				o = new(object)
			}
			list.Put(o)
		},
		"batch": func() {
			for i := range held {
				held[i] = zeroed.Get()
			}
			for _, o := range held {
				zeroed.Put(o)
			}
		},
	} {
		if allocs := testing.AllocsPerRun(200, use); allocs != 0 {
			t.Errorf("%s: %v allocations, want none", name, allocs)
		}
	}
}
