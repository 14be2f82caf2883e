package upkeep

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"testing/synctest"
	"time"
)

// A fakePool reports each call, and wants as many sweeps as it is given.
type fakePool struct {
	calls  chan string
	sweeps int // guarded by the keeper's lock
}

func newFake(sweeps int) *fakePool { return &fakePool{make(chan string, 1000), sweeps} }

func (p *fakePool) Rouse()   { p.calls <- "Rouse" }
func (p *fakePool) Clear()   { p.calls <- "Clear" }
func (p *fakePool) Reclaim() { p.calls <- "Reclaim" }
func (p *fakePool) Sweep() bool {
	p.calls <- "Sweep"
	p.sweeps--
	return p.sweeps > 0
}

func (p *fakePool) want(t *testing.T, calls ...string) {
	t.Helper()
	for _, want := range calls {
		collectUntil(t, func() bool { return len(p.calls) > 0 })
		if got := <-p.calls; got != want {
			t.Fatalf("got a call of %s, want %s", got, want)
		}
	}
}

func collectUntil(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting")
		}
	}
}

func (k *Keeper) inspect() (s state, timer *time.Timer, watched bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	collections.mu.Lock()
	defer collections.mu.Unlock()
	_, watched = collections.keepers[k]
	return k.state, k.timer, watched
}

func TestTimerRunsOnlyWhileWanted(t *testing.T) {
	p := newFake(2)
	k := New(p, time.Millisecond)
	k.Wake()
	p.want(t, "Rouse", "Sweep", "Sweep")
	if s, timer, watched := k.inspect(); s != asleep || timer != nil || watched {
		t.Errorf("state %v, timer %v, watched %v; want it asleep", s, timer, watched)
	}
	k.Wake()
	p.want(t, "Rouse", "Sweep")
}

func TestBubbleLeavesTheTimerToACollection(t *testing.T) {
	p := newFake(1)
	k := New(p, time.Millisecond)
	synctest.Test(t, func(*testing.T) { k.Wake() })
	p.want(t, "Rouse", "Sweep")
}

func TestCollectedPoolLeavesNoTimer(t *testing.T) {
	k := New(newFake(1), time.Hour)
	k.Wake()
	collectUntil(t, func() bool { s, _, _ := k.inspect(); return s == stopped })
	if _, timer, watched := k.inspect(); watched || timer != nil && timer.Stop() {
		t.Error("the keeper is still at work")
	}
}

func TestRetiredPsAndShortMemory(t *testing.T) {
	p := newFake(0)
	k := New(p, 0)
	k.Wake()
	k.Reached(runtime.GOMAXPROCS(0))
	p.want(t, "Rouse", "Reclaim")

	ballast := make([]byte, 32<<20)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(40 << 20))
	p.want(t, "Clear")
	runtime.KeepAlive(ballast)
}

// The runtime strands what AddCleanup has queued on a P that is retired before
// the end of the sweep.
func TestTicksOutliveRetiredPs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for range 100 {
		runtime.GOMAXPROCS(8)
		pool := newFake(1)
		k := New(pool, 0)
		k.Wake()
		collected := make(chan struct{})
		go func() {
			defer close(collected)
			for range 3 {
				runtime.GC()
			}
		}()
		for before := cycles(); cycles() == before; {
			runtime.Gosched()
		}
		runtime.GOMAXPROCS(1)
		<-collected
		k.Reached(7)
		pool.want(t, "Rouse", "Reclaim")
		k.stop()
	}
}

// cycles returns the number of collections that have finished marking.
func cycles() uint64 {
	sample := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
