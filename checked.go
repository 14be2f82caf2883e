package repool

import (
	"reflect"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
)

// This file tells checked mode about the pools' values. Nothing in it is called
// without the repoolcheck tag.

// lend notes that a value leaves its Pool or FreeList.
//
//go:norace
func (s *objects[T]) lend(it engine.Item[T]) {
	if !s.unchecked {
		check.Lend(s.describe(it.Value), it.Ticket)
	}
}

// release cleans v, and notes that it is given back.
//
//go:norace
func (s *objects[T]) release(v T) check.Ticket {
	return check.Release(s.describe(v), "Put", func() { s.clean(v) })
}

// describe returns what v points to, if anything. An interface that holds a
// pointer counts.
//
//go:norace
func (s *objects[T]) describe(v T) check.Value {
	d := check.Value{What: s.What}
	if rv := reflect.ValueOf(v); rv.Kind() == reflect.Pointer && !rv.IsNil() {
		d.Regions[0] = check.Region{Ptr: rv.UnsafePointer(), Len: int(rv.Type().Elem().Size())}
	}
	return d
}

//go:norace
func (a *arrays[E]) describe(s []E) check.Value {
	return check.Value{What: a.What, Regions: [3]check.Region{{
		Ptr: unsafe.Pointer(unsafe.SliceData(s)), Len: cap(s) * elemSize[E](), Scratch: !a.pointers,
	}}}
}
