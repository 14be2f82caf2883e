package engine

import (
	"sync/atomic"
	"unsafe"
)

// A View is a list of a bin's locals, indexed by P, that can be read without a
// lock. It only ever gets longer, keeping the locals that it had. GOMAXPROCS can
// change at any time, so it may have more or fewer than there are Ps. The zero
// value is empty.
type View[T any] struct {
	// Written under Store.mu, first before n; read in the other order.
	n     atomic.Uintptr
	first unsafe.Pointer // **Local[T]
}

// Has reports whether the view has a local for P p.
//
//go:norace
func (v *View[T]) Has(p int) bool { return uintptr(p) < v.n.Load() }

// At returns the local of P p, which Has has approved.
//
//go:norace
func (v *View[T]) At(p int) *Local[T] {
	return *(**Local[T])(unsafe.Add(v.first, uintptr(p)*unsafe.Sizeof(v.first)))
}

//go:norace
func (v *View[T]) all() []*Local[T] {
	n := v.n.Load()
	return unsafe.Slice((**Local[T])(atomic.LoadPointer(&v.first)), n)
}

//go:norace
func (v *View[T]) set(locals []*Local[T]) {
	atomic.StorePointer(&v.first, unsafe.Pointer(unsafe.SliceData(locals)))
	v.n.Store(uintptr(len(locals)))
}

// Mirror brings v, a copy of the first bin's view, up to date. A pool with one
// bin keeps such a copy in itself, which saves its fast path two loads. The store
// does not point back at it: that cycle would keep a finalizer from ever running
// on whatever contains the pool.
func (s *Store[T]) Mirror(v *View[T]) {
	if Inline && v.n.Load() != s.bins[0].n.Load() {
		s.mu.Lock()
		v.set(s.bins[0].all())
		s.mu.Unlock()
	}
}
