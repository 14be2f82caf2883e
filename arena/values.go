package arena

import "slices"

// New returns a pointer to a zero T, as new does. It lasts until a is reset or put.
func New[T any](a *Arena) *T {
	if a == nil {
		return new(T)
	}
	if s := a.find(keyOf[T]()); s != nil && s.used < s.size {
		return takeOne[T](&s.chunk)
	}
	return &makeSlow[T](a, 1, 1)[0]
}

// Of returns a pointer to a copy of v. Of(a, T{…}) takes the place of &T{…}.
func Of[T any](a *Arena, v T) *T {
	p := New[T](a)
	*p = v
	return p
}

// Make returns a slice that is zero up to its capacity, as make does, and panics
// where make would. It lasts until a is reset or put. The built-in append moves it
// to the heap once it is full; [Append] stays in the arena.
func Make[E any](a *Arena, len, cap int) []E {
	if a == nil {
		return make([]E, len, cap)
	}
	// A capacity that passes the second test is too small to overflow in the third.
	if s := a.find(keyOf[E]()); s != nil && uint(cap-1) < maxKept && uint(len) <= uint(cap) &&
		sizeOf[E]() <= maxKept && cap*sizeOf[E]() <= s.size-s.used {
		return take[E](&s.chunk, cap)[:len]
	}
	return makeSlow[E](a, len, cap)
}

func makeSlow[E any](a *Arena, len, cap int) []E {
	a.mustBeInUse()
	size := sizeOf[E]()
	if size == 0 || cap <= 0 || uint(len) > uint(cap) || cap > maxChunk/size {
		return make([]E, len, cap) // it needs no storage, is too large to reuse, or panics
	}
	s := a.find(keyOf[E]())
	if s == nil {
		s = a.addSlab(keyOf[E](), size, holdsPointers[E]())
	}
	return take[E](a.chunkWithRoom(s, cap, newChunk[E]), cap)[:len]
}

// Append appends v to s, as append does. If that takes new storage, it comes from
// the arena, and lasts until a is reset or put. s may have been made anywhere.
func Append[S ~[]E, E any](a *Arena, s S, v ...E) S {
	need := len(s) + len(v)
	if a == nil || need <= cap(s) { // also if it has overflowed, for append to panic
		a.mustBeInUse()
		return append(s, v...)
	}
	// Outgrown storage stays until the arena ends, and doubling keeps the sum of it least.
	grown := Make[E](a, need, max(need, 2*cap(s)))
	copy(grown[copy(grown, s):], v)
	return grown
}

// Clone returns a copy of s, as slices.Clone does. It lasts until a is reset or put.
func Clone[S ~[]E, E any](a *Arena, s S) S {
	if a == nil || len(s) == 0 {
		a.mustBeInUse()
		return slices.Clone(s)
	}
	clone := Make[E](a, len(s), len(s))
	copy(clone, s)
	return clone
}
