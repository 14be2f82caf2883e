package engine

import "sync/atomic"

// A private stack starts small, since other Ps cannot use what it holds. A P that
// keeps changing stacks is moving values in bulk, and pays for a lock each time;
// after busyExchanges of them its stacks are about busyFactor times as large,
// until the next sweep. By then it has moved so many values that one stack's worth
// is under 1%.
const (
	stackLen      = 32
	busyFactor    = 8
	busyExchanges = 1024
)

// stackLimits returns the most values and bytes in a locked PerP's next stack.
//
//go:norace
func (s *Store[T]) stackLimits(p *PerP[T]) (n, bytes int) {
	if p.exchanges < busyExchanges {
		return stackLen, s.stackBytes
	}
	return maxStackLen, s.busyStackBytes
}

// cellsFor returns how many cells to give a stack with those limits, for values of
// the given size. A long batch that stayed mostly empty would waste memory.
func cellsFor(n, bytes, size int) int {
	if size > 2*bytes/n {
		return stackLen
	}
	return n
}

// emptyStack gives an entered PerP an empty private stack for values of the given
// size, and reports whether the budget allowed it.
//
//go:norace
func (s *Store[T]) emptyStack(bin *Bin[T], p *PerP[T], size int) bool {
	s.shareStack(p, p)
	n, bytes := s.stackLimits(p)
	want := bytes
	if s.budget != nil {
		// All bins share the credit, so a stack gets more only as it proves too small.
		want = min(bytes, 2*max(size, int(p.wantedCredit)))
	}
	credit, ok := s.budget.advance(0, size, want)
	if ok {
		n = cellsFor(n, bytes, size)
		b := p.emptyBatch(n, s.uniformSize)
		b.valueSize = size
		s.installStack(bin, p, b, n, credit)
		p.wantedCredit = uint32(want)
	}
	return ok
}

// installStack makes b the private stack of an entered PerP that has none. It may
// grow to n values and credit bytes.
//
//go:norace
func (s *Store[T]) installStack(bin *Bin[T], p *PerP[T], b *batch[T], n, credit int) {
	switch {
	case b.capacity() < n:
		n = 0 // let the next Put change it for one of the right size
	case s.uniformSize > 0:
		n = min(n, credit/max(b.valueSize, s.uniformSize))
	}
	if p.measuring.sweep != 0 { // the fast path cannot see what a value holds, so it gets no room for unasked ones
		n = int(min(int64(n), int64(b.n)+max(bin.awaited(p), 0)+2))
	}
	p.private, p.cells, p.limit, p.credit = b, Cells(&b.cells[0]), uint32(n), uint32(credit)
	p.setStackLen(b.n)
	p.exchanges = min(p.exchanges+1, busyExchanges)
}

// shareStack moves the private stack of p, parked or not, to the shared list of
// to, and reports whether there was one. The caller has entered both.
//
//go:norace
func (s *Store[T]) shareStack(p, to *PerP[T]) bool {
	b, n := p.private, p.stackLen()
	p.private, p.cells = nil, nil
	p.setStackLen(0)
	if b == nil {
		p.counts[expired] += uint64(n)
		return false
	}
	b.n = n
	s.budget.settle(int(p.credit), b.bytes())
	if n > 0 {
		to.addBatch(b)
	} else {
		to.recycle(b)
	}
	return true
}

// setStackLen changes the length of an entered PerP's private stack, in a way that
// counts as neither Gets nor Puts.
//
//go:norace
func (p *PerP[T]) setStackLen(n int) {
	p.tallyStack()
	p.stack.set(counter(n))
	p.talliedLen = uint8(n)
}

// parkStack takes the private stack of a locked PerP out of its P's reach.
//
//go:norace
func (p *PerP[T]) parkStack() { atomic.StorePointer(&p.cells, nil) }

// push adds a value to the private stack of an entered PerP, if it fits.
//
//go:norace
func (p *PerP[T]) push(it Item[T]) bool {
	if p.cells == nil || !p.CanPush(p.cells, it.Size) {
		return false
	}
	p.private.given(p.stackLen())
	p.Push(p.cells, it.Value, it.Size)
	return true
}

// pop takes a value from the private stack of an entered PerP, if it has one.
//
//go:norace
func (p *PerP[T]) pop() (it Item[T], ok bool) {
	if p.cells == nil || !p.CanPop() {
		return it, false
	}
	it.Value, it.Size = p.Pop(p.cells)
	p.private.taken(p.stackLen())
	return it, true
}
