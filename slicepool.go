package repool

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/poolcore"
	"github.com/repool/repool/internal/proc"
	"github.com/repool/repool/internal/sizeclass"
)

// A SlicePool reuses the storage of slices, of any length.
//
// It keeps slices by size class, four to a doubling, so a small request never
// gets, or keeps alive, much larger storage. The zero SlicePool is ready to use.
// See the package documentation for what all pools promise.
type SlicePool[E any] struct {
	// Name lists the pool in package poolstats, and in reports of misuse.
	Name string

	// Dirty lets Get return the last user's data. Elements that hold pointers
	// are cleared all the same.
	Dirty bool

	// MaxSize makes Put drop slices of more bytes, counting capacity. 0 means no
	// fixed cap.
	MaxSize int

	// MaxBytes is the most idle bytes kept. With 0, demand alone bounds them.
	MaxBytes int64

	// IdleTimeout is how long an unused slice is kept. 0 means 5 seconds, and a
	// negative value for ever.
	IdleTimeout time.Duration

	state atomic.Pointer[arrays[E]]
}

// sliceStackBytes is how much of each size class a P may keep to itself.
const sliceStackBytes = 128 << 10

// arrays is the state of a SlicePool. An idle slice is kept as a pointer to its
// first element; its size gives the capacity. Class 0 has no slices, so its bin
// counts the calls that have no class.
type arrays[E any] struct {
	maxLen   int  // of a slice that is kept; the class that would pass it stops at it
	quickLen uint // the fast Put takes capacities from 1 to this
	clears   bool // Put clears the elements
	pointers bool // they hold pointers
	bins     [sizeclass.Count]engine.Bin[*E]
	poolcore.Core[*E]
}

//go:norace
func (p *SlicePool[E]) setUp() *arrays[E] {
	vt := typeOf[*E]()
	name := vt.name[1:]
	if name == "uint8" {
		name = "byte"
	}
	s := &arrays[E]{pointers: vt.pointers, clears: vt.pointers || !p.Dirty}
	s.Init(&poolcore.Settings{
		Kind: "SlicePool", TypeArg: name, ValueType: "[]" + name,
		Name: p.Name, MaxSize: p.MaxSize, MaxBytes: p.MaxBytes, IdleTimeout: p.IdleTimeout,
	}, engine.Config{StackBytes: sliceStackBytes, Slots: true})
	if size := elemSize[E](); size > 0 { // else there is no storage to keep
		s.maxLen = min(s.MaxSize/size, sizeclass.Max, math.MaxInt/size/2)
	}
	if s.quickLen = uint(s.maxLen); s.maxLen > 0 && s.maxLen != sizeclass.Len(sizeclass.Down(s.maxLen)) {
		s.quickLen-- // maxLen cuts a class short, and is not rounded down
	}
	poolcore.Publish(&p.state, s, &s.Core, p.Name)
	return poolcore.Load(&p.state)
}

func (p *SlicePool[E]) ready() *arrays[E] {
	if s := poolcore.Load(&p.state); s != nil {
		return s
	}
	return p.setUp()
}

// classUp and classDown let the user's package, where generic code is compiled,
// inline functions of a package that it does not import.
func classUp(n int) int   { return sizeclass.Up(n) }
func classDown(n int) int { return sizeclass.Down(n) }

// A sliceHeader is a slice, for the fast path to build without checks.
type sliceHeader struct {
	first    unsafe.Pointer
	len, cap int
}

func elemSize[E any]() int { return int(unsafe.Sizeof(*(*E)(nil))) }

// whole returns an idle slice, up to its capacity.
func whole[E any](it engine.Item[*E]) []E {
	return unsafe.Slice(it.Value, uint(it.Size)/uint(max(elemSize[E](), 1)))
}

// Get returns a slice of length n and a capacity of at most 2n. Unless the pool
// is Dirty, it is zero up to its capacity. Get(0) is nil. A negative or
// impossible n panics as make does.
//
//go:norace
//go:nosplit
func (p *SlicePool[E]) Get(n int) []E {
	if !engine.Inline {
		return p.getSlow(n)
	}
	_ = p.Dirty // a nil p must panic before the pin
	i := proc.Pin()
	if s := p.state.Load(); s != nil && uint(n-1) < uint(s.maxLen) {
		if bin := (*engine.Bin[*E])(unsafe.Add(unsafe.Pointer(&s.bins), uintptr(classUp(n))*unsafe.Sizeof(s.bins[0]))); bin.Has(i) {
			own := bin.At(i)
			if first := (*E)(own.Peek()); first != nil {
				size := own.Size()
				own.Take()
				proc.Unpin()
				return *(*[]E)(unsafe.Pointer(&sliceHeader{unsafe.Pointer(first), n, int(uintptr(size) / max(unsafe.Sizeof(*first), 1))}))
			}
			if cells := own.Cells(); cells != nil && own.CanPop() {
				first, size := own.Pop(cells)
				proc.Unpin()
				return *(*[]E)(unsafe.Pointer(&sliceHeader{unsafe.Pointer(first), n, int(uintptr(size) / max(unsafe.Sizeof(*first), 1))}))
			}
		}
	}
	proc.Unpin()
	return p.getSlow(n)
}

