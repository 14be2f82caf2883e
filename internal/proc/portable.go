//go:build purego || repoolportable

// Package proc stands in for the runtime's P indexes in a portable build.
package proc

import (
	"runtime"
	"unsafe"
)

// Exclusive reports whether a pinned goroutine is the only one with its index.
const Exclusive = false

var indexes = uint64(runtime.GOMAXPROCS(0))

// Pin returns a small index that spreads goroutines out. It is a hash of where
// the goroutine's stack lies, so one goroutine tends to keep its index.
func Pin() int {
	var onStack byte
	const golden, minStackShift = 0x9e3779b9, 11
	hash := uint32(uintptr(unsafe.Pointer(&onStack))>>minStackShift) * golden
	return int(uint64(hash) * indexes >> 32)
}

// Unpin does nothing.
func Unpin() {}

// Marking reports true, since the collector may be at work.
func Marking() bool { return true }
