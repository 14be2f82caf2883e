package repool

import (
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
		check.Lend(check.Object(s.What, it.Value), it.Ticket)
	}
}

// release cleans v, and notes that it is given back.
//
//go:norace
func (s *objects[T]) release(v T) check.Ticket {
	return check.ReleaseObject(s.What, v, func() { s.clean(v) })
}

//go:norace
func (a *arrays[E]) describe(s []E) check.Value {
	return check.Value{What: a.What, Regions: [3]check.Region{{
		Ptr: unsafe.Pointer(unsafe.SliceData(s)), Len: cap(s) * elemSize[E](), Scratch: !a.pointers,
	}}}
}
