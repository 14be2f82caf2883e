package park

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

type tokens struct{ atomic.Int32 }

func (k *tokens) take() bool {
	for n := k.Load(); n > 0; n = k.Load() {
		if k.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

func TestWaitQueueServesInOrderAndLetsWaitersLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l WaitQueue
		var free tokens
		var served []int
		cancels := []chan struct{}{make(chan struct{}), nil, make(chan struct{}), nil, nil}
		for i, cancel := range cancels {
			go func() {
				ok := l.Wait(cancel, func() bool {
					if !free.take() {
						return false
					}
					served = append(served, i)
					return true
				})
				if ok != (cancel == nil) {
					t.Errorf("Wait %d = %v", i, ok)
				}
			}()
			synctest.Wait()
		}
		close(cancels[2]) // in the middle
		close(cancels[0]) // the first
		synctest.Wait()
		if !l.Watched() {
			t.Error("nobody took over from the first in line")
		}
		free.Add(3)
		l.Signal()
		synctest.Wait()
		if !slices.Equal(served, []int{1, 3, 4}) || l.Watched() {
			t.Errorf("served %v, want 1, 3 and 4; watched: %v", served, l.Watched())
		}
	})
}

func TestSignalJustAfterAFailedTry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l WaitQueue
		tries := 0
		l.Wait(nil, func() bool {
			defer l.Signal()
			tries++
			return tries == 2
		})
		if tries != 2 {
			t.Errorf("%d tries, want 2", tries)
		}
	})
}

func TestFirstInLineTriesOnceMoreWhenCancelled(t *testing.T) {
	var l WaitQueue
	cancel := make(chan struct{})
	close(cancel)
	tries := 0
	if !l.Wait(cancel, func() bool { tries++; return tries == 2 }) {
		t.Errorf("Wait gave up after %d tries", tries)
	}
}

func TestWaitQueueLosesNoSignal(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	synctest.Test(t, func(t *testing.T) {
		var l WaitQueue
		var free tokens
		free.Store(1)
		held := 0 // guarded by the token
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() {
				for range 20_000 {
					l.Wait(nil, free.take)
					held++
					free.Add(1)
					l.Signal()
				}
			})
		}
		wg.Wait()
		if held != 60_000 {
			t.Errorf("the token was held %d times, want 60,000", held)
		}
	})
}
