package engine

import (
	"sync/atomic"
	"unsafe"
)

// maxSlotSize is the largest value that a slot takes.
const maxSlotSize = 64 << 10

// A Slot holds one pointer for a P, in front of its private stack. Most uses are
// a Get followed by a Put, and the slot serves those with a load and a store.
//
// Since it is a single word, a sweep can empty it without the P's help: a Take
// under way still has the only copy. A store with a budget keeps its slots
// closed, because a Fill under way could outlast the budget's say.
type Slot struct {
	_ [0]atomic.Uint64 // aligns the counters on a 32-bit machine

	// Only the slot's P writes these, while pinned; a sweep may also clear value.
	fills, takes counter // since the last tally
	value        unsafe.Pointer
	size         uint32 // of value; the fast path leaves it alone if the store has a UniformSize

	// Fill takes smaller values; 0 closes the slot. Guarded by PerP.mu, but the
	// slot's P reads it without.
	sizeBound uint32
}

// Peek returns the value in the slot, or nil. As for Take, CanFill and Fill, the
// caller is pinned to the slot's P.
//
//go:norace
func (s *Slot) Peek() unsafe.Pointer { return s.value }

// Take claims the value that Peek returned.
//
//go:norace
func (s *Slot) Take() {
	s.takes.add(1)
	s.value = nil
}

// CanFill reports whether the slot would take a value of the given size.
func (s *Slot) CanFill(size int) bool { return s.value == nil && uint(size) < uint(s.sizeBound) }

// Fill puts a value in the slot.
func (s *Slot) Fill(v unsafe.Pointer) {
	s.fills.add(1)
	s.value = v
}

// SetSize goes with Fill in a store without a UniformSize.
func (s *Slot) SetSize(size int) { s.size = uint32(size) }

// Size returns the size of the value that Peek returned.
func (s *Slot) Size() int { return int(s.size) }

//go:norace
func (s *Slot) slotFull() bool { return atomic.LoadPointer(&s.value) != nil }

// openSlot lets the fast path fill the slot of an entered PerP.
//
//go:norace
func (p *PerP[T]) openSlot(uniformSize int) {
	p.sizeBound, p.slotAge = maxSlotSize+1, 0
	if uniformSize > 0 {
		p.SetSize(uniformSize)
	}
}

// fillSlot puts a value in the slot of an entered PerP, open or not, if it fits.
//
//go:norace
func (p *PerP[T]) fillSlot(it Item[T]) bool {
	if p.Peek() != nil || it.Size > maxSlotSize {
		return false
	}
	p.slotAge = 0
	p.SetSize(it.Size)
	p.Fill(*(*unsafe.Pointer)(unsafe.Pointer(&it.Value)))
	return true
}

// takeSlot empties the slot of an entered PerP.
//
//go:norace
func (p *PerP[T]) takeSlot() (it Item[T], ok bool) {
	v := p.Peek()
	if v == nil {
		return it, false
	}
	p.Take()
	*(*unsafe.Pointer)(unsafe.Pointer(&it.Value)), it.Size = v, p.Size()
	return it, true
}

// expireSlot closes and ages the slot of a locked PerP, empties it if it is older
// than maxAge, and reports whether it may hold a value.
//
//go:norace
func (p *PerP[T]) expireSlot(maxAge int) (left bool) {
	wasOpen := p.sizeBound != 0 // so a Fill may be under way
	p.sizeBound = 0
	if p.slotAge = min(p.slotAge, uint8(maxAge)) + 1; int(p.slotAge) > maxAge && atomic.SwapPointer(&p.value, nil) != nil {
		p.slotSwept++
	}
	return wasOpen || p.slotFull()
}

// slotExpired returns the number of values that sweeps took since the last tally,
// and no Get did. At rest that is the values unaccounted for. While the P is at
// work that figure can be off either way, and the count of sweeps bounds it.
//
//go:norace
func (p *PerP[T]) slotExpired() uint64 {
	if p.slotSwept == 0 {
		return 0
	}
	takes := p.takes.load()
	n := int64(p.fills.load() - takes)
	if p.slotWasFull {
		n++
	}
	if p.slotFull() {
		n--
	}
	return uint64(min(max(n, 0), int64(p.slotSwept)))
}
