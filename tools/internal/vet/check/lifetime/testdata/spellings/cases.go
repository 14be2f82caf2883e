// Package spellings reaches pooled storage in less common ways.
package spellings

import (
	"bytes"
	"sync"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func get() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

func put(b *bytes.Buffer) {
	b.Reset()
	buffers.Put(b)
}

func Next(s string) []byte {
	b := get()
	defer put(b)
	b.WriteString(s)
	return b.Next(4) // want escape
}

func AsAnArray(s string) *[4]byte {
	b := get()
	defer put(b)
	b.WriteString(s)
	return (*[4]byte)(b.Bytes()) // want escape
}

type span struct{ data []byte }

func spanOf(b *bytes.Buffer) span { return span{b.Bytes()} }

func FieldOfAResult(s string) []byte {
	b := get()
	defer put(b)
	b.WriteString(s)
	return spanOf(b).data // want escape
}

func NegatedCondition(n int) {
	b := get()
	early := n > 0
	late := !early
	if early {
		put(b)
	}
	if late {
		put(b)
	}
}

func NothingToRecover() {
	b := get()
	defer func() {
		if recover() != nil {
			put(b)
		}
	}()
	put(b)
}

type parcel struct{ content *bytes.Buffer }

type Depot struct{ in chan *parcel }

func (d *Depot) Unpack() {
	for p := range d.in {
		put(p.content)
	}
}

func (d *Depot) SentInsideAPointer() int {
	b := get()
	d.in <- &parcel{b}
	return b.Len() // want use-after-put
}

var Chunks sync.Pool

func recycle(chunk []byte) {
	if cap(chunk) >= 64 {
		Chunks.Put(&chunk)
	}
}

type Window struct{ data []byte }

func (w *Window) BoxedByTheCallee(keep int) []byte {
	recycle(w.data)
	return bytes.Clone(w.data[:keep]) // want use-after-put
}

func (w *Window) Replaced(keep int) {
	old := w.data
	w.data = bytes.Clone(old[:keep])
	recycle(old)
}

func BoxedTwice(chunk []byte) {
	recycle(chunk)
	recycle(chunk) // want double-put
}

type Client struct{ pending [][]*bytes.Buffer }

func (c *Client) enroll(b *bytes.Buffer) { c.pending[0] = append(c.pending[0], b) }

func (c *Client) start() *bytes.Buffer {
	b := get()
	c.enroll(b)
	return b
}

func (c *Client) EnrolledByItsMaker(await func()) {
	b := c.start()
	await()
	put(b)
}

func (c *Client) EnrolledByItsUser() {
	b := get()
	c.enroll(b) // want escape
	put(b)
}
