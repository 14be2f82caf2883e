//go:build repooltest

package check

import "unsafe"

// Watched reports whether "repool test" is building the program. It sets the
// repooltest tag, and adds the functions below to the standard library.
const Watched = true

// Watching reports whether the process watches its pools. One that a test starts
// may not, and then its pools must work as usual.
func Watching() bool { return poolwatchOn() }

// A Watch is a pool as "repool test" knows it. A watched pool reuses nothing.
type Watch struct {
	name  string
	state unsafe.Pointer
}

// Init gives the pool the name under which it is listed.
func (w *Watch) Init(name string) { w.name = name }

// Get notes a Get, of the value that create makes. It may call create twice, and
// the last value counts. With no create, the caller is to make the value.
//
//go:norace
func (w *Watch) Get(create func() any) { poolwatchGet(&w.state, w.name, create) }

// Put notes that v is given back. The pool must not touch it again.
//
//go:norace
func (w *Watch) Put(v any) { poolwatchPut(&w.state, w.name, nil, v) }

// PutPart notes that n bytes at p, which belonged to owner, are given back.
//
//go:norace
func (w *Watch) PutPart(owner any, p unsafe.Pointer, n int, pointers bool) {
	poolwatchPutPart(&w.state, w.name, owner, p, n, pointers)
}

//go:linkname poolwatchPutPart sync.poolwatchPutPart
func poolwatchPutPart(state *unsafe.Pointer, name string, owner any, p unsafe.Pointer, n int, pointers bool)

//go:linkname poolwatchOn sync.poolwatchOn
func poolwatchOn() bool

//go:linkname poolwatchGet sync.poolwatchGet
func poolwatchGet(state *unsafe.Pointer, name string, create func() any) (v any, watched bool)

//go:linkname poolwatchPut sync.poolwatchPut
func poolwatchPut(state *unsafe.Pointer, name string, create func() any, v any) (watched bool)
