package repool

import (
	"time"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/proc"
)

// A Pool reuses values of type T, which is usually a pointer to a struct.
//
// The zero Pool makes zero values, and zeroes them again at Put. For values that
// own storage worth keeping, set New and Reset. See the package documentation
// for what all pools promise.
type Pool[T any] struct {
	// Name lists the pool in package poolstats, and in reports of misuse.
	Name string

	// New makes a value when the pool has none. If it is nil, T must be a
	// pointer type, and Get makes a new zero value.
	New func() T

	// Reset cleans a value at Put, also one that is then dropped. With neither
	// New nor Reset, Put zeroes the value. Put never looks for a Reset method:
	// one promoted from an embedded field would leave the other fields behind.
	Reset func(T)

	// Dirty makes Put clean nothing, as with sync.Pool.
	Dirty bool

	// Size returns the bytes that a value holds, counting capacity. Put calls it
	// before Reset. If it is nil, a value's size is that of its struct alone.
	Size func(T) int

	// MaxSize makes Put drop values of more bytes. 0 means no fixed cap.
	MaxSize int

	// MaxBytes is the most idle bytes kept. With 0, demand alone bounds them.
	MaxBytes int64

	// IdleTimeout is how long an unused value is kept. 0 means 5 seconds, and a
	// negative value for ever.
	IdleTimeout time.Duration

	state lazy[objects[T]]
}

// Get returns an idle value, or else a new one. It may make a new one while
// another processor holds a few idle values.
//
//go:norace
func (p *Pool[T]) Get() T {
	if s := p.state.get(); engine.Inline && s != nil {
		if l := s.bin[0].Local(proc.Pin()); l != nil {
			if it, ok := l.Pop(); ok {
				proc.Unpin()
				return it.Value
			}
		}
		proc.Unpin()
	}
	return p.getSlow()
}

//go:norace
func (p *Pool[T]) getSlow() T {
	s := p.ready()
	it, ok := s.store.Get(0, 0)
	switch {
	case ok:
	case p.New != nil:
		it.Value = p.New()
	default:
		it.Value = s.newZero()
	}
	if check.Enabled {
		check.Lend(s.describe(it.Value), it.Ticket)
	}
	return it.Value
}

// Put cleans v and keeps it for a later Get. The caller must not use v again.
// A nil v is ignored.
//
//go:norace
func (p *Pool[T]) Put(v T) {
	s := p.state.get()
	if s == nil {
		s = p.setUp()
	}
	if s.isNil(v) {
		return
	}
	size := s.structSize
	if p.Size != nil {
		size = max(p.Size(v), 0)
	}
	var ticket check.Ticket
	switch {
	case check.Enabled:
		ticket = check.Release(s.describe(v), "Put", func() { p.clean(s, v) })
	case p.Reset != nil:
		p.Reset(v)
	case !p.Dirty:
		s.zero(v)
	}

	if size > s.maxSize {
		s.store.Count(engine.TooLarge)
		return
	}
	if engine.Inline {
		if l := s.bin[0].Local(proc.Pin()); l != nil && l.Push(v, size) {
			proc.Unpin()
			return
		}
		proc.Unpin()
	}
	s.store.Put(0, engine.Item[T]{Ticket: ticket, Value: v, Size: size})
}

func (p *Pool[T]) clean(s *objects[T], v T) {
	if p.Reset != nil {
		p.Reset(v)
	} else if !p.Dirty {
		s.zero(v)
	}
}

// Clear lets go of every idle value.
func (p *Pool[T]) Clear() { p.ready().store.Clear() }

// Stats returns the pool's statistics.
func (p *Pool[T]) Stats() Stats { return Stats(p.ready().store.Stats()) }

func (p *Pool[T]) ready() *objects[T] {
	if s := p.state.get(); s != nil {
		return s
	}
	return p.setUp()
}
