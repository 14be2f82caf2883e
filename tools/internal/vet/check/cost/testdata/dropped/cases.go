// Package dropped has storage that never finds its way back.
package dropped

import (
	"io"
	"sync"
)

var byLength, byCapacity [4]sync.Pool

func class(n int) int { return min(n/512, 3) }

func Take(n int) []byte {
	if p, ok := byLength[class(n)].Get().(*[]byte); ok && cap(*p) >= n {
		return (*p)[:n]
	}
	if p, ok := byCapacity[class(n)].Get().(*[]byte); ok && cap(*p) >= n {
		return (*p)[:n]
	}
	return make([]byte, n)
}

func ByLength(b []byte) {
	byLength[class(len(b))].Put(&b) // want ineffective
}

func ByCapacity(b []byte) {
	if len(b) > 0 {
		byCapacity[class(cap(b))].Put(&b)
	}
}

var (
	empty  = sync.Pool{New: func() any { return new([]byte) }}
	stored = sync.Pool{New: func() any { return new([]byte) }}
	roomy  = sync.Pool{New: func() any { return new(make([]byte, 0, 512)) }}
)

func NeverStored(w io.Writer, s string) {
	p := empty.Get().(*[]byte)
	w.Write(append((*p)[:0], s...))
	empty.Put(p) // want ineffective
}

func Stored(w io.Writer, s string) {
	p := stored.Get().(*[]byte)
	b := append(*p, s...)
	w.Write(b)
	*p = b[:0]
	stored.Put(p)
}

func Roomy(w io.Writer, s string) {
	p := roomy.Get().(*[]byte)
	w.Write(append((*p)[:0], s...))
	roomy.Put(p)
}
