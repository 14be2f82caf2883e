package load

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/repool/repool/tools/internal/human"
)

const pollEvery = time.Second

// A monitor follows the target's memory during one run.
//
// Between watch and the call of its stop function, the polling goroutine owns
// every field; at other times the caller does.
type monitor struct {
	process *process
	rec     *recorder

	last     *memStats // nil when the next reading starts a new stretch
	lastSent int64

	// Sums over the intervals between two readings.
	target        Target
	bytes, allocs int64
	cpu           time.Duration
	cpuGap        bool // a reading lacked the CPU time
	requests      int64
	intervals     int64
	pageBytes     int64

	firstCost readCost
	pools     poolTotals // nil if the target does not serve them
	trouble   error      // the first thing that left a gap
}

// A readCost is what the target spends to serve one reading.
type readCost struct{ bytes, allocs, cpu, pageSize float64 }

func newMonitor(ctx context.Context, p *process, rec *recorder) *monitor {
	m := &monitor{process: p, rec: rec}
	if p.servesPools {
		m.pools = poolTotals{}
	}
	m.firstCost, m.trouble = measureReadCost(ctx, p)
	return m
}

// measureReadCost takes readings back to back. The target reads its counters
// before it writes the page, so two readings differ by the cost of the first.
// The least difference is the one with the least other work in it.
func measureReadCost(ctx context.Context, p *process) (readCost, error) {
	least := readCost{bytes: math.Inf(1)}
	var last *memStats
	for range 4 {
		now, err := p.read(ctx)
		if err != nil {
			return readCost{}, err
		}
		if last != nil && float64(now.totalAlloc-last.totalAlloc) < least.bytes {
			least = readCost{float64(now.totalAlloc - last.totalAlloc), float64(now.mallocs - last.mallocs), float64(now.cpu - last.cpu), float64(last.pageSize)}
		}
		last = now
	}
	if least.bytes < 0 {
		return readCost{}, errRestarted
	}
	return least, nil
}

var errRestarted = errors.New("its counters went back, so it restarted or several processes share the address")

// watch takes a reading now and about once a second, until stop takes the
// last. The pools are read outside that stretch, to keep their cost out of it.
// Readings outlive ctx by a moment, so that an interrupted run has its last one.
func (m *monitor) watch(ctx context.Context) (stop func()) {
	reads, release := withGrace(ctx, 3*grace)
	var before poolTotals
	if m.pools != nil {
		before = readPools(reads, m.process.Service)
	}
	m.last = nil
	m.poll(reads)

	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-time.After(pollEvery):
				m.poll(reads)
			case <-quit:
				return
			}
		}
	}()
	return func() {
		defer release()
		close(quit)
		<-done
		m.poll(reads)
		if before != nil {
			m.pools.add(before, readPools(reads, m.process.Service))
		}
	}
}

func (m *monitor) poll(ctx context.Context) {
	at := m.rec.tally()
	now, err := m.process.read(ctx)
	if err == nil {
		err = m.add(now, at)
	}
	if m.trouble == nil {
		m.trouble = err
	}
}

// add counts the interval that ends with a reading.
func (m *monitor) add(now *memStats, at tally) error {
	last, lastSent := m.last, m.lastSent
	m.last, m.lastSent = now, at.sent

	t := &m.target
	t.PeakHeap = max(t.PeakHeap, now.heapAlloc)
	t.Heap = append(t.Heap, HeapPoint{at.at, now.heapAlloc})
	if len(t.Heap) >= maxPoints {
		t.Heap = thinHeap(t.Heap)
	}
	switch {
	case last == nil:
		return nil
	case now.totalAlloc < last.totalAlloc || now.numGC < last.numGC:
		return errRestarted
	}
	m.intervals++
	m.pageBytes += last.pageSize
	m.requests += at.sent - lastSent
	m.bytes += now.totalAlloc - last.totalAlloc
	m.allocs += now.mallocs - last.mallocs
	m.cpu, m.cpuGap = m.cpu+now.cpu-last.cpu, m.cpuGap || now.cpu == 0 || last.cpu == 0
	t.Collections += now.numGC - last.numGC
	total, longest, missed := now.pausesSince(last)
	t.PauseTotal += total
	t.PauseMax = max(t.PauseMax, longest)
	t.MissedPauses += missed
	return nil
}

// thinHeap keeps the highest point of each of maxPoints/2 equal spans of time.
func thinHeap(points []HeapPoint) []HeapPoint {
	span := points[len(points)-1].At/(maxPoints/2) + 1
	out := points[:1]
	for _, p := range points[1:] {
		switch last := &out[len(out)-1]; {
		case p.At/span != last.At/span:
			out = append(out, p)
		case p.Bytes > last.Bytes:
			*last = p
		}
	}
	return out
}

// fill writes what was seen into run, less the cost of seeing it.
func (m *monitor) fill(ctx context.Context, run *Run) {
	if m.requests == 0 {
		if m.trouble != nil {
			run.warn("There are no figures from the target: %v.", m.trouble)
		}
		return
	}
	if m.trouble != nil {
		run.warn("The target's figures have a gap: %v.", m.trouble)
	}
	ctx, release := withGrace(ctx, grace)
	defer release()
	lastCost, err := measureReadCost(ctx, m.process)
	if err != nil {
		lastCost = m.firstCost
	}
	cost := m.firstCost.toward(lastCost, float64(m.pageBytes)/float64(m.intervals))
	reads, requests := float64(m.intervals), float64(m.requests)

	t := m.target
	t.BytesPerRequest = max(0, float64(m.bytes)-reads*cost.bytes) / requests
	t.AllocsPerRequest = max(0, float64(m.allocs)-reads*cost.allocs) / requests
	if !m.cpuGap {
		t.CPUPerRequest = time.Duration(max(0, float64(m.cpu)-reads*cost.cpu) / requests)
	}
	// The cost of a reading is known to about a tenth, and a process does some work of its own.
	t.noise = readCost{bytes: 16 + reads*cost.bytes/10/requests, allocs: 0.25 + reads*cost.allocs/10/requests}
	t.Pools = m.pools.list()
	run.Target = &t

	if t.MissedPauses > 0 {
		run.warn("The pause times leave out %s of %s collections: the target keeps only its last %d pauses between two readings.",
			human.Count(t.MissedPauses), human.Count(t.Collections), keptPauses)
	}
	if reads*cost.bytes > float64(m.bytes)/2 {
		run.warn("Bytes and allocations a request are rough: serving pprof (%s a reading, subtracted) "+
			"was most of what the target allocated. Send more requests a second.", human.Bytes(cost.bytes))
	}
}

// toward estimates the cost of a page whose size is between those of c and
// later. The page grows during a run, as the profiler meets new call stacks.
func (c readCost) toward(later readCost, pageSize float64) readCost {
	f := 0.5
	if later.pageSize != c.pageSize {
		f = min(max((pageSize-c.pageSize)/(later.pageSize-c.pageSize), 0), 1)
	}
	return readCost{c.bytes + f*(later.bytes-c.bytes), c.allocs + f*(later.allocs-c.allocs), c.cpu + f*(later.cpu-c.cpu), pageSize}
}

// withGrace returns a context that ends a while after ctx does.
func withGrace(ctx context.Context, while time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(while, cancel) })
	return later, func() { stop(); cancel() }
}
