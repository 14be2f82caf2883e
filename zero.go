package repool

import (
	"reflect"
	"unsafe"

	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/proc"
)

// zero zeroes the target at p, whatever the collector is doing.
//
//go:norace
func (vt *valueType) zero(p unsafe.Pointer) {
	switch {
	case !engine.Inline:
		reflect.NewAt(vt.target, p).Elem().SetZero()
	case vt.pointers:
		// This gets the collector's bulk write barrier, which reads the true
		// layout from the allocation. It is several times faster than reflect.
		clear(unsafe.Slice((*unsafe.Pointer)(p), uintptr(vt.size)/unsafe.Sizeof(p)))
	default:
		clear(unsafe.Slice((*byte)(p), vt.size))
	}
}

// The sizes that Put zeroes without a call, by two stores that may overlap: one
// from each end. The stores have no write barrier, so the caller is pinned and has
// seen that the collector is not marking.
const (
	minZeroedInline = 8
	maxZeroedInline = 256
)

// marking is proc.Marking. Generic code is compiled in the user's package, where
// only functions of packages that it imports can be inlined.
func marking() bool { return proc.Marking() }

// zeroUpTo64 zeroes n bytes, from 8 to 64.
func zeroUpTo64(p unsafe.Pointer, n uintptr) {
	if n > 32 {
		*(*[32]byte)(p) = [32]byte{}
		*(*[32]byte)(unsafe.Add(p, n-32)) = [32]byte{}
	} else if n > 16 {
		*(*[16]byte)(p) = [16]byte{}
		*(*[16]byte)(unsafe.Add(p, n-16)) = [16]byte{}
	} else {
		*(*[8]byte)(p) = [8]byte{}
		*(*[8]byte)(unsafe.Add(p, n-8)) = [8]byte{}
	}
}

// zeroUpTo256 zeroes n bytes, from 65 to 256.
func zeroUpTo256(p unsafe.Pointer, n uintptr) {
	if n > 128 {
		*(*[128]byte)(p) = [128]byte{}
		*(*[128]byte)(unsafe.Add(p, n-128)) = [128]byte{}
	} else {
		*(*[64]byte)(p) = [64]byte{}
		*(*[64]byte)(unsafe.Add(p, n-64)) = [64]byte{}
	}
}
