package repool

import (
	"bytes"
	"reflect"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
)

// objectHandBytes is how much a P may keep to itself in a Pool or BufferPool.
const objectHandBytes = 512 << 10

// objects is the state of a Pool: its store, and what it knows of T.
type objects[T any] struct {
	bin        [1]engine.Bin[T]
	nilable    bool // T can be nil, and is if its first word is
	pointers   bool // the struct holds pointers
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
	s.structSize, s.pointers = int(s.structType.Size()), holdsPointers(s.structType)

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
	case (p.MaxSize > 0 || p.MaxBytes > 0) && p.Size == nil && s.pointers:
		set.refuse("MaxSize and MaxBytes cannot see the slices, maps or pointers in a %v; set Size to return the bytes that a value holds", s.structType)
	}
	s.init(set, s.bin[:], objectHandBytes)
	return publish(&p.state, s, &s.core, p.Name)
}

// holdsPointers reports whether a t has any word that the collector follows.
func holdsPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && holdsPointers(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if holdsPointers(f.Type) {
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

//go:norace
func (s *objects[T]) isNil(v T) bool { return s.nilable && firstWord(v) == nil }

// newZero returns a pointer to a new zero struct. T is a pointer type.
//
//go:norace
func (s *objects[T]) newZero() T {
	p := reflect.New(s.structType).UnsafePointer()
	return *(*T)(unsafe.Pointer(&p))
}

// zero clears the struct that v points to.
//
//go:norace
func (s *objects[T]) zero(v T) {
	switch p := firstWord(v); {
	case !s.pointers:
		clear(unsafe.Slice((*byte)(p), s.structSize))
	case engine.Inline:
		// Clearing pointers gets the collector's write barrier, which takes the
		// true layout from the allocation. It is several times faster than reflect.
		clear(unsafe.Slice((*unsafe.Pointer)(p), uintptr(s.structSize)/unsafe.Sizeof(p)))
	default:
		reflect.NewAt(s.structType, p).Elem().SetZero()
	}
}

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
