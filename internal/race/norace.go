//go:build !race

// Package race keeps a pool's own synchronization from the race detector. This
// is the build without one; race.go has the documentation.
package race

import "unsafe"

// Enabled reports whether the race detector is on.
const Enabled = false

// Disable does nothing.
func Disable() {}

// Enable does nothing.
func Enable() {}

// Release does nothing.
func Release(unsafe.Pointer) {}

// Acquire does nothing.
func Acquire(unsafe.Pointer) {}

// Write does nothing.
func Write(unsafe.Pointer, int) {}

// Apart calls f.
func Apart(f func()) { f() }

// Unordered calls f.
func Unordered(f func()) { f() }
