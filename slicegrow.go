package repool

import (
	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/sizeclass"
)

// Grow returns s with room for n more elements, as slices.Grow does. If that
// takes new storage, the old goes to the pool as with Put, and the caller must
// use only the result. A negative or impossible n panics.
func (p *SlicePool[E]) Grow(s []E, n int) []E {
	if n < 0 {
		return make([]E, n) // panics
	}
	if n <= cap(s)-len(s) {
		return s
	}
	grown := p.larger(s, n)
	copy(grown, s[:cap(s)])
	p.outgrown(s, "Grow")
	return grown[:len(s)]
}

// Append appends v to s, as append does; v may overlap s. If that takes new
// storage, the old goes to the pool as with Put, and the caller must use only the
// result.
func (p *SlicePool[E]) Append(s []E, v ...E) []E {
	if len(v) <= cap(s)-len(s) {
		return append(s, v...)
	}
	grown := append(append(p.larger(s, len(v))[:0], s...), v...)
	p.outgrown(s, "Append")
	return grown
}

// Growth starts at minGrowthBytes, doubles up to maxDoubledBytes and then adds a
// quarter, so that repeated growth takes linear time.
const (
	minGrowthBytes  = 64
	maxDoubledBytes = 1 << 20
)

// larger gets a slice that is at least n longer than s.
//
//go:norace
func (p *SlicePool[E]) larger(s []E, n int) []E {
	need, size := len(s)+n, max(elemSize[E](), 1)
	if need < 0 {
		return make([]E, need) // panics
	}
	want := cap(s) + cap(s)/4
	if cap(s) < maxDoubledBytes/size {
		want = max(2*cap(s), minGrowthBytes/size)
	}
	if maxLen := p.ready().maxLen; need <= maxLen {
		want = min(want, maxLen) // stay small enough to be kept
	}
	return p.Get(max(need, want))
}

// outgrown gives back the storage of s, on behalf of the method named call.
func (p *SlicePool[E]) outgrown(s []E, call string) {
	switch {
	case cap(s) == 0:
	case !check.Enabled && !check.Watched && p.outgrownOnce(cap(s)):
		a := p.ready()
		a.Store.Count(&a.bins[sizeclass.Down(cap(s))], engine.Dropped)
	case engine.Inline:
		p.Put(s)
	default:
		p.putSlow(s, call)
	}
}

// outgrownOnce reports whether large storage of this capacity is the first to be
// outgrown lately. One huge slice should not leave every step of its growth behind.
func (p *SlicePool[E]) outgrownOnce(capacity int) bool {
	a := p.ready()
	return capacity*elemSize[E]() > maxDoubledBytes && capacity <= a.maxLen && !a.Store.Repeats(&a.bins[sizeclass.Down(capacity)])
}
