package repool

import (
	"bytes"
	"reflect"
	"time"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/poolcore"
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
	// before Reset, and Get may on what New made. If it is nil, the limits and statistics count a value's struct
	// alone, and the pool finds values that have grown by itself, more slowly.
	Size func(T) int

	// MaxSize makes Put drop values of more bytes. 0 means no fixed cap.
	MaxSize int

	// MaxBytes is the most idle bytes kept. With 0, demand alone bounds them.
	MaxBytes int64

	// IdleTimeout is how long an unused value is kept. 0 means 5 seconds, and a
	// negative value for ever.
	IdleTimeout time.Duration

	// Unchecked makes checked mode leave this pool alone. It is for values that
	// are rightly still in use after Put, as by a goroutine that the next user
	// waits for.
	Unchecked bool

	front objectFront[T]
}

// Get returns an idle value, or else a new one. It may make a new one while
// another processor holds a few idle values.
func (p *Pool[T]) Get() T {
	// Before Go 1.27 the compiler crashes on p.Get()[:], where T is a pointer to an
	// array, unless Get is inlined.
	return p.get()
}

//go:norace
//go:noinline
func (p *Pool[T]) get() T {
	if engine.Inline {
		_ = p.Dirty // a nil p must panic before the pin
		if i := proc.Pin(); p.front.view.Has(i) {
			own := p.front.view.At(i)
			if v := own.Peek(); v != nil {
				own.Take()
				proc.Unpin()
				return *(*T)(unsafe.Pointer(&v))
			}
			if cells := own.Cells(); cells != nil && own.CanPop() {
				v, _ := own.Pop(cells)
				proc.Unpin()
				return v
			}
		}
		proc.Unpin()
	}
	return p.getSlow()
}

// fewLent is the number of values in use up to which new ones are padded. Beyond
// it, density in the cache counts for more.
const fewLent = 256

//go:norace
func (p *Pool[T]) getSlow() T {
	s := p.ready()
	it, ok := p.front.take(s)
	switch {
	case ok:
	case check.Watched && s.watched():
		return p.getWatched(s)
	case p.New != nil:
		it.Value = p.New()
		s.made(it.Value)
	default:
		*(*unsafe.Pointer)(unsafe.Pointer(&it.Value)) = s.newZero(s.bin.Lent() <= fewLent)
	}
	if check.Enabled {
		s.lend(it)
	}
	return it.Value
}

// Put cleans v and keeps it for a later Get. The caller must not use v again.
// A nil v is ignored.
//
//go:norace
func (p *Pool[T]) Put(v T) {
	if !engine.Inline || mayBeNil(v) {
		p.putGeneral(v)
		return
	}
	var i int
	if path := p.front.put.Load(); path == putAsItIs {
		i = proc.Pin()
	} else if path == putAfterReset {
		p.Reset(v)
		i = proc.Pin()
	} else if path >= minZeroedInline {
		if i = proc.Pin(); marking() {
			i = p.zeroUnpinned(v)
		} else if path <= 64 {
			zeroUpTo64(*(*unsafe.Pointer)(unsafe.Pointer(&v)), uintptr(path))
		} else {
			zeroUpTo256(*(*unsafe.Pointer)(unsafe.Pointer(&v)), uintptr(path))
		}
	} else if path == putAfterZeroCall {
		p.front.state.Load().zero(*(*unsafe.Pointer)(unsafe.Pointer(&v)))
		i = proc.Pin()
	} else {
		p.putGeneral(v)
		return
	}

	if p.front.view.Has(i) {
		own := p.front.view.At(i)
		if own.CanFill(0) { // a slot is open only if T is one word, and its size fits
			own.Fill(*(*unsafe.Pointer)(unsafe.Pointer(&v)))
			proc.Unpin()
			return
		}
		if cells := own.Cells(); cells != nil && own.HasCell() {
			own.PushUniform(cells, v)
			proc.Unpin()
			return
		}
	}
	proc.Unpin()
	p.front.keepClean(v)
}

// zeroUnpinned leaves a pinned section to zero v, and returns the P of a new one.
//
//go:noinline
func (p *Pool[T]) zeroUnpinned(v T) int {
	proc.Unpin()
	p.front.state.Load().zero(firstWord(v))
	return proc.Pin()
}

//go:noinline
func (p *Pool[T]) putGeneral(v T) { p.front.putGeneral(p.ready(), v) }

// Clear lets go of every idle value.
func (p *Pool[T]) Clear() { p.ready().Store.Clear() }

// Stats returns the pool's statistics.
func (p *Pool[T]) Stats() Stats { return Stats(p.ready().Store.Stats()) }

func (p *Pool[T]) ready() *objects[T] {
	if s := poolcore.Load(&p.front.state); s != nil {
		return s
	}
	return p.setUp()
}

// setUp makes the pool's state, or panics if the pool cannot keep its word.
//
//go:norace
func (p *Pool[T]) setUp() *objects[T] {
	vt := typeOf[T]()
	set := &poolcore.Settings{
		Kind: "Pool", TypeArg: vt.name, ValueType: vt.name,
		Name: p.Name, MaxSize: p.MaxSize, MaxBytes: p.MaxBytes, IdleTimeout: p.IdleTimeout,
	}
	zeroes := p.Reset == nil && !p.Dirty
	switch {
	case p.New == nil && !vt.isPointer:
		set.Refuse("New is nil and %s is not a pointer type; set New, or pool pointers (for slices, use a SlicePool)", vt.name)
	case p.Reset != nil && p.Dirty:
		set.Refuse("both Reset and Dirty are set; keep Reset to clean values at Put, or Dirty to leave them as they are")
	case zeroes && p.New != nil:
		set.Refuse("New is set, so zeroing at Put would undo its work; set Reset to clean values, or Dirty to keep the last user's data")
	case zeroes && vt.target == reflect.TypeFor[bytes.Buffer]():
		set.Refuse("zeroing a bytes.Buffer at Put would throw away its storage; use a BufferPool")
	case zeroes && vt.target.Kind() == reflect.Slice:
		set.Refuse("zeroing a %v at Put would throw away its storage; use a SlicePool", vt.target)
	}
	return p.front.setUp(set, vt, objectOptions[T]{sizeOf: p.Size, reset: p.Reset, zeroes: zeroes, unchecked: p.Unchecked})
}
