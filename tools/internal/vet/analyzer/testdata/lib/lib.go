// Package lib hides its pools, and is itself correct.
package lib

import (
	"bytes"
	"sync"
)

type Buffer struct{ data []byte }

var buffers = sync.Pool{New: func() any { return new(Buffer) }}

func Get() *Buffer { return get() }

func get() *Buffer { return buffers.Get().(*Buffer) }

func (b *Buffer) Add(s string)   { b.data = append(b.data, s...) }
func (b *Buffer) Bytes() []byte  { return b.data }
func (b *Buffer) String() string { return string(b.data) }

func (b *Buffer) Release() {
	if cap(b.data) < 1<<16 {
		b.data = b.data[:0]
		buffers.Put(b)
	}
}

// Flush releases b if it fails.
func Flush(b *Buffer, write func([]byte) error) error {
	err := write(b.data)
	if err != nil {
		b.Release()
	}
	return err
}

func With(f func(*Buffer)) {
	b := Get()
	defer b.Release()
	f(b)
}

var Shared = sync.Pool{New: func() any { return new(bytes.Buffer) }}

type Pool[T any] struct{ pool sync.Pool }

func NewPool[T any](make func() T) *Pool[T] {
	return &Pool[T]{sync.Pool{New: func() any { return make() }}}
}

func (p *Pool[T]) Get() T  { return p.pool.Get().(T) }
func (p *Pool[T]) Put(v T) { p.pool.Put(v) }

type Queue struct{ items [][]byte }

func (q *Queue) Push(item []byte)      { q.items = append(q.items, item) }
func (q *Queue) PushCopy(item []byte)  { q.Push(bytes.Clone(item)) }
func (q *Queue) PushLater(item []byte) { go q.Push(item) }

type Outbox struct{ queue chan *Buffer }

func (o *Outbox) Post(b *Buffer) { o.queue <- b }

func (o *Outbox) Deliver(write func([]byte)) {
	for b := range o.queue {
		write(b.data)
		b.Release()
	}
}

type Lender interface {
	Borrow() *Buffer
	Restore(*Buffer)
}

type lender struct{}

func (lender) Borrow() *Buffer   { return Get() }
func (lender) Restore(b *Buffer) { b.Release() }

var Default Lender = lender{}

// A Printer has state of its own, which other packages are not to judge.
type Printer struct{ depth int }

var printers = sync.Pool{New: func() any { return new(Printer) }}

func NewPrinter() *Printer { return printers.Get().(*Printer) } // want missing-reset

func (p *Printer) Open(step int, indent func(int)) {
	indent(p.depth)
	p.depth += step
}

func (p *Printer) Free() { printers.Put(p) }

type Stack struct{ items []*int }

func (s *Stack) Push(item *int) { s.items = append(s.items, item) }
func (s *Stack) Drop()          { s.items = s.items[:0] }

type lent struct{ b *Buffer }

func (l lent) Bytes() []byte { return l.b.data }
func (l lent) Free()         { l.b.Release() }

// Lend returns a type that other packages cannot name.
func Lend() interface {
	Bytes() []byte
	Free()
} {
	return lent{Get()}
}
