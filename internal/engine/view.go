package engine

import (
	"sync/atomic"
	"unsafe"
)

// A View is a bin's array of PerPs, which can be read without a lock. It is only
// ever replaced by a longer one. GOMAXPROCS can change at any time, so it may have
// more or fewer than there are Ps. The zero value is empty.
type View[T any] struct {
	// Written under Store.mu, first before n; read in the other order.
	n     atomic.Uintptr
	first unsafe.Pointer // *PerP[T]
}

// Has reports whether the view has a PerP for P i.
//
//go:norace
func (v *View[T]) Has(i int) bool { return uintptr(i) < v.n.Load() }

// At returns the PerP of P i, which Has has approved.
//
//go:norace
func (v *View[T]) At(i int) *PerP[T] {
	return (*PerP[T])(unsafe.Add(v.first, uintptr(i)*unsafe.Sizeof(*(*PerP[T])(nil))))
}

//go:norace
func (v *View[T]) all() []PerP[T] {
	n := v.n.Load()
	return unsafe.Slice((*PerP[T])(atomic.LoadPointer(&v.first)), n)
}

//go:norace
func (v *View[T]) set(all []PerP[T]) {
	atomic.StorePointer(&v.first, unsafe.Pointer(unsafe.SliceData(all)))
	v.n.Store(uintptr(len(all)))
}

// Mirror brings v, a copy of b's view, up to date. A pool with one bin keeps such
// a copy in itself, which saves its fast path a load. The store does not point back
// at it: that cycle would keep a finalizer from ever running on whatever contains
// the pool. A copy that lags is harmless, since a superseded PerP serves only its
// own P, and stays closed once that P has emptied it.
func (s *Store[T]) Mirror(b *Bin[T], v *View[T]) {
	if Inline && v.n.Load() != b.n.Load() {
		s.mu.Lock()
		v.set(b.all())
		s.mu.Unlock()
	}
}
