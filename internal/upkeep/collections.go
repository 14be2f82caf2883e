package upkeep

import (
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"
)

// A sentinel is made only to be collected. It holds a pointer, so that it never
// shares a tiny allocation with something that lives on.
type sentinel struct{ set *scheduleSet }

// watchCollections asks for a call of collected if any pool is awake. It misses a
// collection that is under way. The caller holds set.mu.
//
// runtime.AddCleanup would not do. Cleanups queue on a P, and one whose P is
// retired in mid-sweep waits for that P's return, which would end the calls.
func (set *scheduleSet) watchCollections() {
	if !set.watching && len(set.byPeriod) > 0 {
		set.watching = true
		runtime.SetFinalizer(&sentinel{set}, func(s *sentinel) { s.set.collected() })
	}
}

// collected runs after a collection, outside any bubble.
func (set *scheduleSet) collected() {
	short, procs := memoryIsShort(), int32(runtime.GOMAXPROCS(0))
	shrunk := !short && reach.Load() > procs
	if shrunk {
		reach.Store(procs)
	}

	set.visiting.Lock()
	defer set.visiting.Unlock()
	set.mu.Lock()
	all := slices.Collect(maps.Values(set.byPeriod))
	for _, s := range all {
		set.start(s)
	}
	set.watching = false
	set.watchCollections()
	set.mu.Unlock()

	for _, s := range all {
		if set.disband(s, short || shrunk); short || shrunk {
			set.visit(s, func(m *Member) bool { m.collected(short); return true })
		} else if len(s.members) == 0 || len(s.members) >= s.purgeAt {
			set.visit(s, func(*Member) bool { return true })
		}
	}
}

// memoryIsShort reports whether what a collection cannot free is over 75% of the
// memory limit: the live heap, stacks and the runtime's own memory. The collector
// has only the rest to work in.
func memoryIsShort() bool {
	samples := []metrics.Sample{
		{Name: "/gc/gomemlimit:bytes"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
	}
	metrics.Read(samples)
	return overLimit(samples)
}

// overLimit judges the samples of memoryIsShort. If a later Go no longer has one of
// them, pools go by their timers alone.
func overLimit(samples []metrics.Sample) bool {
	for _, s := range samples {
		if s.Value.Kind() != metrics.KindUint64 {
			return false
		}
	}
	limit, live, notHeap := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
	for _, heap := range samples[3:] {
		notHeap -= min(heap.Value.Uint64(), notHeap)
	}
	return live+notHeap > limit/4*3
}
