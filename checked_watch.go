package repool

import (
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/poolcore"
)

// This file tells "repool test" about the pools' values. A watched pool keeps
// nothing, so every Get misses. Nothing here is called without the repooltest tag.

//go:norace
func (s *objects[T]) watched() bool { return !s.unchecked && check.Watching() }

// getWatched makes a value in sight of the watch, which learns from that what
// the value owns.
//
//go:norace
func (p *Pool[T]) getWatched(s *objects[T]) (v T) {
	s.Watch.Get(func() any {
		if p.New != nil {
			v = p.New()
		} else {
			*(*unsafe.Pointer)(unsafe.Pointer(&v)) = s.newZero(false)
		}
		return v
	})
	return v
}

// lendWatched notes that a Get returns v, which is new.
func lendWatched[V any](w *check.Watch, v V) V {
	w.Get(func() any { return v })
	return v
}

// putWatched notes that a clean value is given back, and drops it.
//
//go:norace
func putWatched[T, V any](c *poolcore.Core[T], b *engine.Bin[T], v V) {
	c.Store.Count(b, engine.Dropped)
	c.Watch.Put(v)
}
