package sizes

import (
	"bytes"
	"io"
	"strconv"
	"sync"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func get() *bytes.Buffer {
	b := buffers.Get().(*bytes.Buffer)
	b.Reset()
	return b
}

func GrownToAtLeast(n int) {
	b := get()
	b.Grow(max(n, 64))
	buffers.Put(b) // want unbounded-size
}

func GrownToAtMost(n int) {
	b := get()
	b.Grow(min(n, 64))
	buffers.Put(b)
}

func OnlyANumber(n int) {
	b := get()
	b.WriteString(strconv.Itoa(n))
	buffers.Put(b)
}

func JudgedElsewhere(r io.Reader, worthKeeping func(int) bool) {
	b := get()
	b.ReadFrom(r)
	if worthKeeping(b.Cap()) {
		buffers.Put(b)
	}
}

type view struct{ data []byte }

var views = sync.Pool{New: func() any { return new(view) }}

func MadeByTheCaller(n int, look func(*view)) { lend(make([]byte, n), look) }

func lend(data []byte, look func(*view)) {
	v := views.Get().(*view)
	v.data = data
	look(v)
	v.data = nil
	views.Put(v)
}

type owner struct{ pool sync.Pool }

func (o *owner) cycle() { o.pool.Put(o.pool.Get()) }

func CopiedForAMethod(o *owner) {
	copied := *o // want ineffective
	copied.cycle()
}

var entries = sync.Pool{New: func() any { return new(view) }}

func copyOf(data []byte) []byte {
	c := make([]byte, len(data))
	copy(c, data)
	return c
}

func HoldsACopy(data []byte, look func(*view)) {
	v := entries.Get().(*view)
	v.data = copyOf(data)
	look(v)
	entries.Put(v)
}
