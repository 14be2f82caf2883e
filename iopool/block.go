package iopool

import (
	"math/bits"
	"sync"
	"time"

	"github.com/repool/repool"
)

// blockIdleTimeout is how long an unused block is kept, and how long a request
// for a large one counts as recent.
const blockIdleTimeout = 5 * time.Second

var blocks = repool.SlicePool[byte]{Name: "iopool.buffers", IdleTimeout: blockIdleTimeout}

// A block is storage for an input, whose size is the sender's choice.
type block struct {
	data   []byte
	pooled bool
}

// release gives the storage back, and leaves the block empty.
func (b *block) release() {
	if b.pooled {
		blocks.Put(b.data)
	}
	*b = block{}
}

// Blocks of up to maxSmallBlock always come from the pool. They double as an input
// grows, so one input leaves at most twice that. A larger block comes from the pool,
// and so is kept, only from the steadyUses'th request in a row for about its size.
const (
	maxSmallBlock = 8 << 20
	steadyUses    = 3
)

// A demand tells steady use of large blocks from a rare large input. Each kind of
// use has its own, since one input may pass through them all.
type demand struct {
	mu    sync.Mutex
	sizes [bits.UintSize]struct { // by the logarithm of the size
		uses int // each within blockIdleTimeout of the one before
		last time.Time
	}
}

var readDemand, bufferDemand, stringDemand demand

// get returns an empty block with room for at least n bytes, all zero.
func (d *demand) get(n int) block {
	if n <= maxSmallBlock || d.steady(n) {
		return block{blocks.Get(n)[:0], true}
	}
	return block{make([]byte, 0, n), false}
}

// steady counts a request for n bytes.
func (d *demand) steady(n int) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	size, now := &d.sizes[bits.Len(uint(n-1))], time.Now()
	if now.Sub(size.last).Abs() > blockIdleTimeout { // a synctest bubble's clock is in the past
		size.uses = 0
	}
	size.uses, size.last = min(size.uses+1, steadyUses), now
	return size.uses == steadyUses
}
