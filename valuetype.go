package repool

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/repool/repool/internal/layout"
	"github.com/repool/repool/internal/race"
)

// A valueType is what a Pool or FreeList needs to know of its T. It is worked out
// once for each type, never changes, and is read only by go:norace functions.
type valueType struct {
	name      string
	isPointer bool
	nilable   bool // T can be nil, and is if its first word is

	// These describe what T points to, or else T.
	target   reflect.Type
	size     int
	pointers bool
	layout   *layout.Layout
	padded   reflect.Type // target, in whole cache lines
}

var valueTypes sync.Map // from reflect.Type to *valueType

//go:norace
func valueTypeOf(t reflect.Type) (vt *valueType) {
	race.Apart(func() {
		known, ok := valueTypes.Load(t)
		if !ok {
			known, _ = valueTypes.LoadOrStore(t, newValueType(t))
		}
		vt = known.(*valueType)
	})
	return vt
}

func newValueType(t reflect.Type) *valueType {
	vt := &valueType{name: t.String(), target: t}
	switch t.Kind() {
	case reflect.Pointer:
		vt.target, vt.isPointer, vt.nilable = t.Elem(), true, true
	case reflect.Map, reflect.Slice, reflect.Chan, reflect.Func, reflect.Interface, reflect.UnsafePointer:
		vt.nilable = true
	}
	vt.size, vt.pointers, vt.layout = int(vt.target.Size()), layout.HoldsPointers(vt.target), layout.Of(vt.target)
	vt.padded = vt.target
	if spare := -vt.size & (cacheLine - 1); vt.isPointer && spare > 0 && vt.size < maxPadded {
		vt.padded = reflect.StructOf([]reflect.StructField{
			{Name: "Value", Type: vt.target},
			{Name: "Padding", Type: reflect.ArrayOf(spare, reflect.TypeFor[byte]())},
		})
	}
	return vt
}

// Two small values that are made one after the other lie in one cache line. If two
// Ps then reuse them, each write by one stalls the other. The runtime begins an
// allocation of whole lines, up to maxPadded, at the start of a line.
const (
	cacheLine = 64
	maxPadded = 512
)

// newZero returns a pointer to a new zero target.
//
//go:norace
func (vt *valueType) newZero(padded bool) unsafe.Pointer {
	if padded && !race.Enabled { // reflect's caches would order the pool's users
		return reflect.New(vt.padded).UnsafePointer()
	}
	return reflect.New(vt.target).UnsafePointer()
}

// firstWord returns the pointer that v is, or begins with.
func firstWord[T any](v T) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&v)) }
