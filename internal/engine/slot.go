package engine

import (
	"sync/atomic"
	"unsafe"
)

// maxSlotSize is the largest value that a slot takes.
const maxSlotSize = 64 << 10

// A Slot holds one pointer for a P, in front of its hand. Most uses are a Get
// followed by a Put, and the slot serves those with a load and a store.
//
// Since it is a single word, a sweep can empty it without the P's help: a Take
// under way still has the only copy. A store with a budget keeps its slots
// closed, because a Fill under way could outlast the budget's say.
type Slot struct {
	// Only the slot's P writes these, while pinned; a sweep may also clear value.
	fills, takes counter
	value        unsafe.Pointer
	size         int // of value; left alone if the store has a UniformSize

	// Guarded by Local.mu, but the slot's P reads sizeBound without it.
	sizeBound uintptr // Fill takes smaller values; 0 closes the slot
	age       int     // sweeps since it was opened
	swept     uint64  // values cleared, or more: a Take may have won the race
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
func (s *Slot) CanFill(size int) bool { return s.value == nil && uintptr(size) < s.sizeBound }

// Fill puts a value in the slot.
func (s *Slot) Fill(v unsafe.Pointer) {
	s.fills.add(1)
	s.value = v
}

// SetSize goes with Fill in a store without a UniformSize.
func (s *Slot) SetSize(size int) { s.size = size }

// Size returns the size of the value that Peek returned.
func (s *Slot) Size() int { return s.size }

// openSlot lets the slot be filled. The caller has entered its local.
//
//go:norace
func (s *Slot) openSlot(uniformSize int) {
	s.sizeBound, s.age = maxSlotSize+1, 0
	if uniformSize > 0 {
		s.size = uniformSize
	}
	s.swept = s.slotExpired() // exact, since its P is here
}

// expireSlot closes and ages the slot, empties it if it is older than maxAge, and
// reports whether it may hold a value.
//
//go:norace
func (s *Slot) expireSlot(maxAge int) (left bool) {
	wasOpen := s.sizeBound != 0 // so a Fill may be under way
	s.sizeBound = 0
	if s.age = min(s.age, maxAge) + 1; s.age > maxAge && atomic.SwapPointer(&s.value, nil) != nil {
		s.swept++
	}
	return wasOpen || s.slotFull()
}

//go:norace
func (s *Slot) slotFull() bool { return atomic.LoadPointer(&s.value) != nil }

// slotExpired returns the number of values that sweeps took and no Get did. At
// rest that is the values unaccounted for. During a Fill or Take, that figure can
// be one too high, so swept caps it.
//
//go:norace
func (s *Slot) slotExpired() uint64 {
	takes := s.takes.load()
	n := s.fills.load() - takes
	if n > 0 && s.slotFull() {
		n--
	}
	return min(n, s.swept)
}

// takeSlot empties the slot of an entered local, and counts a hit.
//
//go:norace
func (l *Local[T]) takeSlot() (it Item[T], ok bool) {
	v := l.Peek()
	if v == nil {
		return it, false
	}
	l.Take()
	*(*unsafe.Pointer)(unsafe.Pointer(&it.Value)), it.Size = v, l.size
	return it, true
}
