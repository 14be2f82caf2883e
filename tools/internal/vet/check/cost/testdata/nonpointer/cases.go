package nonpointer

import (
	"io"
	"sync"
)

var slices = sync.Pool{New: func() any { return make([]byte, 512) }}

func Slice(r io.Reader) {
	b := slices.Get().([]byte)
	r.Read(b)
	slices.Put(b) // want non-pointer
}

type point struct{ x, y int }

var points = sync.Pool{New: func() any { return point{} }}

func Struct() { points.Put(points.Get().(point)) } // want non-pointer

var arrays = sync.Pool{New: func() any { return [64]byte{} }}

func Array() { arrays.Put(arrays.Get().([64]byte)) } // want non-pointer

var headers = sync.Pool{New: func() any { return new([]byte) }}

func Get() []byte { return *headers.Get().(*[]byte) }

func NewHeader(b []byte) {
	headers.Put(&b) // want non-pointer
}

type typed[T any] struct{ pool sync.Pool }

func (p *typed[T]) get() T  { v, _ := p.pool.Get().(T); return v }
func (p *typed[T]) put(v T) { p.pool.Put(v) }

var (
	typedSlices   typed[[]int]
	typedPointers typed[*point]
)

func Generic() {
	typedSlices.put(typedSlices.get()) // want non-pointer
	typedPointers.put(typedPointers.get())
}

// The rest is correct.

func SameInterface(r io.Reader) {
	boxed := slices.Get()
	defer slices.Put(boxed)
	r.Read(boxed.([]byte))
}

type handle struct{ p *point }

var shaped sync.Pool

func PointerShaped(m map[int]int, c chan int, h handle) {
	shaped.Get()
	shaped.Put(m)
	shaped.Put(c)
	shaped.Put(h)
}