//go:norace
func (p *SlicePool[E]) getSlow(n int) (slice []E) {
	s := p.ready()
	var it engine.Item[*E]
	var ok bool
	switch {
	case n == 0:
		return nil
	case n < 0 || n > s.maxLen:
		slice = make([]E, n)
		s.Store.Count(&s.bins[0], engine.Miss)
	default:
		// Every slice in a class is shorter than the next class's length.
		class := sizeclass.Up(n)
		last := sizeclass.Down(2*min(n, sizeclass.Max/2)) - 1
		if it, ok = s.Store.Get(&s.bins[class], s.bins[class+1:max(class, last)+1]...); ok {
			slice = whole(it)[:n]
		} else {
			slice = make([]E, n, min(sizeclass.Len(class), s.maxLen))
		}
	}
	if check.Watched && check.Watching() {
		return lendWatched(&s.Watch, slice)
	}
	if check.Enabled {
		check.Lend(s.describe(slice), it.Ticket)
		if ok && s.clears {
			clear(slice[:cap(slice)]) // of poison
		}
	}
	return slice
}

// Put keeps s[:cap(s)] for a later Get. It may have been resliced or grown, or
// never have come from the pool. The caller must not use it again, through s or
// any other slice. A nil s is ignored.
//
//go:norace
//go:nosplit
func (p *SlicePool[E]) Put(s []E) {
	if !engine.Inline {
		p.putSlow(s, "Put")
		return
	}
	a := p.state.Load()
	if a == nil || uint(cap(s)-1) >= a.quickLen {
		p.putSlow(s, "Put")
		return
	}
	if a.clears {
		clear(s[:cap(s)])
	}
	i := proc.Pin()
	first := unsafe.SliceData(s)
	size := cap(s) * int(unsafe.Sizeof(*first))
	if bin := (*engine.Bin[*E])(unsafe.Add(unsafe.Pointer(&a.bins), uintptr(classDown(cap(s)))*unsafe.Sizeof(a.bins[0]))); bin.Has(i) {
		own := bin.At(i)
		if own.CanFill(size) {
			own.SetSize(size)
			own.Fill(unsafe.Pointer(first))
			proc.Unpin()
			return
		}
		if cells := own.Cells(); cells != nil && own.CanPush(cells, size) {
			own.Push(cells, first, size)
			proc.Unpin()
			return
		}
	}
	proc.Unpin()
	a.keep(first, cap(s))
}

// keep is what is left of Put when the fast path has no room.
//
//go:noinline
func (a *arrays[E]) keep(first *E, capacity int) {
	a.Store.Put(&a.bins[sizeclass.Down(capacity)], engine.Item[*E]{Value: first, Size: capacity * elemSize[E]()})
}

// putSlow is Put, on behalf of the method named call.
//
//go:norace
func (p *SlicePool[E]) putSlow(s []E, call string) {
	a := p.ready()
	if s == nil {
		return
	}
	s = s[:cap(s)]
	it := engine.Item[*E]{Value: unsafe.SliceData(s), Size: len(s) * elemSize[E]()}
	fits := 0 < len(s) && len(s) <= a.maxLen
	wipe := fits && a.clears
	if check.Watched && check.Watching() {
		clearIf(wipe, s)
		putWatched(&a.Core, &a.bins[0], s)
		return
	}
	if check.Enabled {
		it.Ticket = check.Release(a.describe(s), call, func() { clearIf(wipe, s) })
	} else {
		clearIf(wipe, s)
	}
	switch {
	case fits && len(s) == a.maxLen: // where Get looks for it
		a.Store.Put(&a.bins[sizeclass.Up(len(s))], it)
	case fits:
		a.Store.Put(&a.bins[sizeclass.Down(len(s))], it)
	case it.Size > a.MaxSize:
		a.Store.Count(&a.bins[0], engine.TooLarge)
	default:
		a.Store.Count(&a.bins[0], engine.Dropped)
	}
}

func clearIf[E any](wanted bool, s []E) {
	if wanted {
		clear(s)
	}
}

// Clear lets go of every idle slice.
func (p *SlicePool[E]) Clear() { p.ready().Store.Clear() }

// Stats returns the pool's statistics. Grow and Append count as a Get and a Put
// when they change storage; Get(0) does not count.
func (p *SlicePool[E]) Stats() Stats { return Stats(p.ready().Store.Stats()) }
