package upkeep

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"testing/synctest"
	"time"
	"weak"
)

// A fakePool reports each call, and wants as many sweeps as it is given.
type fakePool struct {
	Member
	calls  chan string
	sweeps int // guarded by the member's lock
}

func newFake(sweeps int, period time.Duration) *fakePool {
	p := &fakePool{calls: make(chan string, 1000), sweeps: sweeps}
	p.Init(p, period)
	return p
}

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

// listed returns the number of pools that are listed for the period, or -1 if it
// has no schedule.
func listed(period time.Duration) int {
	schedules.visiting.Lock()
	defer schedules.visiting.Unlock()
	schedules.mu.Lock()
	defer schedules.mu.Unlock()
	if s := schedules.byPeriod[period]; s != nil {
		return len(s.members) + len(s.cohorts)*len(cohort{}.members)
	}
	return -1
}

func TestTimerRunsOnlyWhileWanted(t *testing.T) {
	const period = time.Millisecond + 1
	p := newFake(2, period)
	p.Wake()
	p.want(t, "Rouse", "Sweep", "Sweep")
	collectUntil(t, func() bool { return listed(period) < 0 })
	p.Wake()
	p.want(t, "Rouse", "Sweep")
}

func TestPoolsShareATimer(t *testing.T) {
	brief, lasting := newFake(1, time.Millisecond), newFake(3, time.Millisecond)
	brief.Wake()
	lasting.Wake()
	lasting.want(t, "Rouse", "Sweep", "Sweep", "Sweep")
	if brief.want(t, "Rouse", "Sweep"); len(brief.calls) > 0 {
		t.Errorf("a sleeping pool had a call of %s", <-brief.calls)
	}
}

func TestBubbleLeavesTheTimerToACollection(t *testing.T) {
	p := newFake(1, time.Millisecond+2)
	synctest.Test(t, func(*testing.T) { p.Wake() })
	p.want(t, "Sweep")
}

func TestCollectedPoolsDoNotPileUp(t *testing.T) {
	for range 2000 {
		newFake(1, time.Hour).Wake()
	}
	collectUntil(t, func() bool {
		for range 50 { // the list is purged as it grows
			newFake(1, time.Hour).Wake()
		}
		return listed(time.Hour) < 500
	})
}

func TestLivePoolDoesNotKeepItsCohort(t *testing.T) {
	live, dead := newFake(1, time.Minute), newFake(1, time.Minute)
	live.Wake()
	dead.Wake()
	ref := weak.Make(dead)
	collectUntil(t, func() bool { return ref.Value() == nil })
	runtime.KeepAlive(live)
}

func TestRetiredPsAndShortMemory(t *testing.T) {
	p := newFake(0, 0)
	p.Wake()
	p.Reached(runtime.GOMAXPROCS(0))
	p.want(t, "Rouse", "Reclaim")

	ballast := make([]byte, 32<<20)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(40 << 20))
	p.want(t, "Clear")
	runtime.KeepAlive(ballast)
}

func TestUnknownMetricIsNoShortage(t *testing.T) {
	samples := []metrics.Sample{{Name: "/gc/cycles/forced:gc-cycles"}, {Name: "/gc/gomemlimit:bytes"}, {Name: "/gone:bytes"}}
	if metrics.Read(samples); overLimit(samples) {
		t.Error("memory is short")
	}
}

// The runtime strands what AddCleanup has queued on a P that is retired before
// the end of the sweep.
func TestTicksOutliveRetiredPs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for range 100 {
		runtime.GOMAXPROCS(8)
		pool := newFake(1, 0)
		pool.Wake()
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
		pool.Reached(7)
		pool.want(t, "Rouse", "Reclaim")
	}
}

// cycles returns the number of collections that have finished marking.
func cycles() uint64 {
	sample := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
