package engine

import (
	"runtime"
	"sync/atomic"

	"github.com/repool/repool/internal/proc"
)

// A Bin holds values that can stand in for each other. The zero value is empty.
type Bin[T any] struct {
	// locals is indexed by P. It is nil before the first Put, and is replaced,
	// under Store.mu, only by a longer list that begins with the same locals.
	locals atomic.Pointer[[]*Local[T]]

	dry atomic.Uint32 // Gets that found the bin empty and could borrow
}

// Local returns the part of the bin that belongs to P p, or nil if it has none
// yet.
//
//go:norace
func (b *Bin[T]) Local(p int) *Local[T] {
	if ls := b.locals.Load(); ls != nil && uint(p) < uint(len(*ls)) {
		return (*ls)[p]
	}
	return nil
}

//go:norace
func (b *Bin[T]) all() []*Local[T] {
	if ls := b.locals.Load(); ls != nil {
		return *ls
	}
	return nil
}

// mayBorrow reports whether a Get that found the bin empty should try larger
// bins. A borrowed value goes back to its own bin, so steady demand would stay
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
		locals := make([]*Local[T], max(p+1, runtime.GOMAXPROCS(0)))
		for i := range locals {
			if i < len(old) {
				locals[i] = old[i]
			} else {
				locals[i] = &Local[T]{index: i}
			}
		}
		b.locals.Store(&locals)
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
		l := b.Local(p)
		if l == nil {
			proc.Unpin()
			s.grow(b, p)
			continue
		}
		if !l.mu.TryLock() {
			proc.Unpin() // a pinned goroutine must not wait
			l.mu.Lock()
			if proc.Pin() != p && proc.Exclusive {
				l.leave()
				continue
			}
		}
		if l.hand.Load() == nil {
			s.stow(l)
		}
		return l
	}
}

//go:norace
func (l *Local[T]) leave() {
	proc.Unpin()
	l.mu.Unlock()
}
