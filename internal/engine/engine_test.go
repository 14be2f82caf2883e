package engine

import (
	"math/bits"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/proc"
	"github.com/repool/repool/internal/registry"
)

type value struct{ bin, size, sweeps int }

type testStore struct {
	Store[*value]
	bins []Bin[*value]
}

func newStore(bins int, c Config) *testStore {
	s := &testStore{bins: make([]Bin[*value], bins)}
	c.IdleTimeout = time.Hour // the test sweeps by hand
	s.Init(c)
	return s
}

// ask makes a bin await n Puts.
func (s *testStore) ask(bin, n int) {
	s.grow(&s.bins[bin], 0)
	s.bins[bin].state.demand.lent.Add(int64(n))
}

// put takes the fast path when it can, as a pool does.
func put(s *testStore, v *value) {
	it := Item[*value]{Value: v, Size: v.size}
	if check.Enabled {
		it.Ticket = check.Release(check.Value{}, "Put", func() {})
	}
	b := &s.bins[v.bin]
	if Inline && s.uniformSize > 0 {
		if i := proc.Pin(); b.Has(i) {
			if p := b.At(i); p.Cells() != nil && p.HasCell() {
				p.PushUniform(p.Cells(), v)
				proc.Unpin()
				return
			}
		}
		proc.Unpin()
	}
	s.Put(b, it)
}

// TestAgainstModel checks every step against a set of idle values. On one P, a
// store misses only when it is empty, and drops only when it is full.
func TestAgainstModel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for seed := range uint64(24) {
		rng := rand.New(rand.NewPCG(seed, 0))
		c := Config{StackBytes: 1000, UniformSize: 40 * int(seed%2), MaxBytes: []int64{0, 500, 20_000}[seed%3]}
		bins := 1 + int(seed/6%2)*2
		c.OneBin = bins == 1
		s := newStore(bins, c)
		idle := make(map[*value]bool)
		var want registry.MemoryStats
		remove := func(v *value) {
			delete(idle, v)
			want.Idle--
			want.IdleBytes -= int64(v.size)
		}

		putShare := 50
		for step := range 3000 {
			switch n := rng.IntN(1000); {
			case n < 10:
				putShare = rng.IntN(100)
			case n < 20 && !check.Enabled: // there a value ages afresh after it was held back
				s.Sweep()
				for v := range idle {
					if v.sweeps++; v.sweeps > lifespan {
						remove(v)
						want.Expired++
					}
				}
			case n < 21:
				s.Clear()
				for v := range idle {
					remove(v)
					want.Expired++
				}
			case rng.IntN(100) < putShare:
				v := &value{bin: rng.IntN(bins), size: c.UniformSize}
				if v.size == 0 {
					v.size = rng.IntN(1 << rng.IntN(12))
				}
				put(s, v)
				want.Puts++
				if s.Stats().Drops > want.Drops {
					// Private stacks of other bins may hold a quarter of the budget in reserve.
					if room := c.MaxBytes - want.IdleBytes - int64(v.size); c.MaxBytes == 0 || room >= int64(min(bins-1, 1))*c.MaxBytes/4 {
						t.Fatalf("seed %d, step %d: dropped a value with %d bytes to spare", seed, step, room)
					}
					want.Drops++
					want.DropsByBudget++
					break
				}
				idle[v] = true
				want.Idle++
				want.IdleBytes += int64(v.size)
			default:
				bin := rng.IntN(bins)
				want.Gets++
				if it, ok := s.Get(&s.bins[bin]); ok {
					if !idle[it.Value] || it.Value.bin != bin || it.Size != it.Value.size {
						t.Fatalf("seed %d, step %d: bin %d gave %+v of size %d", seed, step, bin, it.Value, it.Size)
					}
					remove(it.Value)
					want.Hits++
					break
				}
				for v := range idle {
					if v.bin == bin && !check.Enabled {
						t.Fatalf("seed %d, step %d: missed %+v", seed, step, v)
					}
				}
			}
			if got := s.Stats(); got != want || c.MaxBytes > 0 && want.IdleBytes > c.MaxBytes {
				t.Fatalf("seed %d, step %d:\n got %+v\nwant %+v", seed, step, got, want)
			}
		}

		if s.Clear(); s.Sweep() || c.MaxBytes > 0 && (s.budget.free.Load() != c.MaxBytes || s.budget.loose.Load() != c.MaxBytes/4) {
			t.Errorf("seed %d: an empty store wants sweeps, or lost some of its budget", seed)
		}
	}
}

