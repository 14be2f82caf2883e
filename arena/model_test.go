package arena_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/repool/repool/arena"
)

// mirrored makes a slice in one of the arena's ways, and its model on the heap. The
// model holds numbers, so only the arena keeps alive what its elements point to.
func mirrored[E comparable](encode func(int) E, decode func(E) int) func(*testing.T, *arena.Arena, *rand.Rand) func() bool {
	return func(t *testing.T, a *arena.Arena, rng *rand.Rand) func() bool {
		var zero E
		n := rng.IntN(1 + (1<<rng.IntN(18))/int(unsafe.Sizeof(zero)))
		var s []E
		switch rng.IntN(4) {
		case 0:
			s = unsafe.Slice(arena.New[E](a), 1)
		case 1:
			s = arena.Make[E](a, rng.IntN(n+1), n)
		case 2:
			s = arena.Clone(a, make([]E, n))
		default:
			for len(s) < n {
				s = arena.Append(a, s, make([]E, 1+rng.IntN(n))...)
			}
		}
		s = s[:cap(s)]
		if uintptr(unsafe.Pointer(unsafe.SliceData(s)))%unsafe.Alignof(zero) != 0 || slices.ContainsFunc(s, func(e E) bool { return e != zero }) {
			t.Errorf("%d new values of type %T are not aligned and zero", len(s), zero)
		}
		model := map[int]int{}
		for _, i := range []int{0, len(s) / 2, len(s) - 1, rng.IntN(len(s) + 1)} {
			if 0 <= i && i < len(s) {
				model[i] = 1 + rng.IntN(255)
				s[i] = encode(model[i])
			}
		}
		return func() bool {
			for i, e := range s {
				if want := e != zero; want && decode(e) != model[i] {
					return false
				}
			}
			for i := range model {
				if s[i] == zero {
					return false
				}
			}
			return true
		}
	}
}

type odd [3]byte

type wide struct {
	_    [2500]int64
	last *int
}

var kinds = []func(*testing.T, *arena.Arena, *rand.Rand) func() bool{
	mirrored(func(n int) odd { return odd{byte(n), 1, 1} }, func(e odd) int { return int(e[0]) }),
	mirrored(func(n int) int64 { return int64(n) }, func(e int64) int { return int(e) }),
	mirrored(func(n int) string { return strings.Repeat("x", n) }, func(e string) int { return strings.Count(e, "x") }),
	mirrored(func(n int) node { return node{junk: 0xdeaddead, payload: &[4]int{3: n}} }, func(e node) int { return e.payload[3] }),
	mirrored(func(n int) wide { return wide{last: &n} }, func(e wide) int { return *e.last }),
	func(_ *testing.T, a *arena.Arena, rng *rand.Rand) func() bool {
		want := strings.Repeat(string(rune('a'+rng.IntN(26))), rng.IntN(1<<rng.IntN(11)))
		got := a.String([]byte(want))
		return func() bool { return got == want }
	},
}

// use makes a random mix of values, and checks that none has disturbed another.
func use(t *testing.T, a *arena.Arena, rng *rand.Rand, types []maker) {
	var checks []func() bool
	for range 1 << rng.IntN(6) {
		checks = append(checks, kinds[rng.IntN(len(kinds))](t, a, rng), types[rng.IntN(1+rng.IntN(len(types)))](t, a))
	}
	for i, intact := range checks {
		if !intact() {
			t.Errorf("value %d of %d has changed", i, len(checks))
			return
		}
	}
}

func TestAgainstModel(t *testing.T) {
	collectMeanwhile(t)
	types := manyTypes()
	for seed := range uint64(2) {
		rng := rand.New(rand.NewPCG(seed, 1))
		pools := [2]arena.Pool{{}, {MaxBytes: 200 << 10}}
		a := new(arena.Arena)
		for step := 0; step < 140 && !t.Failed(); step++ {
			if use(t, a, rng, types); rng.IntN(4) > 0 {
				a.Reset()
			} else {
				pools[rng.IntN(2)].Put(a)
				a = pools[rng.IntN(2)].Get()
			}
		}
		use(t, nil, rng, types)
	}
}

func TestStress(t *testing.T) {
	collectMeanwhile(t)
	pool := arena.Pool{IdleTimeout: 2 * time.Millisecond}
	types, handOff := manyTypes(), make(chan *arena.Arena, 8)
	const users, uses = 4, 30
	var wg sync.WaitGroup
	for user := range uint64(users) {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(user, 2))
			for range uses {
				a := pool.Get()
				use(t, a, rng, types)
				handOff <- a
				if pool.Put(<-handOff); rng.IntN(20) == 0 {
					pool.Clear()
				}
			}
		})
	}
	wg.Wait()
	if s := pool.Stats(); s.Gets != users*uses || s.Puts != s.Gets || s.Puts-s.Drops != s.Hits+s.Expired+uint64(s.Idle) {
		t.Errorf("the statistics do not add up: %+v", s)
	}
}
