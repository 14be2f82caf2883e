//go:build !repooltest

package check

import "unsafe"

// Watched reports whether "repool test" is building the program. This is the
// build without it; watch_on.go has the documentation.
const Watched = false

// Watching returns false.
func Watching() bool { return false }

// A Watch takes no space.
type Watch struct{}

// Init does nothing.
func (*Watch) Init(string) {}

// Get does nothing.
func (*Watch) Get(func() any) {}

// PutPart does nothing.
func (*Watch) PutPart(any, unsafe.Pointer, int, bool) {}

// Put does nothing.
func (*Watch) Put(any) {}
