package race

import (
	"sync"
	"sync/atomic"
	"testing"
)

// Under -race, this also shows that locks inside Apart work as usual. The root
// package's tests show that they order nobody outside.
func TestApartRunsEachCallToItsEnd(t *testing.T) {
	var mu sync.Mutex
	calls := 0
	var wg sync.WaitGroup
	for range 10 {
		wg.Go(func() {
			Apart(func() {
				mu.Lock()
				defer mu.Unlock()
				calls++
			})
		})
	}
	wg.Wait()
	mu.Lock()
	defer mu.Unlock()
	if calls != 10 {
		t.Errorf("%d calls had finished, want 10", calls)
	}
}

func TestUnorderedHasReturnedWithItsCall(t *testing.T) {
	var calls atomic.Int32
	Unordered(func() { calls.Add(1) })
	if calls.Load() != 1 {
		t.Errorf("%d calls had finished, want 1", calls.Load())
	}
}
