package repool

import (
	"bytes"
	"cmp"
	"math"
	"reflect"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
)

// objectHandBytes is how much a P may keep to itself in a Pool or BufferPool.
const objectHandBytes = 256 << 10

// objects is the state of a Pool: its store, and what it knows of T.
type objects[T any] struct {
	bin        [1]engine.Bin[T]
	nilable    bool    // T can be nil, and is if its first word is
	clean      func(T) // nil if the pool is Dirty
	structSize int
	structType reflect.Type // what T points to, or else T
	core[T]
}

// setUp makes the pool's state, or panics if the pool cannot keep its word.
func (p *Pool[T]) setUp() *objects[T] {
	t := reflect.TypeFor[T]()
	s := &objects[T]{structType: t}
	switch t.Kind() {
	case reflect.Pointer:
		s.structType, s.nilable = t.Elem(), true
	case reflect.Map, reflect.Slice, reflect.Chan, reflect.Func, reflect.Interface, reflect.UnsafePointer:
		s.nilable = true
	}
	s.structSize = int(s.structType.Size())

	set := settings{"Pool[" + t.String() + "]", t.String(), p.Name, p.MaxSize, p.MaxBytes, p.IdleTimeout}
	zeroes := p.Reset == nil && !p.Dirty
	switch {
	case p.New == nil && t.Kind() != reflect.Pointer:
		set.refuse("New is nil and %v is not a pointer type; set New, or pool pointers (for slices, use a SlicePool)", t)
	case p.Reset != nil && p.Dirty:
		set.refuse("both Reset and Dirty are set; keep Reset to clean values at Put, or Dirty to leave them as they are")
	case zeroes && p.New != nil:
		set.refuse("New is set, so zeroing at Put would undo its work; set Reset to clean values, or Dirty to keep the last user's data")
	case zeroes && s.structType == reflect.TypeFor[bytes.Buffer]():
		set.refuse("zeroing a bytes.Buffer at Put would throw away its storage; use a BufferPool")
	case zeroes && s.structType.Kind() == reflect.Slice:
		set.refuse("zeroing a %v at Put would throw away its storage; use a SlicePool", s.structType)
	case (p.MaxSize > 0 || p.MaxBytes > 0) && p.Size == nil && holdsPointers(s.structType):
		set.refuse("MaxSize and MaxBytes cannot see the slices, maps or pointers in a %v; set Size to return the bytes that a value holds", s.structType)
	}
	config := engine.Config{HandBytes: objectHandBytes}
	if p.Size == nil {
		config.UniformSize = s.structSize
	}
	quick := engine.Inline && s.nilable && 0 < config.UniformSize && config.UniformSize <= cmp.Or(p.MaxSize, math.MaxInt)
	config.Slots = quick && t.Size() == unsafe.Sizeof(uintptr(0))
	s.init(set, s.bin[:], config)
	if s.clean = p.Reset; zeroes {
		s.clean = zeroer[T](s.structType)
	}
	if publish(&p.state, s, &s.core, p.Name) && quick {
		p.clean = s.clean
		p.quick.Store(true)
	}
	return load(&p.state)
}

// holdsPointers reports whether a t has any word that the collector follows.
func holdsPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && holdsPointers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if holdsPointers(t.Field(i).Type) {
				return true
			}
		}
		return false
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.String, reflect.Chan,
		reflect.Func, reflect.Interface, reflect.UnsafePointer:
		return true
	}
	return false
}

// firstWord returns the pointer that v is, or begins with.
func firstWord[T any](v T) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&v)) }

// newZero returns a pointer to a new zero struct. T is a pointer type.
//
//go:norace
func (s *objects[T]) newZero() T {
	p := reflect.New(s.structType).UnsafePointer()
	return *(*T)(unsafe.Pointer(&p))
}

// zeroer returns a function that zeroes the struct, of type t, that a T points to.
func zeroer[T any](t reflect.Type) func(T) {
	switch size := t.Size(); {
	case !engine.Inline:
		return zeroPortably[T]
	case !holdsPointers(t):
		return func(v T) { clear(unsafe.Slice((*byte)(firstWord(v)), size)) }
	default:
		// This gets the collector's bulk write barrier, which reads the true
		// layout from the allocation. It is several times faster than reflect.
		words := size / unsafe.Sizeof(uintptr(0))
		return func(v T) { clear(unsafe.Slice((*unsafe.Pointer)(firstWord(v)), words)) }
	}
}

func zeroPortably[T any](v T) { reflect.ValueOf(v).Elem().SetZero() }

// describe returns v for checked mode, which tracks what it points to, if
// anything. An interface that holds a pointer counts.
//
//go:norace
func (s *objects[T]) describe(v T) check.Value {
	d := check.Value{What: s.what}
	if rv := reflect.ValueOf(v); rv.Kind() == reflect.Pointer && !rv.IsNil() {
		d.Regions[0] = check.Region{Ptr: rv.UnsafePointer(), Len: int(rv.Type().Elem().Size())}
	}
	return d
}
