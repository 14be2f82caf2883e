package main

import (
	"runtime"

	"github.com/repool/repool/internal/proc"
)

// A barePool is the floor for repool's design: a slot, a fixed stack and a counter
// for each P. It shares nothing between Ps and never lets go of a value.
type barePool struct{ perP []bareCache }

type bareCache struct {
	slot  *page
	gets  uint64
	n     uint8
	stack [256]*page
	_     [104]byte
}

func newBarePool() *barePool { return &barePool{make([]bareCache, runtime.GOMAXPROCS(0))} }

func (b *barePool) get() *page {
	if i := proc.Pin(); uint(i) < uint(len(b.perP)) {
		c := &b.perP[i]
		c.gets++
		if p := c.slot; p != nil {
			c.slot = nil
			proc.Unpin()
			return p
		}
		if c.n > 0 {
			c.n--
			p := c.stack[c.n]
			c.stack[c.n] = nil
			proc.Unpin()
			return p
		}
	}
	proc.Unpin()
	return new(page)
}

func (b *barePool) put(p *page) {
	if i := proc.Pin(); uint(i) < uint(len(b.perP)) {
		if c := &b.perP[i]; c.slot == nil {
			c.slot = p
		} else if c.n < 255 {
			c.stack[c.n] = p
			c.n++
		}
	}
	proc.Unpin()
}
