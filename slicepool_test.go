package repool_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/repool/repool"
)

func TestSliceShape(t *testing.T) {
	var pool repool.SlicePool[uint16]
	rng := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		n := 1 + rng.IntN(1<<rng.IntN(12))
		s := pool.Get(n)
		if len(s) != n || cap(s) > 2*n || slices.Max(s[:cap(s)]) != 0 {
			t.Fatalf("Get(%d) has length %d, capacity %d and maximum %d", n, len(s), cap(s), slices.Max(s[:cap(s)]))
		}
		for i := range s[:cap(s)] {
			s[:cap(s)][i] = 0xffff
		}
		from := rng.IntN(n) * rng.IntN(2)
		pool.Put(s[from:from])
	}
	if s := pool.Stats(); s.Hits < s.Gets/2 {
		t.Errorf("too few hits: %+v", s)
	}
}

func TestSliceLengthsLikeMake(t *testing.T) {
	var pool repool.SlicePool[int64]
	if pool.Get(0) != nil {
		t.Error("Get(0) is not nil")
	}
	for _, n := range []int{-1, math.MinInt, math.MaxInt, math.MaxInt - 1} {
		wantPanic(t, func() { pool.Get(n) }, "len out of range") //repool:ignore on purpose
		wantPanic(t, func() { pool.Grow(make([]int64, 2), n) }, "len out of range")
	}

	var empty repool.SlicePool[struct{}]
	s := empty.Append(empty.Get(math.MaxInt-1), struct{}{})
	if empty.Put(s); len(s) != math.MaxInt {
		t.Errorf("length %d, want MaxInt", len(s))
	}
	pool.Put([]int64{})
	wantStats(t, pool.Stats(), repool.Stats{Puts: 1, Drops: 1})
}

func TestDirtySlices(t *testing.T) {
	reusesAtOnce(t)
	numbers, names := repool.SlicePool[int]{Dirty: true}, repool.SlicePool[string]{Dirty: true}
	for range 3 {
		numbers.Put([]int{1, 2}[:0])
		names.Put([]string{"a", "b"}[:0])
		if n, s := numbers.Get(2), names.Get(2); n[1] != 2 || s[1] != "" {
			t.Errorf("got %v and %q; want the numbers kept and the strings cleared", n, s)
		}
	}
}

func TestSliceClasses(t *testing.T) {
	reusesAtOnce(t)
	for _, tc := range []struct{ put, get, wantCap int }{
		{1000, 896, 1000},  // Put rounds down,
		{1000, 1000, 1024}, // and Get up
		{1536, 1024, 1536}, // a miss borrows,
		{2049, 1024, 1024}, // but not past twice the size
	} {
		var pool repool.SlicePool[byte]
		pool.Put(make([]byte, tc.put))
		if got := cap(pool.Get(tc.get)); got != tc.wantCap {
			t.Errorf("after a Put of %d, Get(%d) has capacity %d, want %d", tc.put, tc.get, got, tc.wantCap)
		}
	}
}

func TestSliceMaxSize(t *testing.T) {
	reusesAtOnce(t)
	for _, maxSize := range []int{4, 4000, 4003, 4096} {
		pool := repool.SlicePool[int32]{MaxSize: maxSize}
		for range 3 {
			s := pool.Get(maxSize / 4)
			if 4*cap(s) > maxSize {
				t.Errorf("capacity %d is past MaxSize %d", cap(s), maxSize)
			}
			pool.Put(s)
		}
		pool.Put(pool.Get(maxSize/4 + 1))
		wantStats(t, pool.Stats(), repool.Stats{
			Gets: 4, Hits: 2, Puts: 4, Drops: 1, DropsBySize: 1, Idle: 1, IdleBytes: int64(maxSize / 4 * 4),
		})
	}
}

func TestGrowAndAppendMatchTheBuiltins(t *testing.T) {
	pool := repool.SlicePool[int]{MaxSize: 8000}
	rng := rand.New(rand.NewPCG(2, 2))
	var got, want []int
	for i := range 5000 {
		switch rng.IntN(8) {
		case 0:
			n := rng.IntN(300)
			if got = pool.Grow(got, n); cap(got)-len(got) < n {
				t.Fatalf("Grow(%d) left room for %d", n, cap(got)-len(got))
			}
		case 1: // overlapping
			from := rng.IntN(len(got) + 1)
			got, want = pool.Append(got, got[from:]...), append(want, want[from:]...)
		default:
			got, want = pool.Append(got, i, -i), append(want, i, -i)
		}
		if !slices.Equal(got, want) || cap(got) > len(got) && slices.Max(got[len(got):cap(got)]) != 0 {
			t.Fatalf("step %d: got %v, want %v and zeroes", i, got[:cap(got)], want)
		}
		if len(got) > 1500 {
			pool.Put(got)
			got, want = nil, nil
		}
	}
	pool.Put(got)
	if s := pool.Stats(); s.Gets != s.Puts || s.Hits == 0 {
		t.Errorf("outgrown storage did not all come back and get reused: %+v", s)
	}

	if s := pool.Grow([]int{1, 2}[:1], 5); s[:2][1] != 2 {
		t.Error("Grow lost what lay beyond the length, which slices.Grow keeps")
	}
}

func TestAppendGrowsGeometrically(t *testing.T) {
	pool := repool.SlicePool[byte]{MaxSize: 1000}
	var s []byte
	for range 3 << 10 {
		s = pool.Append(s, make([]byte, 1<<10)...)
	}
	if gets := pool.Stats().Gets; gets > 20 {
		t.Errorf("changed storage %d times", gets)
	}
}
