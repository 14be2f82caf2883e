package check

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"unsafe"
)

// Poison fills released bytes. It is not valid UTF-8 when repeated, and makes
// an absurd integer of any width.
const Poison = 0xDB

// A Region is a piece of a pooled value's memory. An empty one is not tracked.
type Region struct {
	Ptr unsafe.Pointer
	Len int
	// Scratch says that the contents hold no pointers and need not survive, so
	// they are poisoned. Other regions get a checksum.
	Scratch bool

	sum uint64
}

// Bytes returns the scratch region of b, up to its capacity.
func Bytes(b []byte) Region {
	return Region{Ptr: unsafe.Pointer(unsafe.SliceData(b)), Len: cap(b), Scratch: true}
}

var (
	seed   = maphash.MakeSeed()
	poison = []byte{Poison}
)

//go:norace
func (r *Region) span() span { return span{uintptr(r.Ptr), uintptr(r.Ptr) + uintptr(r.Len)} }

//go:norace
func (r *Region) bytes() []byte { return unsafe.Slice((*byte)(r.Ptr), r.Len) }

// seal makes later changes to the region detectable.
//
//go:norace
func (r *Region) seal() {
	b := r.bytes()
	if !r.Scratch {
		r.sum = maphash.Bytes(seed, b)
		return
	}
	b[0] = Poison
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}

// changed reports whether the region has been written to since seal.
//
//go:norace
func (r *Region) changed() bool {
	if r.Scratch {
		return bytes.Count(r.bytes(), poison) != r.Len
	}
	return r.Len > 0 && maphash.Bytes(seed, r.bytes()) != r.sum
}

// damage describes how a changed region differs.
//
//go:norace
func (r *Region) damage() string {
	for i, c := range r.bytes() {
		if r.Scratch && c != Poison {
			return fmt.Sprintf("byte %d of %d became %#02x", i, r.Len, c)
		}
	}
	return "its contents changed"
}
