package engine

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/repool/repool/internal/check"
)

const small, large = 1 << 10, 1 << 20

func TestLargeValuesStayOnlyWhileManyUsesAreLarge(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, c := range []struct {
		largeOneIn int
		stay       bool
	}{{1, true}, {3, true}, {200, false}} {
		rng := rand.New(rand.NewPCG(1, uint64(c.largeOneIn)))
		s := newStore(1, Config{OneBin: true, SmallSize: 16 << 10})
		b, size := &s.bins[0], large
		const uses = 20_000
		usesOfLarge, drops := 0, 0
		for i := range uses {
			if i%1000 == 999 {
				s.Sweep()
			}
			use := UseSmall
			if rng.IntN(c.largeOneIn) == 0 {
				size, use = large, UseFull
			}
			if size == large {
				usesOfLarge++
				if s.Outsized(b, size, use) {
					size, drops = small, drops+1
					continue
				}
			}
			s.Count(b, TooLarge) // any Put is evidence
		}
		if stayed := usesOfLarge > uses/2 && drops < uses/50; stayed != c.stay {
			t.Errorf("one use in %d is large: %d of %d had a large value, and %d were dropped", c.largeOneIn, usesOfLarge, uses, drops)
		}
	}
}

func TestValuesThatMayHideStorageAreReplaced(t *testing.T) {
	if check.Enabled {
		t.Skip("checked mode holds values back")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, hidden := range []bool{false, true} {
		s := newStore(1, Config{OneBin: true, UniformSize: small, SmallSize: 16 << 10, StackBytes: 256 << 10})
		b, made := &s.bins[0], 0
		const sweeps, usesEach = 4 * lifespan, 1000
		for range sweeps {
			for range usesEach {
				it, ok := s.Get(b)
				if !ok {
					it, made = Item[*value]{Value: new(value), Size: small}, made+1
				}
				s.PutEstimated(b, it, Estimate{Size: small, Hidden: hidden})
			}
			s.Sweep()
		}
		if replaced := made > 1; replaced != hidden || made > sweeps*usesEach/getsPerReplacement {
			t.Errorf("hidden storage %v: %d values were made", hidden, made)
		}
	}
}
