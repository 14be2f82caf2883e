package poolstats

import (
	"slices"
	"sync"
	"time"
	"weak"
)

// Warnings are about the last minute, since a share of all that an old process has
// done hides a new fault and outlasts a mended one. So earlier figures are kept.
const (
	window      = time.Minute
	sampleEvery = 5 * time.Second
)

// The histories serve all handlers, as the pools are the whole process's.
var (
	memoryHistory   history[MemoryStats]
	workersHistory  history[WorkerStats]
	resourceHistory history[ResourceStats]
)

// keepSampling adds to the histories until h is collected, so that even the first
// request in hours is judged by the minute before it.
func keepSampling(h weak.Pointer[handler]) {
	time.AfterFunc(sampleEvery, func() {
		if h.Value() == nil {
			return
		}
		defer keepSampling(h)
		defer func() { _ = recover() }() // a read function that panics will do so in a request too
		s := Read()
		memoryHistory.record(s.Memory)
		workersHistory.record(s.Workers)
		resourceHistory.record(s.Resources)
	})
}

// judged is the statistics S of one kind of pool.
type judged[S any] interface {
	// totals returns only what since needs, and nothing that may refer to the pool.
	totals() S
	// since returns the current figures, and the totals less those of earlier.
	since(earlier S) S
	warnings() warnings
}

// A history holds recent totals of the pools of one kind.
type history[S judged[S]] struct {
	mu      sync.Mutex
	samples map[string][]sample[S] // by name, oldest first; only the first may be older than window
}

type sample[S any] struct {
	time   time.Time
	totals S
}

// record notes the pools' totals, and returns the oldest sample that is kept of each.
func (h *history[S]) record(pools []Pool[S]) []sample[S] {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	oldest := make([]sample[S], len(pools))
	next := make(map[string][]sample[S], len(pools))
	for i, p := range pools {
		// Samples are from the future only to the clock of a synctest bubble.
		samples := slices.DeleteFunc(h.samples[p.Name], func(s sample[S]) bool { return s.time.After(now) })
		if len(samples) == 0 || now.Sub(samples[len(samples)-1].time) >= sampleEvery/2 {
			samples = append(samples, sample[S]{now, p.Stats.totals()})
		}
		for len(samples) > 1 && now.Sub(samples[1].time) >= window {
			samples = samples[1:]
		}
		next[p.Name], oldest[i] = samples, samples[0]
	}
	h.samples = next
	return oldest
}

// judge records the pools, and returns the warnings of each.
func (h *history[S]) judge(pools []Pool[S]) []warnings {
	all := make([]warnings, len(pools))
	for i, oldest := range h.record(pools) {
		all[i] = pools[i].Stats.since(oldest.totals).warnings()
		for j := range all[i] {
			if w := &all[i][j]; w.counted {
				w.Message = "In the last minute: " + w.Message
			}
		}
		// What a pool did before it was first seen may be recent too.
		if time.Since(oldest.time) < window {
			all[i] = pools[i].Stats.warnings().union(all[i])
		}
	}
	return all
}

func (s MemoryStats) totals() MemoryStats { return s }

func (s MemoryStats) since(t MemoryStats) MemoryStats {
	s.Gets = minus(s.Gets, t.Gets)
	s.Hits = minus(s.Hits, t.Hits)
	s.Puts = minus(s.Puts, t.Puts)
	s.Drops = minus(s.Drops, t.Drops)
	s.DropsBySize = minus(s.DropsBySize, t.DropsBySize)
	s.DropsByBudget = minus(s.DropsByBudget, t.DropsByBudget)
	s.Expired = minus(s.Expired, t.Expired)
	return s
}

func (s WorkerStats) totals() WorkerStats { return s }

func (s WorkerStats) since(t WorkerStats) WorkerStats {
	s.Completed = minus(s.Completed, t.Completed)
	s.Rejected = minus(s.Rejected, t.Rejected)
	s.Panics = minus(s.Panics, t.Panics)
	return s
}

func (s ResourceStats) totals() ResourceStats {
	s.LastOpenError = nil
	return s
}

func (s ResourceStats) since(t ResourceStats) ResourceStats {
	s.Acquires = minus(s.Acquires, t.Acquires)
	s.Waits = minus(s.Waits, t.Waits)
	s.Timeouts = minus(s.Timeouts, t.Timeouts)
	s.Opens = minus(s.Opens, t.Opens)
	s.OpenErrors = minus(s.OpenErrors, t.OpenErrors)
	s.ClosedIdle = minus(s.ClosedIdle, t.ClosedIdle)
	s.ClosedOld = minus(s.ClosedOld, t.ClosedOld)
	s.Discards = minus(s.Discards, t.Discards)
	s.PingErrors = minus(s.PingErrors, t.PingErrors)
	s.WaitTime -= min(s.WaitTime, t.WaitTime)
	return s
}
