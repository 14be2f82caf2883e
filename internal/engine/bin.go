package engine

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/repool/repool/internal/proc"
)

// A Bin holds values that can stand in for each other. The zero value is empty.
// It belongs to the store that first uses it.
type Bin[T any] struct {
	View[T]              // empty until the bin's first use
	state   *binState[T] // set before the view

	// Parts says that the values are parts of those in another bin, so only their
	// bytes appear in the statistics, and all Ps share them. Set it before the
	// bin's first use.
	Parts bool
}

// binState is what a bin needs only once it is used.
type binState[T any] struct {
	demand   demand
	borrows  atomic.Uint32 // Gets that found the bin empty and could borrow
	next     *Bin[T]       // in the store's list; never changes
	turnover turnover
	_        [cacheLine - 88]byte // every P writes to it
}

// mayHave reports, without a lock, whether the caller's P could find a value.
//
//go:norace
func (b *Bin[T]) mayHave() bool {
	i := proc.Pin()
	proc.Unpin()
	all := b.all()
	if i < len(all) && (all[i].stackLen() > 0 || all[i].slotFull() || all[i].hasOlder()) {
		return true
	}
	for i := range all {
		if all[i].hasShared.Load() {
			return true
		}
	}
	return false
}

//go:norace
func (p *PerP[T]) hasOlder() bool {
	return atomic.LoadPointer((*unsafe.Pointer)(unsafe.Pointer(&p.older))) != nil
}

// mayBorrow reports whether a Get that found b empty should take from another bin.
// A borrowed value goes back to its own bin, so steady demand would stay on the
// slow path for good. Refusing now and then gets b a value.
//
//go:norace
func (s *Store[T]) mayBorrow(b *Bin[T]) bool {
	if !b.Has(0) {
		s.grow(b, 0)
	}
	return b.state.borrows.Add(1)%64 != 0
}

// grow gives the bin a PerP for P i and for every other P.
//
//go:norace
func (s *Store[T]) grow(b *Bin[T], i int) {
	s.mu.Lock()
	s.growLocked(b, i)
	s.mu.Unlock()
}

//go:norace
func (s *Store[T]) growLocked(b *Bin[T], i int) {
	if b.Has(i) {
		return
	}
	old := b.lockAll()
	all := make([]PerP[T], max(i+1, runtime.GOMAXPROCS(0), 2*len(old)))
	for i := range all {
		all[i].index = i
	}
	for i := range old {
		all[i].supersede(&old[i])
	}
	if b.state == nil {
		b.state, s.lastUsed = &binState[T]{next: s.lastUsed}, b
		s.inherit(b, &all[0])
	}
	b.set(all)
	unlockAll(old)
}

// supersede makes a new PerP follow a locked one. The shared list moves at once.
// The slot and the private stack may be in use, so they wait for their P. From
// then on p's lock guards old too.
//
//go:norace
func (p *PerP[T]) supersede(old *PerP[T]) {
	p.older, old.superseded = old, true
	p.shared, p.sharedLen, p.sharedBytes = old.shared, old.sharedLen, old.sharedBytes
	p.hasShared.Store(p.shared != nil)
	old.shared, old.sharedLen, old.sharedBytes, old.spare = nil, 0, 0, nil
}

// takeOverOlder empties the PerPs that an entered one has superseded.
//
//go:norace
func (s *Store[T]) takeOverOlder(p *PerP[T]) {
	for old := p.older; old != nil; old = old.older {
		s.shareAll(old, p)
		for e := range events {
			p.counts[e] += old.counts[e]
		}
		p.reportedLent += old.reportedLent
	}
	p.older = nil
}

// shareAll closes the slot and the private stack of p, and moves their values to
// the shared list of to. The caller has entered both.
//
//go:norace
func (s *Store[T]) shareAll(p, to *PerP[T]) {
	s.shareStack(p, to)
	p.sizeBound = 0
	it, ok := p.takeSlot()
	p.tally()
	if ok {
		p.counts[hit]-- // it was no Get
		to.addShared(it, s.uniformSize, it.Size)
	}
}

// enter returns the caller's PerP, locked and tallied, with the caller pinned to
// its P. Its private stack is either there or accounted for. The caller must call
// leave.
//
//go:norace
func (s *Store[T]) enter(b *Bin[T]) *PerP[T] {
	for {
		i := proc.Pin()
		if !b.Has(i) {
			proc.Unpin()
			s.grow(b, i)
			continue
		}
		p, moved := b.At(i), false
		if !p.mu.TryLock() {
			proc.Unpin() // a pinned goroutine must not wait
			p.mu.Lock()
			moved = proc.Pin() != i && proc.Exclusive
		}
		if moved || p.superseded {
			proc.Unpin()
			p.mu.Unlock()
			continue
		}
		if p.older != nil {
			s.takeOverOlder(p)
		}
		p.tally()
		if p.cells == nil && (p.private != nil || p.talliedLen > 0) {
			s.shareStack(p, p)
		}
		s.upkeep.Reached(i)
		return p
	}
}

//go:norace
func (b *Bin[T]) leave(p *PerP[T]) {
	p.tally()
	b.report(p)
	proc.Unpin()
	p.mu.Unlock()
}

// lockAll locks the bin's PerPs, so that no batch moves between them. The caller
// holds Store.mu.
//
//go:norace
func (b *Bin[T]) lockAll() []PerP[T] {
	all := b.all()
	for i := range all {
		all[i].mu.Lock()
	}
	return all
}

//go:norace
func unlockAll[T any](all []PerP[T]) {
	for i := range all {
		all[i].mu.Unlock()
	}
}
