package main

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/bytedance/gopkg/lang/syncx"

	"github.com/repool/repool"
	"github.com/repool/repool/bench/internal/paired"
)

var memoryWorkloads = []workload{
	{"memory/dirty", "Get and Put one 8 KiB struct, Dirty", overLayouts(oneDirty)},
	{"memory/reset", "Get and Put one small struct with a Reset function", overLayouts(oneReset)},
	{"memory/zeroed", "Get and Put one small struct, zeroed by default", overLayouts(oneZeroed)},
	{"memory/zeroed-plain", "the same, with no pointers in it", overLayouts(onePlainZeroed)},
	{"memory/batch", "Get 200 structs of 8 KiB, then Put them", overLayouts(batch)},
	{"memory/handoff", "Get 200 on one goroutine, Put them on another", overLayouts(handOff)},
	{"memory/slices", "byte slices of 64 B to 32 KiB, Dirty", overLayouts(dirtySlices)},
	{"memory/slices-zeroed", "byte slices of 64 B to 32 KiB, zeroed", overLayouts(zeroedSlices)},
	{"memory/buffer-dirty", "Get a buffer, write 1,200 B, Put it, Dirty", overLayouts(dirtyBuffer)},
	{"memory/buffer", "the same, zeroed by default", overLayouts(cleanBuffer)},
	{"memory/short-lived", "make a pool, Get, Put, drop it", func(r *report) { r.compare(shortLived()...) }},
}

// withCollections is the turn of a side that makes garbage.
const withCollections = 40 * time.Millisecond

func makingGarbage(s paired.Side) paired.Side {
	s.Turn = withCollections
	return s
}

// overLayouts compares several instances of each side, taking turns. At a few
// nanoseconds an operation, where a pool and its values happen to lie in memory
// moves the time by a fifth, for any side.
func overLayouts(build func() []paired.Side) func(*report) {
	const layouts, warmUp = 9, 2000
	return func(r *report) {
		var instances [layouts][]paired.Side
		for i := range instances {
			instances[i] = build()
			for _, side := range instances[i] {
				side.Run(warmUp)
			}
		}
		sides := slices.Clone(instances[0])
		for i := range sides {
			turn := 0
			sides[i].Run = func(n int) {
				turn++
				instances[turn%layouts][i].Run(n)
			}
		}
		r.compare(sides...)
	}
}

type page struct{ data [8 << 10]byte }

// A session fills two cache lines, so that two of them never share one.
type session struct {
	id   int
	user string
	tags []string
	_    [80]byte
}

func (s *session) reset() { s.id, s.user, s.tags = 0, "", s.tags[:0] }

func newPage() any    { return new(page) }
func newSession() any { return new(session) }

// parallel is a side whose loop runs on GOMAXPROCS goroutines.
func parallel(name string, target float64, loop func(n int)) paired.Side {
	return paired.Side{Name: name, Target: target, Run: paired.On(runtime.GOMAXPROCS(0), loop)}
}

func oneDirty() []paired.Side {
	ours, std, x := &repool.Pool[*page]{Dirty: true}, &sync.Pool{New: newPage}, &syncx.Pool{New: newPage}
	bare := newBarePool()
	return []paired.Side{
		parallel("repool", 0, func(n int) {
			for range n {
				p := ours.Get()
				p.data[0]++
				ours.Put(p)
			}
		}),
		parallel("sync.Pool", 1.25, func(n int) {
			for range n {
				p := std.Get().(*page) //repool:ignore dirty reuse is what is measured
				p.data[0]++
				std.Put(p)
			}
		}),
		parallel("syncx", 0, func(n int) {
			for range n {
				p := x.Get().(*page)
				p.data[0]++
				x.Put(p)
			}
		}),
		parallel("bare pool", 0, func(n int) {
			for range n {
				p := bare.get()
				p.data[0]++
				bare.put(p)
			}
		}),
	}
}

func oneReset() []paired.Side {
	ours, std := &repool.Pool[*session]{Reset: (*session).reset}, &sync.Pool{New: newSession}
	return []paired.Side{
		parallel("repool", 0, func(n int) {
			for i := range n {
				s := ours.Get()
				s.id = i
				ours.Put(s)
			}
		}),
		parallel("sync.Pool", 1, func(n int) {
			for i := range n {
				s := std.Get().(*session)
				s.id = i
				s.reset()
				std.Put(s)
			}
		}),
	}
}