// asP runs f as if the caller were on P i of a store that is otherwise at rest.
func asP(s *testStore, i int, f func()) {
	b := &s.bins[0]
	s.grow(b, i)
	all := b.all()
	b.set(all[i : i+1])
	defer b.set(all)
	f()
}

func needFastPath(t *testing.T) {
	if !Inline {
		t.Skip("this build has no inline fast path")
	}
	old := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

func drain(s *testStore) (n int) {
	for _, ok := s.Get(&s.bins[0]); ok; _, ok = s.Get(&s.bins[0]) {
		n++
	}
	return n
}

func TestAnotherPKeepsLittle(t *testing.T) {
	needFastPath(t)
	for _, tc := range []struct{ size, puts, mostKept int }{
		{1, 1000, stackLen + 1},
		{400, 1000, 3},
		{maxSlotSize + 1, 10, 0},
		{1, 2 * busyExchanges * stackLen, maxStackLen + 1},
	} {
		s := newStore(1, Config{StackBytes: 1000, Slots: true})
		s.ask(0, tc.puts)
		asP(s, 1, func() {
			for range tc.puts {
				put(s, &value{size: tc.size})
			}
		})
		if kept := tc.puts - drain(s); kept > tc.mostKept {
			t.Errorf("%+v: the other P kept %d", tc, kept)
		}
		if s.Reclaim(); s.Stats().Idle != drain(s) {
			t.Errorf("%+v: after Reclaim the retired P still keeps values", tc)
		}
		if st := s.Stats(); st.Hits != uint64(tc.puts) || st.Puts != st.Hits || st.Expired != 0 {
			t.Errorf("%+v: %+v", tc, st)
		}
	}
}

// A pinned goroutine can be stopped by the operating system for any time.
func TestClearDuringFastPath(t *testing.T) {
	needFastPath(t)
	s := newStore(1, Config{StackBytes: 1000, Slots: true})
	s.ask(0, 4)
	for range 4 {
		put(s, &value{size: 1})
	}
	l := s.bins[0].At(0)
	cells, inSlot := l.Cells(), l.Peek()
	if cells == nil || inSlot == nil {
		t.Fatal("the private stack and the slot are not both in use")
	}
	s.Clear()
	l.Take()
	l.Pop(cells)
	want := registry.MemoryStats{Gets: 2, Hits: 2, Puts: 4, Expired: 2}
	if got := s.Stats(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSlotExpires(t *testing.T) {
	needFastPath(t)
	s := newStore(1, Config{StackBytes: 1000, Slots: true})
	s.ask(0, 3)
	for range 3 {
		put(s, &value{size: 1})
	}
	for sweep := range lifespan + 1 {
		if idle := s.Stats().Idle; idle != 3 || s.Sweep() != (sweep < lifespan) {
			t.Fatalf("sweep %d found %d values", sweep, idle)
		}
	}
	if got, want := s.Stats(), (registry.MemoryStats{Puts: 3, Expired: 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSteadyDemandStopsBorrowing(t *testing.T) {
	needFastPath(t)
	s := newStore(2, Config{StackBytes: 1000})
	put(s, &value{bin: 1})
	for borrowed := range 1000 {
		it, ok := s.Get(&s.bins[0], s.bins[1:]...)
		if !ok {
			if borrowed == 0 {
				t.Error("never borrowed")
			}
			return
		}
		put(s, it.Value)
	}
	t.Error("never stopped borrowing")
}

func TestBatchesCostLittleBesideASmallBudget(t *testing.T) {
	needFastPath(t)
	for _, size := range []int{64, 1 << 10, 8 << 10} {
		s := newStore(1, Config{StackBytes: 128 << 10, MaxBytes: 512 << 10})
		for range 40 { // until the P is busy
			drain(s)
			for range (512 << 10) / size {
				put(s, &value{size: size})
			}
		}
		cells := 0
		for b := s.bins[0].At(0).shared; b != nil; b = b.next {
			cells += len(b.cells)
		}
		if idle := s.Stats().Idle; cells > 8*idle {
			t.Errorf("%d values of %d bytes take %d cells", idle, size, cells)
		}
	}
}

func TestEveryBinGetsAStackUnderABudget(t *testing.T) {
	needFastPath(t)
	s := newStore(40, Config{StackBytes: 128 << 10, MaxBytes: 1 << 20})
	for range 2 {
		for bin := range s.bins {
			s.ask(bin, 1)
			put(s, &value{bin: bin, size: 1 << 10})
		}
	}
	for bin := range s.bins {
		if s.bins[bin].At(0).Cells() == nil {
			t.Errorf("bin %d has no private stack", bin)
		}
	}
}

func TestFastPathsShareNoCacheLine(t *testing.T) {
	var p PerP[*value]
	if fast := unsafe.Offsetof(p.sizes); bits.UintSize == 64 && (unsafe.Sizeof(p) != 2*cacheLine || fast > 56) {
		t.Errorf("a PerP has %d bytes, of which the fast path uses %d", unsafe.Sizeof(p), fast)
	}
}

func TestValuesSurviveMorePs(t *testing.T) {
	needFastPath(t)
	s := newStore(1, Config{StackBytes: 1000, Slots: true})
	s.ask(0, 100)
	for range 100 {
		put(s, &value{size: 1})
	}
	stale := s.bins[0].At(0)
	s.grow(&s.bins[0], 3)
	s.grow(&s.bins[0], 20)
	stale.Take() // by a pool whose copy of the view lags
	if got, want := s.Stats(), (registry.MemoryStats{Gets: 1, Hits: 1, Puts: 100, Idle: 99, IdleBytes: 99}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if n := drain(s); n != 99 || stale.CanFill(1) || stale.Cells() != nil {
		t.Errorf("got %d values back, want 99, and the old PerP closed", n)
	}
	if got, want := s.Stats(), (registry.MemoryStats{Gets: 101, Hits: 100, Puts: 100}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestYoungStoreLosesNothingWhenItGrows(t *testing.T) {
	needFastPath(t)
	for uses := range uint64(youngCalls) {
		s, v := newStore(1, Config{StackBytes: 1000, Slots: true, OneBin: true}), &value{size: 5}
		for use := range uses + 1 {
			if it, ok := s.Get(&s.bins[0]); ok != (use > 0) || ok && it.Value != v {
				t.Fatalf("use %d got %+v, %v", use, it, ok)
			}
			put(s, v)
		}
		if young := !s.bins[0].Has(0); young != (2*(uses+1) <= youngCalls) {
			t.Errorf("after %d uses, young is %v", uses+1, young)
		}
		if got, want := s.Stats(), (registry.MemoryStats{Gets: uses + 1, Hits: uses, Puts: uses + 1, Idle: 1, IdleBytes: 5}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestOldGetsAreAwaitedUntilTheyProveFalse(t *testing.T) {
	s := newStore(1, Config{StackBytes: 1000, Unchecked: true})
	for range 5 {
		s.Get(&s.bins[0])
	}
	for _, wantIdle := range []int{2, 0} { // the first two expire unused
		for range 2 * lifespan {
			s.Sweep()
		}
		for range 2 {
			put(s, &value{size: unaskedAllowance + 1})
		}
		if got := s.Stats().Idle; got != wantIdle {
			t.Errorf("%d of 2 values were kept, want %d", got, wantIdle)
		}
	}
}
