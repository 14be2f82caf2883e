//go:build race

// Package race keeps a pool's own synchronization from the race detector.
//
// A lock inside a pool would order all of the pool's users, and so hide their
// races with each other. Pools run between [Disable] and [Enable] instead, in
// functions marked go:norace, and declare just the order that they promise:
// from the Put of a value to the Get that returns it. Such functions must avoid
// maps, copy and append, which report from inside the runtime.
//
// Without -race, every function here costs nothing.
package race

import (
	"runtime"
	"unsafe"
)

// Enabled reports whether the race detector is on.
const Enabled = true

// Disable hides the goroutine's synchronization until [Enable]. Calls nest.
func Disable() { runtime.RaceDisable() }

// Enable undoes [Disable].
func Enable() { runtime.RaceEnable() }

// Release orders what the goroutine has done before a later Acquire of p.
func Release(p unsafe.Pointer) { runtime.RaceRelease(p) }

// Acquire is the other half of [Release].
func Acquire(p unsafe.Pointer) { runtime.RaceAcquire(p) }

// Write tells the detector that the goroutine wrote n bytes at p. It is not
// inlined, so that a report names its caller.
//
//go:noinline
func Write(p unsafe.Pointer, n int) { runtime.RaceWriteRange(p, n) }

var apart byte // each call of Apart is ordered after those that have returned

// Apart runs f, ordinary code with ordinary locks, without letting those locks
// order the caller after anyone. The caller may read what f wrote only from code
// marked go:norace. Call it outside Disable.
func Apart(f func()) {
	Unordered(func() {
		runtime.RaceAcquire(unsafe.Pointer(&apart))
		f()
		runtime.RaceReleaseMerge(unsafe.Pointer(&apart))
	})
}

// Unordered runs f on a goroutine that the detector takes to follow what the
// caller has done, and to precede nothing but what f itself releases. So what f
// writes races with any later access, even the caller's. Call it outside Disable.
func Unordered(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	Disable()
	<-done
	Enable()
}