func oneZeroed() []paired.Side {
	ours, std := new(repool.Pool[*session]), &sync.Pool{New: newSession}
	return []paired.Side{
		parallel("repool", 0, func(n int) {
			for i := range n {
				s := ours.Get()
				s.id = i
				ours.Put(s)
			}
		}),
		parallel("sync.Pool", 1, func(n int) {
			for i := range n {
				s := std.Get().(*session)
				s.id = i
				*s = session{}
				std.Put(s)
			}
		}),
	}
}

// A sample fills one cache line, and has no pointers.
type sample struct{ values [8]int }

func onePlainZeroed() []paired.Side {
	ours, std := new(repool.Pool[*sample]), &sync.Pool{New: func() any { return new(sample) }}
	return []paired.Side{
		parallel("repool", 0, func(n int) {
			for i := range n {
				s := ours.Get()
				s.values[0] = i
				ours.Put(s)
			}
		}),
		parallel("sync.Pool", 1, func(n int) {
			for i := range n {
				s := std.Get().(*sample)
				s.values[0] = i
				*s = sample{}
				std.Put(s)
			}
		}),
	}
}

// shortLived runs on one goroutine, in rounds that are long enough to include
// collections.
func shortLived() []paired.Side {
	last := make([]any, 1) // each pool goes here, so that neither side's is on the stack
	return []paired.Side{
		{Name: "repool", Turn: withCollections, Run: func(n int) {
			for range n {
				p := &repool.Pool[*session]{New: func() *session { return new(session) }, Dirty: true}
				p.Put(p.Get())
				last[0] = p
			}
		}},
		{Name: "sync.Pool", Target: 0.8, Turn: withCollections, Run: func(n int) {
			for range n {
				p := &sync.Pool{New: newSession}
				p.Put(p.Get())
				last[0] = p
			}
		}},
	}
}

type pages [200]*page

func batch() []paired.Side {
	ours, std, x := &repool.Pool[*page]{Dirty: true}, &sync.Pool{New: newPage}, &syncx.Pool{New: newPage}
	bare := newBarePool()
	return []paired.Side{
		parallel("repool", 0, func(n int) {
			var held pages
			for range n {
				for i := range held {
					held[i] = ours.Get()
				}
				for _, p := range &held {
					ours.Put(p)
				}
			}
		}),
		parallel("sync.Pool", 1.7, func(n int) {
			var held pages
			for range n {
				for i := range held {
					held[i] = std.Get().(*page)
				}
				for _, p := range &held {
					std.Put(p)
				}
			}
		}),
		parallel("syncx", 1.15, func(n int) {
			var held pages
			for range n {
				for i := range held {
					held[i] = x.Get().(*page)
				}
				for _, p := range &held {
					x.Put(p)
				}
			}
		}),
		parallel("bare pool", 0, func(n int) {
			var held pages
			for range n {
				for i := range held {
					held[i] = bare.get()
				}
				for _, p := range &held {
					bare.put(p)
				}
			}
		}),
	}
}

// relay is a side that fills batches on one goroutine and drains them on another.
func relay(name string, target float64, fill, drain func(*pages)) paired.Side {
	const inFlight = 16
	empty := make(chan *pages, inFlight)
	for range inFlight {
		empty <- new(pages)
	}
	return paired.Side{Name: name, Target: target, Run: func(n int) {
		full := make(chan *pages, inFlight)
		go func() {
			defer close(full)
			for range n {
				held := <-empty
				fill(held)
				full <- held
			}
		}()
		for held := range full {
			drain(held)
			empty <- held
		}
	}}
}

func handOff() []paired.Side {
	ours, std, x := &repool.Pool[*page]{Dirty: true}, &sync.Pool{New: newPage}, &syncx.Pool{New: newPage}
	return []paired.Side{
		relay("repool", 0, func(held *pages) {
			for i := range held {
				held[i] = ours.Get()
			}
		}, func(held *pages) {
			for _, p := range held {
				ours.Put(p)
			}
		}),
		relay("sync.Pool", 2, func(held *pages) {
			for i := range held {
				held[i] = std.Get().(*page)
			}
		}, func(held *pages) {
			for _, p := range held {
				std.Put(p)
			}
		}),
		relay("syncx", 1, func(held *pages) {
			for i := range held {
				held[i] = x.Get().(*page)
			}
		}, func(held *pages) {
			for _, p := range held {
				x.Put(p)
			}
		}),
	}
}
