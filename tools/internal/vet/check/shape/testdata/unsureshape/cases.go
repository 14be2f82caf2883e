// Package unsureshape has pools that hold several types or sizes on purpose.
package unsureshape

import (
	"io"
	"sync"
)

var classes [2]sync.Pool

func init() {
	classes[0].New = func() any { return new([8]byte) }
	classes[1].New = func() any { return new([16]byte) }
}

func OneTypeAClass() {
	classes[0].Put(classes[0].Get().(*[8]byte))
	classes[1].Put(classes[1].Get().(*[16]byte))
}

var mixed = sync.Pool{New: func() any { return new(int) }}

func AsksForAnInterface() {
	v := mixed.Get()
	if c, ok := v.(io.Closer); ok {
		c.Close()
	}
	mixed.Put(v)
}

type Codec struct{ Spare sync.Pool }

func (c *Codec) NewIsSetElsewhere() { c.Spare.Put(c.Spare.Get().(*int)) }

var long = sync.Pool{New: func() any { return new(make([]byte, 64)) }}

func CutToACount(r io.Reader) {
	p := long.Get().(*[]byte)
	n, _ := r.Read(*p)
	*p = (*p)[:n]
	long.Put(p) // want wrong-shape
}

var fixed = sync.Pool{New: func() any { return new(make([]byte, 64)) }}

func OfAnyLength(r io.Reader, n int) {
	p := fixed.Get().(*[]byte)
	io.ReadFull(r, *p)
	*p = make([]byte, n)
	fixed.Put(p) // want wrong-shape
}

var counts = sync.Pool{New: func() any { return new(int) }}

func Right() { counts.Put(counts.Get().(*int)) }

func WrongBesideIt() int {
	return counts.Get().(int) // want wrong-shape
}

type tables struct{ keys, values []int32 }

var tablePool sync.Pool

func SideBySide(n int) {
	t, _ := tablePool.Get().(*tables)
	switch {
	case t == nil:
		t = &tables{make([]int32, n), make([]int32, n)}
	case cap(t.keys) >= n:
		t.keys, t.values = t.keys[:n], t.values[:n]
	default:
		t.keys, t.values = make([]int32, n), make([]int32, n)
	}
	tablePool.Put(t)
}

var checksums [2]sync.Pool

func checksumsOf(kind int) *sync.Pool { return &checksums[kind] }

func init() {
	checksumsOf(0).New = func() any { return new(uint32) }
}

func NewSetThroughACall() {
	sum := checksumsOf(0).Get().(*uint32)
	checksumsOf(0).Put(sum)
}
