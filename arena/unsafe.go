package arena

import (
	"reflect"
	"unsafe"

	"github.com/repool/repool/internal/layout"
)

// This file has all of the package's unsafe code. It rests on one rule: a chunk is
// allocated as a []T, and is only ever found again under T's key. So the collector
// knows its layout, and any pointer into it keeps all of it alive.

// A typeKey is the address of a type's descriptor, which never moves. Descriptors of
// different types differ. Should a type have two, as across plugins, it has two slabs.
type typeKey uintptr

// keyOf reads the type word of an interface, which is the first of its two words.
func keyOf[T any]() typeKey {
	var v any = (*T)(nil)
	return *(*typeKey)(unsafe.Pointer(&v))
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*(*T)(nil))) }

func holdsPointers[T any]() bool { return layout.HoldsPointers(reflect.TypeFor[T]()) }

// A chunk is an array of one type. used and size are in bytes, and multiples of the
// type's size. All bytes from used on are zero.
type chunk struct {
	first      unsafe.Pointer
	used, size int
}

// newChunk allocates a chunk for n values.
func newChunk[T any](n int) chunk {
	return chunk{first: unsafe.Pointer(unsafe.SliceData(make([]T, n))), size: n * sizeOf[T]()}
}

// takeOne and take hand out the next values of a chunk of Ts. The caller has seen
// that there is room for them, and they have a size. So the pointer lies inside the
// array, at the start of an element, and no two calls return the same bytes. A slice
// ends with its own capacity, so append cannot reach its neighbour.

func takeOne[T any](c *chunk) *T {
	p := unsafe.Add(c.first, c.used)
	c.used += int(unsafe.Sizeof(*(*T)(nil)))
	return (*T)(p)
}

func take[T any](c *chunk, n int) []T {
	p := unsafe.Add(c.first, c.used)
	c.used += n * int(unsafe.Sizeof(*(*T)(nil)))
	return unsafe.Slice((*T)(p), n)
}

// zero zeroes the used part of a chunk.
//
// A collection that is under way must be told of each pointer that is overwritten.
// Clearing a slice of pointers does that for the whole range at once, and takes the
// true layout from the allocation, so other words are not mistaken for pointers. A
// type with pointers has a whole number of words.
func (c chunk) zero(pointers bool) {
	if pointers {
		clear(unsafe.Slice((*unsafe.Pointer)(c.first), uintptr(c.used)/unsafe.Sizeof(c.first)))
	} else {
		clear(unsafe.Slice((*byte)(c.first), c.used))
	}
}

// A pool's store holds arenas in one bin, and the arrays of chunks in the others. Each
// pointer is converted back to what it was, since it comes from the bin that it went to.
type stored = unsafe.Pointer

func (a *Arena) stored() stored { return unsafe.Pointer(a) }
func arenaAt(p stored) *Arena   { return (*Arena)(p) }

// stringOf returns b as a string. The caller never writes to those bytes again.
func stringOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
