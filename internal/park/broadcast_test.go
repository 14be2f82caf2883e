package park

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// Each round needs every waiter of the last, so the bubble reports a lost signal
// as a deadlock.
func TestBroadcastLosesNoSignal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Broadcast
		var round atomic.Int32
		for next := int32(1); next <= 2000; next++ {
			var wg sync.WaitGroup
			for range 3 {
				wg.Go(func() {
					if b.Wait(func() bool { return round.Load() == next }); round.Load() != next {
						t.Error("Wait returned early")
					}
				})
			}
			b.Signal() // too soon
			if round.Store(next); b.Watched() {
				b.Signal()
			}
			wg.Wait()
		}
	})
}
