// Package bounded has values that a naive walk would never finish.
package bounded

import (
	"bytes"
	"sync"
	"unsafe"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func StoredInItself() int {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	b.Reset()
	*(*[]byte)(unsafe.Pointer(b)) = b.Bytes()[:8]
	return b.Len()
}

type pair struct{ left, right any }

func double(v any) any     { return pair{v, v} }
func doubleFour(v any) any { return double(double(double(double(v)))) }
func doubleMany(v any) any { return doubleFour(doubleFour(doubleFour(doubleFour(v)))) }

func Doubling(keep func(any)) {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	keep(doubleMany(doubleMany(doubleMany(b))))
}
