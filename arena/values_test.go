package arena_test

import (
	"bytes"
	"math"
	"runtime"
	"slices"
	"testing"
	"unsafe"
	"weak"

	"github.com/repool/repool/arena"
)

func panicsLikeMake[E any](t *testing.T, a *arena.Arena) {
	t.Helper()
	for _, size := range [][2]int{
		{-1, 0}, {-1, 5}, {0, -1}, {3, 2}, {1, 0}, {math.MinInt, math.MinInt},
		{0, math.MaxInt}, {math.MaxInt, math.MaxInt}, {1, math.MaxInt/2 + 2},
	} {
		arena.Make[E](a, 1, 1)
		want := panicOf(func() { _ = make([]E, size[0], size[1]) })
		if got := panicOf(func() { arena.Make[E](a, size[0], size[1]) }); got != want {
			t.Errorf("Make[%T](%d, %d) panics with %q, want %q", *new(E), size[0], size[1], got, want)
		}
	}
}

func TestBadSizesPanicAsMakeDoes(t *testing.T) {
	for _, a := range []*arena.Arena{nil, new(arena.Arena)} {
		kept := arena.Of(a, int64(7))
		panicsLikeMake[int64](t, a)
		panicsLikeMake[node](t, a)
		panicsLikeMake[struct{}](t, a)
		huge := make([]struct{}, math.MaxInt)
		wantPanic(t, func() { arena.Append(a, huge, struct{}{}) }, "len out of range")
		if next := arena.New[int64](a); *kept != 7 || *next != 0 {
			t.Errorf("after the panics, the values are %d and %d", *kept, *next)
		}
	}
}

func TestEmptyAndHugeValues(t *testing.T) {
	var a arena.Arena
	for range 3 {
		if arena.New[struct{}](&a) == nil || arena.Make[int](&a, 0, 0) == nil || len(arena.Make[[0]int](&a, 5, 9)) != 5 {
			t.Error("an empty value is nil, or has the wrong length")
		}
		huge := arena.New[[3 << 20]byte](&a)
		if huge[0] != 0 || huge[len(huge)-1] != 0 {
			t.Error("a huge value is not zero")
		}
		huge[0], huge[len(huge)-1] = 1, 1
		a.Reset()
	}
	(*arena.Arena)(nil).Reset()
}

func TestSlicesBehaveAsTheBuiltins(t *testing.T) {
	type names []string
	for _, a := range []*arena.Arena{nil, new(arena.Arena)} {
		if arena.Clone(a, names(nil)) != nil || arena.Clone(a, names{}) == nil || arena.Append(a, names(nil)) != nil {
			t.Error("nil and empty are confused")
		}

		s, neighbour := arena.Make[int](a, 1, 2), arena.Make[int](a, 1, 1)
		within, beyond := arena.Append(a, s, 1), append(s, 1, 2)
		if &within[0] != &s[0] || &beyond[0] == &s[0] || neighbour[0] != 0 {
			t.Error("append does not stop at the capacity")
		}

		last := arena.Clone(a, []int{1, 2})
		last = last[:2:2]
		grown := arena.Append(a, last, last...)
		if grown[0] = 9; !slices.Equal(grown, []int{9, 2, 1, 2}) || last[0] != 1 {
			t.Errorf("got %v from %v, want a copy", grown, last)
		}
	}
}

func TestAppendGrowsGeometrically(t *testing.T) {
	var a arena.Arena
	var s []byte
	moves := 0
	for range 4 << 10 {
		before := cap(s)
		if s = arena.Append(&a, s, make([]byte, 1<<10)...); cap(s) != before {
			moves++
		}
	}
	if moves > 20 {
		t.Errorf("changed storage %d times", moves)
	}
}

func TestKeptStringPinsLittle(t *testing.T) {
	var a arena.Arena
	var refs []weak.Pointer[byte]
	var kept string
	for i := range 1000 {
		s := a.String(bytes.Repeat([]byte{byte(i)}, 100))
		if refs = append(refs, weak.Make(unsafe.StringData(s))); i == 500 {
			kept = s
		}
		a.Reset()
	}
	runtime.GC()
	alive := len(slices.DeleteFunc(refs, func(ref weak.Pointer[byte]) bool { return ref.Value() == nil }))
	if 100*alive > 4<<10 || kept != string(bytes.Repeat([]byte{500 % 256}, 100)) {
		t.Errorf("%d strings are alive, and the one that was kept is %q", alive, kept)
	}
}

func TestValuesOutliveAnArenaThatIsNeverPut(t *testing.T) {
	var pool arena.Pool
	root := tree(pool.Get(), 12)
	root.right.right.payload = &[4]int{3: 42}
	for range 3 {
		runtime.GC()
		a := pool.Get()
		tree(a, 12).payload = &[4]int{}
		pool.Put(a)
	}
	if got := root.right.right.payload[3]; got != 42 {
		t.Errorf("got %d, want 42", got)
	}
}
