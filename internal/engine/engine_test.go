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

func newStore(bins int, c Config) *Store[*value] {
	s := new(Store[*value])
	c.IdleTimeout = time.Hour // the test sweeps by hand
	s.Init(make([]Bin[*value], bins), c)
	return s
}

// put and get take the fast path when they can, as a pool does.
func put(s *Store[*value], v *value) {
	it := Item[*value]{Value: v, Size: v.size}
	if check.Enabled {
		it.Ticket = check.Release(check.Value{}, "Put", func() {})
	}
	if b := &s.bins[v.bin]; Inline {
		if p := proc.Pin(); b.Has(p) {
			switch l := b.At(p); {
			case l.CanFill(v.size):
				l.SetSize(v.size)
				l.Fill(unsafe.Pointer(v))
				proc.Unpin()
				return
			case s.uniformSize > 0 && l.Hand() != nil && l.HasCell():
				l.PushUniform(l.Hand(), v)
				proc.Unpin()
				return
			}
		}
		proc.Unpin()
	}
	s.Put(v.bin, it)
}

// TestAgainstModel checks every step against a set of idle values. On one P, a
// store misses only when it is empty, and drops only when it is full.
func TestAgainstModel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for seed := range uint64(24) {
		rng := rand.New(rand.NewPCG(seed, 0))
		c := Config{HandBytes: 1000, UniformSize: 40 * int(seed%2), MaxBytes: []int64{0, 500, 20_000}[seed%3]}
		bins := 1 + int(seed/6%2)*2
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
					// Hands of other bins may hold a quarter of the budget in reserve.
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
				if it, ok := s.Get(bin, bin); ok {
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

		if s.Clear(); s.Sweep() || s.budget.free.Load() != c.MaxBytes || s.budget.loose.Load() != c.MaxBytes/4 {
			t.Errorf("seed %d: an empty store wants sweeps, or lost some of its budget", seed)
		}
	}
}

// asP runs f as if the caller were on P p of a store that is otherwise at rest.
func asP(s *Store[*value], p int, f func()) {
	s.grow(&s.bins[0], p)
	locals := s.bins[0].all()
	swap := func() { locals[0], locals[p] = locals[p], locals[0]; locals[0].index, locals[p].index = 0, p }
	swap()
	defer swap()
	f()
}

func needHands(t *testing.T) {
	if !Inline {
		t.Skip("this build has no inline fast path")
	}
	old := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

func drain(s *Store[*value]) (n int) {
	for _, ok := s.Get(0, 0); ok; _, ok = s.Get(0, 0) {
		n++
	}
	return n
}

func TestAnotherPKeepsLittle(t *testing.T) {
	needHands(t)
	for _, tc := range []struct{ size, puts, mostKept int }{
		{1, 1000, handLen + 1},
		{400, 1000, 3},
		{maxSlotSize + 1, 10, 0},
		{1, 2 * busyExchanges * handLen, busyFactor*handLen + 1},
	} {
		s := newStore(1, Config{HandBytes: 1000, Slots: true})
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
	needHands(t)
	s := newStore(1, Config{HandBytes: 1000, Slots: true})
	for range 4 {
		put(s, &value{size: 1})
	}
	l := s.bins[0].At(0)
	hand, inSlot := l.Hand(), l.Peek()
	if hand == nil || inSlot == nil {
		t.Fatal("the hand and the slot are not both in use")
	}
	s.Clear()
	l.Take()
	l.Pop(hand)
	want := registry.MemoryStats{Gets: 2, Hits: 2, Puts: 4, Expired: 2}
	if got := s.Stats(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSlotExpires(t *testing.T) {
	needHands(t)
	s := newStore(1, Config{HandBytes: 1000, Slots: true})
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
	needHands(t)
	s := newStore(2, Config{HandBytes: 1000})
	put(s, &value{bin: 1})
	for borrowed := range 1000 {
		it, ok := s.Get(0, 1)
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
	needHands(t)
	for _, size := range []int{64, 1 << 10, 8 << 10} {
		s := newStore(1, Config{HandBytes: 128 << 10, MaxBytes: 512 << 10})
		for range 40 { // until the P is busy
			drain(s)
			for range (512 << 10) / size {
				put(s, &value{size: size})
			}
		}
		cells := 0
		for b := s.bins[0].At(0).shelf; b != nil; b = b.next {
			cells += len(b.cells)
		}
		if idle := s.Stats().Idle; cells > 8*idle {
			t.Errorf("%d values of %d bytes take %d cells", idle, size, cells)
		}
	}
}

func TestEveryBinGetsAHandUnderABudget(t *testing.T) {
	needHands(t)
	s := newStore(40, Config{HandBytes: 128 << 10, MaxBytes: 1 << 20})
	for range 2 {
		for bin := range s.bins {
			put(s, &value{bin: bin, size: 1 << 10})
		}
	}
	for bin := range s.bins {
		if s.bins[bin].At(0).Hand() == nil {
			t.Errorf("bin %d has no hand", bin)
		}
	}
}

func TestLocalsShareNoCacheLine(t *testing.T) {
	var l Local[*value]
	if bits.UintSize == 64 && (unsafe.Sizeof(l)%cacheLine != 0 || unsafe.Offsetof(l.stocked) != cacheLine) {
		t.Errorf("a Local has %d bytes, and its shared part begins at %d", unsafe.Sizeof(l), unsafe.Offsetof(l.stocked))
	}
}
