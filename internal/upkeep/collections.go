package upkeep

import (
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
)

// collections calls the keepers that are not asleep after garbage collections.
var collections watcher

// A watcher learns of collections from the finalizer of an object that it makes
// only to be collected. It misses one that is under way when it makes the next.
//
// runtime.AddCleanup would not do. Cleanups queue on a P, and one whose P is
// retired in mid-sweep waits for that P's return, which would end the ticks.
type watcher struct {
	mu      sync.Mutex // guards the rest; taken after a Keeper's
	keepers map[*Keeper]struct{}
	armed   bool // a sentinel is waiting to be collected
}

// A sentinel holds a pointer, so that it never shares a tiny allocation with
// something that lives on.
type sentinel struct{ watcher *watcher }

func (w *watcher) add(k *Keeper) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.keepers == nil {
		w.keepers = make(map[*Keeper]struct{})
	}
	w.keepers[k] = struct{}{}
	w.arm()
}

func (w *watcher) remove(k *Keeper) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.keepers, k)
	if len(w.keepers) == 0 {
		w.keepers = nil // a map does not shrink
	}
}

// arm asks for a tick if anyone wants one. The caller holds w.mu.
func (w *watcher) arm() {
	if !w.armed && len(w.keepers) > 0 {
		w.armed = true
		runtime.SetFinalizer(&sentinel{w}, func(s *sentinel) { s.watcher.tick() })
	}
}

func (w *watcher) tick() {
	w.mu.Lock()
	keepers := slices.AppendSeq(make([]*Keeper, 0, len(w.keepers)), maps.Keys(w.keepers))
	w.armed = false
	w.arm()
	w.mu.Unlock()

	short, procs := memoryIsShort(), int32(runtime.GOMAXPROCS(0))
	for _, k := range keepers {
		k.collected(short, procs)
	}
}

// memoryIsShort reports whether the live heap is over 75% of the memory limit.
func memoryIsShort() bool {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gomemlimit:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() > samples[1].Value.Uint64()/4*3
}
