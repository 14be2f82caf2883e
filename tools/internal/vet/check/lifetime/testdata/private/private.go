// Package private has code that looks like a fault, and that its package rules out.
package private

import (
	"io"
	"sync"
)

var blocks = sync.Pool{New: func() any { return new([512]byte) }}

type inner struct{ block *[512]byte }

func (c *inner) Close() error {
	blocks.Put(c.block)
	return nil
}

type Response struct{ closer io.Closer }

func newInner() (io.Closer, error) { return &inner{blocks.Get().(*[512]byte)}, nil }

func (r *Response) CloserStaysInside() (err error) {
	r.closer, err = newInner()
	return err
}

type outer struct {
	block *[512]byte
	err   error
}

func (c *outer) Close() error {
	if c.err != nil {
		blocks.Put(c.block) // want double-put
		return c.err
	}
	blocks.Put(c.block)
	return nil
}

func newOuter() io.Closer { return &outer{block: blocks.Get().(*[512]byte)} }

func OneFindingForACloserThatLeaves() io.Closer { return newOuter() }

func GoroutineGetsItsOwn(w io.Writer) {
	b := blocks.Get().(*[512]byte)
	defer blocks.Put(b)
	go func() {
		b = blocks.Get().(*[512]byte)
		w.Write(b[:1])
		blocks.Put(b)
	}()
}

func OnlyTheLastPassPuts(writers []io.Writer) {
	b := blocks.Get().(*[512]byte)
	for i, w := range writers {
		w.Write(b[:1])
		if i == len(writers)-1 {
			blocks.Put(b)
		}
	}
}

func EachFailurePuts(steps []func() error) {
	b := blocks.Get().(*[512]byte)
	for _, step := range steps {
		if step() != nil {
			blocks.Put(b) // want double-put
		}
	}
}

type Census struct {
	last  *[512]byte
	start []byte
}

func (c *Census) NotesTheValue(b *[512]byte) {
	c.last = b
	blocks.Put(b)
}

func (c *Census) KeepsItsBytes(b *[512]byte) {
	c.start = b[1:4] // want escape
	blocks.Put(b)
}
