//go:build !purego && !repoolportable

// Package proc ties a goroutine to its P, the scheduler's processor, for a few
// instructions. It is the only place that reaches into the runtime.
package proc

import _ "unsafe" // for go:linkname

// Exclusive reports whether a pinned goroutine is the only one with its index.
const Exclusive = true

// Pin keeps the goroutine on its P until [Unpin], and returns the P's index. In
// between, a panic, a blocking call or a user's callback is fatal.
//
// The runtime keeps both names for outside use; see go.dev/issue/67401.
//
//go:linkname Pin runtime.procPin
func Pin() int

// Unpin ends the section that [Pin] began.
//
//go:linkname Unpin runtime.procUnpin
func Unpin()

// Marking reports whether the collector must be told of pointers that are
// overwritten. That changes only while the world is stopped, so the answer holds
// for as long as the caller is pinned.
//
//go:norace
func Marking() bool { return writeBarrier.enabled }

// The runtime keeps this name for outside use too.
//
//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier struct {
	enabled bool
	_       [3]byte
	_       uint64
}
