package iopool_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/poolstats"
)

var errBroken = errors.New("broken")

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// sample returns n bytes of text, noise and runs.
func sample(rng *rand.Rand, n int) []byte {
	b := make([]byte, 0, n+64)
	for len(b) < n {
		switch rng.IntN(8) {
		case 0:
			for range rng.IntN(40) {
				b = append(b, byte(rng.Uint32()))
			}
		case 1:
			b = append(b, bytes.Repeat([]byte{byte(rng.Uint32())}, rng.IntN(40))...)
		default:
			b = fmt.Appendf(b, `{"id":%d,"tag":"t%d"},`, rng.IntN(1e5), rng.IntN(9))
		}
	}
	return b[:n]
}

// anySize returns a size below 1<<bits, small ones as often as large.
func anySize(rng *rand.Rand, bits int) int { return rng.IntN(1 << rng.IntN(bits+1)) }

// These hide every method but one.
type (
	onlyReader struct{ io.Reader }
	onlyWriter struct{ io.Writer }
	readFunc   func([]byte) (int, error)
	writeFunc  func([]byte) (int, error)
)

func (f readFunc) Read(p []byte) (int, error)   { return f(p) }
func (f writeFunc) Write(p []byte) (int, error) { return f(p) }

// A cramped writer takes room bytes, and then fails with err, which may be nil.
type cramped struct {
	got  []byte
	room int
	err  error
}

func (c *cramped) Write(p []byte) (int, error) {
	n := min(len(p), c.room-len(c.got))
	if c.got = append(c.got, p[:n]...); n < len(p) {
		return n, c.err
	}
	return n, nil
}

// A spoiled stream gives its data, and then fails with itself as the error. So
// whatever keeps the error keeps the stream.
type spoiled struct{ data []byte }

func (s *spoiled) Error() string             { return "spoiled" }
func (s *spoiled) Write([]byte) (int, error) { return 0, s }

func (s *spoiled) Read(p []byte) (int, error) {
	if len(s.data) == 0 {
		return 0, s
	}
	n := copy(p, s.data)
	s.data = s.data[n:]
	return n, nil
}

// stats sums the pools whose names begin with prefix.
func stats(prefix string) (sum poolstats.MemoryStats) {
	for _, p := range poolstats.Read().Memory {
		if strings.HasPrefix(p.Name, prefix) {
			sum.Gets += p.Stats.Gets
			sum.Puts += p.Stats.Puts
			sum.Idle += p.Stats.Idle
			sum.IdleBytes += p.Stats.IdleBytes
		}
	}
	return sum
}

// watch returns a function that checks how many values have been taken since,
// and not given back. When the test ends, that must be none.
func watch(t *testing.T) (wantLent func(int)) {
	lent := func() int { s := stats("iopool."); return int(s.Gets - s.Puts) }
	before := lent()
	wantLent = func(want int) {
		t.Helper()
		if got := lent() - before; got != want {
			t.Errorf("%d pooled values are lent, want %d", got, want)
		}
	}
	t.Cleanup(func() { wantLent(0) })
	return wantLent
}

// wantFreed checks that nothing keeps the result of use alive.
func wantFreed[T any](t *testing.T, what string, use func() *T) {
	t.Helper()
	p := weak.Make(use())
	for range 3 {
		if runtime.GC(); p.Value() == nil {
			return
		}
	}
	t.Errorf("%s is kept alive", what)
}

// countsAllocs says that pools add no allocations of their own in this build.
const countsAllocs = !check.Enabled && !race.Enabled

// wantAllocs checks the allocations of a warm call of f.
func wantAllocs(t *testing.T, mostAllocs, mostBytes uint64, f func()) {
	t.Helper()
	f()
	if !countsAllocs {
		return
	}
	if allocs, size := allocated(f); allocs > mostAllocs || size > mostBytes {
		t.Errorf("a call makes %d allocations of %d bytes in all, want at most %d and %d", allocs, size, mostAllocs, mostBytes)
	}
}

// allocated returns the least of several calls, since other goroutines allocate
// too and a pool may miss on a processor that it has not seen.
func allocated(f func()) (allocs, size uint64) {
	allocs, size = 1<<63, 1<<63
	for range 12 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f()
		runtime.ReadMemStats(&after)
		allocs, size = min(allocs, after.Mallocs-before.Mallocs), min(size, after.TotalAlloc-before.TotalAlloc)
	}
	return allocs, size
}

func wantErr(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: error %v, want %v", what, got, want)
	}
}

func wantBytes(t *testing.T, what string, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("%s: got %d bytes %.40q, want %d bytes %.40q", what, len(got), got, len(want), want)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func second[T any](_ T, err error) error { return err }

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}
