// Package storage keeps scratch space in ways that may look like stale data.
package storage

import (
	"io"
	"sync"
	"unsafe"
)

type header struct {
	Data     unsafe.Pointer
	Len, Cap int
}

type table struct {
	raw  header
	rows []int
}

var tables = sync.Pool{New: func() any { return new(table) }}

func Unsafely(grow func(header) header, use func(unsafe.Pointer), rows []int) {
	t := tables.Get().(*table)
	defer tables.Put(t)
	use(t.raw.Data)
	use((*header)(unsafe.Pointer(&t.rows)).Data)
	t.raw = grow(header{})
	t.rows = rows
}

type carver struct{ rest, whole []byte }

var carvers = sync.Pool{New: func() any {
	whole := make([]byte, 256)
	return &carver{whole, whole}
}}

func RestoredFromAnotherField(w io.Writer, n int) {
	c := carvers.Get().(*carver)
	c.rest = append(c.rest, make([]byte, n)...)
	w.Write(c.rest[:0])
	c.rest = c.whole
	carvers.Put(c)
}

type chain struct{ links []*int }

var chains sync.Pool

func ClearedWhetherNewOrNot(link *int) {
	c, ok := chains.Get().(*chain)
	if !ok {
		c = &chain{make([]*int, 0, 8)}
	}
	c.links = append(c.links, link)
	for i := range c.links {
		c.links[i] = nil
	}
	c.links = c.links[:0]
	chains.Put(c)
}

var lists = sync.Pool{New: func() any { return new([]*int) }}

func ClearedElsewhere(link *int, wipe func([]*int)) {
	l := lists.Get().(*[]*int)
	*l = append((*l)[:0], link)
	wipe(*l)
	*l = (*l)[:0]
	lists.Put(l)
}

var packets = sync.Pool{New: func() any { return new([1500]byte) }}

func CountIgnored(r io.Reader, handle func([]byte)) {
	p := packets.Get().(*[1500]byte)
	defer packets.Put(p)
	if _, err := r.Read(p[:]); err == nil {
		handle(p[:]) // want missing-reset
	}
}

func CountPassedOn(r io.Reader, handle func([]byte, int)) {
	p := packets.Get().(*[1500]byte)
	defer packets.Put(p)
	if n, err := r.Read(p[:]); err == nil {
		handle(p[:], n)
	}
}

func Drained(r io.Reader) {
	p := packets.Get().(*[1500]byte)
	defer packets.Put(p)
	for err := error(nil); err == nil; {
		_, err = r.Read(p[:])
	}
}

var lines = sync.Pool{New: func() any { return new([]byte) }}

func LengthSetInItsHeader(w io.Writer, n int) {
	line := lines.Get().(*[]byte)
	*line = append(*line, '>')
	(*header)(unsafe.Pointer(line)).Len = n
	w.Write(*line)
	*line = (*line)[:0]
	lines.Put(line)
}

type Block struct {
	Data []byte
	used int
}

var blocks = sync.Pool{New: func() any { return &Block{Data: make([]byte, 64)} }}

func GetBlock() *Block {
	b := blocks.Get().(*Block)
	b.used = 0
	return b
}

func (b *Block) Extend(n int) { b.Data, b.used = append(b.Data, make([]byte, n)...), b.used+n }

func PutBlock(b *Block) { blocks.Put(b) }
