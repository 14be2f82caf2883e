package engine

import (
	"runtime"
	"sync/atomic"

	"github.com/repool/repool/internal/proc"
)

// A Bin holds values that can stand in for each other. The zero value is empty.
type Bin[T any] struct {
	View[T]               // empty until the bin's first use
	dry     atomic.Uint32 // Gets that found the bin empty and could borrow
}

// mayHave reports, without a lock, whether the caller's P could find a value.
//
//go:norace
func (b *Bin[T]) mayHave() bool {
	p := proc.Pin()
	proc.Unpin()
	locals := b.all()
	if p < len(locals) && (locals[p].stocked.Load() || locals[p].inHand() > 0 || locals[p].slotFull()) {
		return true
	}
	for _, l := range locals {
		if l.stocked.Load() {
			return true
		}
	}
	return false
}

// mayBorrow reports whether a Get that found the bin empty should take from
// a larger one. A borrowed value goes back to its own bin, so steady demand would stay
// on the slow path for good. Refusing now and then gets this bin a value.
//
//go:norace
func (b *Bin[T]) mayBorrow() bool { return b.dry.Add(1)%64 != 0 }

// grow gives the bin a local for P p and for every other P.
//
//go:norace
func (s *Store[T]) grow(b *Bin[T], p int) {
	s.mu.Lock()
	if old := b.all(); p >= len(old) {
		n := max(p+1, runtime.GOMAXPROCS(0))
		locals := make([]*Local[T], n, max(n, cacheLine/8)) // shares no line with something that is written
		for i := range locals {
			if i < len(old) {
				locals[i] = old[i]
			} else {
				locals[i] = &Local[T]{index: i}
			}
		}
		b.set(locals)
	}
	s.mu.Unlock()
}

// enter returns the caller's local, locked, with the caller pinned to its P.
// Its hand is either there or accounted for. The caller must call leave.
//
//go:norace
func (s *Store[T]) enter(b *Bin[T]) *Local[T] {
	for {
		p := proc.Pin()
		if !b.Has(p) {
			proc.Unpin()
			s.grow(b, p)
			continue
		}
		l := b.At(p)
		if !l.mu.TryLock() {
			proc.Unpin() // a pinned goroutine must not wait
			l.mu.Lock()
			if proc.Pin() != p && proc.Exclusive {
				l.leave()
				continue
			}
		}
		if l.hand == nil {
			s.stow(l)
		}
		if s.slots && s.dealing() {
			l.openSlot(s.uniformSize)
		}
		s.keeper.Reached(l.index)
		return l
	}
}

//go:norace
func (l *Local[T]) leave() {
	proc.Unpin()
	l.mu.Unlock()
}
