package repool

import (
	"sync/atomic"
	"time"
	"unsafe"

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

	// These copy from state what the fast path needs.
	view engine.View[T]
	// quick says that values have one size, and Put need only call clean and
	// keep them. It is set once, after clean.
	quick atomic.Bool
	clean func(T) // nil if Dirty

	state atomic.Pointer[objects[T]] // nil before the first use
}

// Get returns an idle value, or else a new one. It may make a new one while
// another processor holds a few idle values.
//
//go:norace
func (p *Pool[T]) Get() T {
	if engine.Inline {
		_ = p.Dirty // a nil p must panic before the pin
		if i := proc.Pin(); p.view.Has(i) {
			l := p.view.At(i)
			if v := l.Peek(); v != nil {
				l.Take()
				proc.Unpin()
				return *(*T)(unsafe.Pointer(&v))
			}
			if h := l.Hand(); h != nil && l.CanPop() {
				v, _ := l.Pop(h)
				proc.Unpin()
				return v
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
	s.store.Mirror(&p.view)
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
	// The casts are firstWord, whose dictionary would cost this path a few percent.
	if !engine.Inline || !p.quick.Load() || *(*unsafe.Pointer)(unsafe.Pointer(&v)) == nil {
		p.putAny(v)
		return
	}
	if p.clean != nil {
		p.clean(v)
	}
	if i := proc.Pin(); p.view.Has(i) {
		l := p.view.At(i)
		if l.CanFill(0) { // a slot is open only if T is one word, and its size fits
			l.Fill(*(*unsafe.Pointer)(unsafe.Pointer(&v)))
			proc.Unpin()
			return
		}
		if h := l.Hand(); h != nil && l.HasCell() {
			l.PushUniform(h, v)
			proc.Unpin()
			return
		}
	}
	proc.Unpin()
	p.putSlow(v)
}

// putSlow keeps a clean value, in a pool that is quick.
func (p *Pool[T]) putSlow(v T) {
	s := p.state.Load()
	s.store.Put(0, engine.Item[T]{Value: v, Size: s.structSize})
	s.store.Mirror(&p.view)
}

// putAny is Put for every kind of pool.
//
//go:norace
func (p *Pool[T]) putAny(v T) {
	s := p.ready()
	if s.nilable && firstWord(v) == nil {
		return
	}
	it := engine.Item[T]{Value: v, Size: s.structSize}
	if p.Size != nil {
		it.Size = max(p.Size(v), 0)
	}
	if clean := s.clean; check.Enabled {
		it.Ticket = check.Release(s.describe(v), "Put", func() {
			if clean != nil {
				clean(v)
			}
		})
	} else if clean != nil {
		clean(v)
	}
	if it.Size > s.maxSize {
		s.store.Count(engine.TooLarge)
		return
	}
	s.store.Put(0, it)
	s.store.Mirror(&p.view)
}

// Clear lets go of every idle value.
func (p *Pool[T]) Clear() { p.ready().store.Clear() }

// Stats returns the pool's statistics.
func (p *Pool[T]) Stats() Stats { return Stats(p.ready().store.Stats()) }

func (p *Pool[T]) ready() *objects[T] {
	if s := load(&p.state); s != nil {
		return s
	}
	return p.setUp()
}
