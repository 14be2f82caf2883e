// Package layout says where the values of a type keep their pointers, and from
// that, how much storage a value is seen to hold.
package layout

import (
	"reflect"
	"unsafe"
)

// maxWords bounds the work for one value. What a type has beyond that many
// pointers counts as hidden.
const maxWords = 64

// A Layout lists the pointers of one type. It never changes once it is made.
type Layout struct {
	size      int
	words     []word
	truncated bool
}

// A word is a pointer, or the capacity or length that goes with one.
type word struct {
	offset   uintptr
	unitSize int  // bytes held for each unit of the word; 0 for a pointer
	hides    bool // if the word is not zero, the value holds more than can be seen
}

// Of returns the layout of t.
func Of(t reflect.Type) *Layout {
	l := &Layout{size: int(t.Size())}
	l.add(t, 0)
	return l
}

func (l *Layout) add(t reflect.Type, offset uintptr) {
	const wordSize = unsafe.Sizeof(uintptr(0))
	if !HoldsPointers(t) {
		return
	}
	if l.truncated = len(l.words) == maxWords; l.truncated {
		return
	}
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			l.add(t.Field(i).Type, offset+t.Field(i).Offset)
		}
	case reflect.Array:
		for i := 0; i < t.Len() && !l.truncated; i++ {
			l.add(t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
	case reflect.String:
		l.words = append(l.words, word{offset + wordSize, 1, false})
	case reflect.Slice:
		l.words = append(l.words, word{offset + 2*wordSize, int(t.Elem().Size()), HoldsPointers(t.Elem())})
	default:
		l.words = append(l.words, word{offset, 0, true})
	}
}

// Measure returns the bytes of the value at p, with those of its own slices and
// strings, and whether it points to anything else.
//
// It follows no pointer, and reads one word at a time. What a value points to may
// be shared and changing, and a goroutine of its own may still be at work on it.
//
//go:norace
func (l *Layout) Measure(p unsafe.Pointer) (size int, hidden bool) {
	size, hidden = l.size, l.truncated
	for _, w := range l.words {
		if n := *(*int)(unsafe.Add(p, w.offset)); n != 0 {
			size += n * w.unitSize
			hidden = hidden || w.hides
		}
	}
	return max(size, l.size), hidden
}

// HoldsPointers reports whether a t has any word that the collector follows.
func HoldsPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && HoldsPointers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if HoldsPointers(t.Field(i).Type) {
				return true
			}
		}
		return false
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.String, reflect.Chan,
		reflect.Func, reflect.Interface, reflect.UnsafePointer:
		return true
	}
	return false
}
