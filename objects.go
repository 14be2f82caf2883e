package repool

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/poolcore"
	"github.com/repool/repool/internal/race"
)

const (
	// objectStackBytes is how much a P may keep to itself in a pool with one bin.
	objectStackBytes = 256 << 10
	// smallObject is half the size from which a value may be dropped as outsized.
	smallObject = 16 << 10
)

// objectFront is the part of a Pool or FreeList that lies in the pool itself.
type objectFront[T any] struct {
	view  engine.View[T]             // a copy of the bin's
	put   atomic.Uint32              // a putPath; set once, after state
	state atomic.Pointer[objects[T]] // nil before the first use
}

// A putPath says what Put does before it keeps a value. A path from
// minZeroedInline on zeroes that many bytes.
type putPath = uint32

const (
	putGeneral putPath = iota // it has no fast path
	putAsItIs
	putAfterReset
	putAfterZeroCall
)

// objects is the state of a Pool or FreeList.
type objects[T any] struct {
	bin engine.Bin[T]
	*valueType
	objectOptions[T]
	poolcore.Core[T]

	// newSize is the size of a value fresh from New: 0 until a large value has been
	// put, and then -1 until New has made another.
	newSize atomic.Int64
}

// objectOptions are the fields that only a Pool or FreeList has.
type objectOptions[T any] struct {
	sizeOf    func(T) int
	reset     func(T)
	zeroes    bool
	unchecked bool
}

// setUp publishes the pool's state, unless another goroutine is first, or panics
// if its limits cannot be kept.
//
//go:norace
func (f *objectFront[T]) setUp(set *poolcore.Settings, vt *valueType, options objectOptions[T]) *objects[T] {
	if (set.MaxSize > 0 || set.MaxBytes > 0) && options.sizeOf == nil && vt.pointers {
		set.Refuse("MaxSize and MaxBytes cannot see the slices, maps or pointers in a %v; set Size to return the bytes that a value holds", vt.target)
	}
	s := &objects[T]{valueType: vt, objectOptions: options}
	config := engine.Config{OneBin: true, StackBytes: objectStackBytes, SmallSize: smallObject, Unchecked: options.unchecked}
	config.Slots = vt.nilable && unsafe.Sizeof(*new(T)) == unsafe.Sizeof(uintptr(0))
	if s.sizeOf == nil {
		config.UniformSize = vt.size
	}
	s.Init(set, config)
	if poolcore.Publish(&f.state, s, &s.Core, set.Name) && engine.Inline && 0 < config.UniformSize && vt.size <= s.MaxSize {
		f.put.Store(s.putPath())
	}
	return poolcore.Load(&f.state)
}

func (s *objects[T]) putPath() putPath {
	switch {
	case s.reset != nil:
		return putAfterReset
	case !s.zeroes:
		return putAsItIs
	case minZeroedInline <= s.size && s.size <= maxZeroedInline:
		return putPath(s.size)
	}
	return putAfterZeroCall
}

// mayBeNil reports whether v begins with a word of zeroes, as a nil value does.
func mayBeNil[T any](v T) bool {
	return unsafe.Sizeof(v) > 0 && unsafe.Alignof(v) >= unsafe.Alignof(uintptr(0)) && *(*uintptr)(unsafe.Pointer(&v)) == 0
}

// take is the slow path of Get. In a checked build the caller goes on to lend.
//
//go:norace
func (f *objectFront[T]) take(s *objects[T]) (engine.Item[T], bool) {
	it, ok := s.Store.Get(&s.bin)
	s.Store.Mirror(&s.bin, &f.view)
	return it, ok
}

// putGeneral is Put for every kind of pool and value.
//
//go:norace
func (f *objectFront[T]) putGeneral(s *objects[T], v T) {
	if s.nilable && firstWord(v) == nil {
		return
	}
	it := engine.Item[T]{Value: v, Size: s.size}
	if s.sizeOf != nil {
		it.Size = max(s.sizeOf(v), 0)
	}
	if check.Watched && s.watched() {
		s.clean(v)
		putWatched(&s.Core, &s.bin, v)
		return
	}
	if check.Enabled && !s.unchecked {
		it.Ticket = s.release(v)
	} else {
		s.clean(v)
	}
	switch {
	case it.Size > s.MaxSize:
		s.Store.Count(&s.bin, engine.TooLarge)
	case s.sizeOf == nil:
		f.keep(s, it)
	case it.Size <= smallObject || !s.Store.Outsized(&s.bin, it.Size, s.useOf(it.Size)):
		s.Store.Put(&s.bin, it)
		s.Store.Mirror(&s.bin, &f.view)
	}
}

//go:norace
func (s *objects[T]) clean(v T) {
	if s.reset != nil {
		s.reset(v)
	} else if s.zeroes {
		s.zero(firstWord(v))
	}
}

// keepClean is what is left of Put when the fast path has no room.
func (f *objectFront[T]) keepClean(v T) {
	s := f.state.Load()
	f.keep(s, engine.Item[T]{Value: v, Size: s.size})
}

// keep keeps a clean value, in a pool that has no Size.
//
//go:norace
func (f *objectFront[T]) keep(s *objects[T], it engine.Item[T]) {
	if s.pointers && !s.zeroes { // so it can have grown
		e := s.estimate(it.Value)
		if e.Size > smallObject {
			e.Use = s.useOf(e.Size)
		}
		s.Store.PutEstimated(&s.bin, it, e)
	} else {
		s.Store.Put(&s.bin, it)
	}
	s.Store.Mirror(&s.bin, &f.view)
}

//go:norace
func (s *objects[T]) estimate(v T) (e engine.Estimate) {
	if s.isPointer {
		e.Size, e.Hidden = s.layout.Measure(firstWord(v))
	} else {
		e.Size, e.Hidden = s.layout.Measure(unsafe.Pointer(&v))
	}
	return e
}

// useOf returns what is known of the last use of a large value. One that New makes
// nearly as large, such as a compressor, is not worth replacing.
//
//go:norace
func (s *objects[T]) useOf(size int) engine.Use {
	race.Disable()
	newSize := s.newSize.Load()
	if newSize == 0 {
		s.newSize.CompareAndSwap(0, -1)
	}
	race.Enable()
	if int64(size/4) < newSize {
		return engine.UseFull
	}
	return engine.UseUnknown
}

// made notes the size of a value fresh from New, if useOf has asked for it.
//
//go:norace
func (s *objects[T]) made(v T) {
	race.Disable()
	asked := s.newSize.Load() < 0
	race.Enable()
	if !asked || s.nilable && firstWord(v) == nil {
		return
	}
	var size int
	if s.sizeOf != nil {
		size = s.sizeOf(v)
	} else {
		size = s.estimate(v).Size
	}
	race.Disable()
	s.newSize.Store(int64(max(size, 1)))
	race.Enable()
}

//go:norace
func typeOf[T any]() *valueType { return valueTypeOf(reflect.TypeFor[T]()) }
