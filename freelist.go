package repool

import (
	"time"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/poolcore"
	"github.com/repool/repool/internal/proc"
)

// A FreeList holds idle values of type T, and neither makes nor cleans any. It is
// a typed sync.Pool with no New, for values that only the caller can make: their
// constructor takes arguments, or can fail.
//
// The zero FreeList is ready to use. Apart from cleaning, it promises what all
// pools do; see the package documentation.
type FreeList[T any] struct {
	// Name lists the pool in package poolstats, and in reports of misuse.
	Name string

	// Size returns the bytes that a value holds, as in a [Pool].
	Size func(T) int

	// MaxSize makes Put drop values of more bytes. 0 means no fixed cap.
	MaxSize int

	// MaxBytes is the most idle bytes kept. With 0, demand alone bounds them.
	MaxBytes int64

	// IdleTimeout is how long an unused value is kept. 0 means 5 seconds, and a
	// negative value for ever.
	IdleTimeout time.Duration

	// Unchecked makes checked mode leave this pool alone, as in a [Pool].
	Unchecked bool

	front objectFront[T]
}

// Get returns an idle value as it was put. If it has none, it returns the zero T
// and false, and the caller makes one. That can happen while another processor
// holds a few idle values.
//
//go:norace
func (l *FreeList[T]) Get() (T, bool) {
	if engine.Inline {
		_ = l.Unchecked // a nil l must panic before the pin
		if i := proc.Pin(); l.front.view.Has(i) {
			own := l.front.view.At(i)
			if v := own.Peek(); v != nil {
				own.Take()
				proc.Unpin()
				return *(*T)(unsafe.Pointer(&v)), true
			}
			if cells := own.Cells(); cells != nil && own.CanPop() {
				v, _ := own.Pop(cells)
				proc.Unpin()
				return v, true
			}
		}
		proc.Unpin()
	}
	return l.getSlow()
}

//go:norace
func (l *FreeList[T]) getSlow() (T, bool) {
	s := l.ready()
	it, ok := l.front.take(s)
	if check.Watched && s.watched() {
		s.Watch.Get(nil)
	}
	if check.Enabled && ok {
		s.lend(it)
	}
	return it.Value, ok
}

// Put keeps v for a later Get. The caller must not use v again. A nil v is
// ignored.
//
//go:norace
func (l *FreeList[T]) Put(v T) {
	if !engine.Inline || mayBeNil(v) || l.front.put.Load() != putAsItIs {
		l.putGeneral(v)
		return
	}
	if i := proc.Pin(); l.front.view.Has(i) {
		own := l.front.view.At(i)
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
	l.front.keepClean(v)
}

//go:noinline
func (l *FreeList[T]) putGeneral(v T) { l.front.putGeneral(l.ready(), v) }

// Clear lets go of every idle value.
func (l *FreeList[T]) Clear() { l.ready().Store.Clear() }

// Stats returns the list's statistics. A Get that returns false counts as a Get
// that did not hit.
func (l *FreeList[T]) Stats() Stats { return Stats(l.ready().Store.Stats()) }

//go:norace
func (l *FreeList[T]) ready() *objects[T] {
	if s := poolcore.Load(&l.front.state); s != nil {
		return s
	}
	vt := typeOf[T]()
	return l.front.setUp(&poolcore.Settings{
		Kind: "FreeList", TypeArg: vt.name, ValueType: vt.name,
		Name: l.Name, MaxSize: l.MaxSize, MaxBytes: l.MaxBytes, IdleTimeout: l.IdleTimeout,
	}, vt, objectOptions[T]{sizeOf: l.Size, unchecked: l.Unchecked})
}
