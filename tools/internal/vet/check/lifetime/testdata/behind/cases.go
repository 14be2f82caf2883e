// Package behind has pools, and what keeps their values, behind interfaces.
package behind

import (
	"bytes"
	"io"
	"sync"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

type source interface {
	take() *bytes.Buffer
	give(*bytes.Buffer)
}

type pooled struct{}

func (pooled) take() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

func (pooled) give(b *bytes.Buffer) {
	b.Reset()
	buffers.Put(b)
}

type store interface {
	Get() any
	Put(any)
}

type Server struct {
	from   source
	counts store
	last   register
}

func NewServer() *Server {
	return &Server{pooled{}, &sync.Pool{New: func() any { return new(int) }}, new(cell)}
}

func (s *Server) OneImplementation(text string) []byte {
	b := s.from.take()
	defer s.from.give(b)
	b.WriteString(text)
	return b.Bytes() // want escape
}

func (s *Server) ThePoolItself(n int) int {
	sum := s.counts.Get().(*int) // want missing-reset
	defer s.counts.Put(sum)
	*sum += n
	return *sum
}

type stream struct{ b *bytes.Buffer }

func (s *stream) Read(p []byte) (int, error) { return s.b.Read(p) }

func (s *stream) Close() error {
	pooled{}.give(s.b) // want double-put
	return nil
}

func HandedOut() io.ReadCloser { return &stream{pooled{}.take()} }

type result struct {
	borrowed bool
	errs     int
}

var results = sync.Pool{New: func() any { return new(result) }}

func (r *result) done() {
	if r.borrowed {
		results.Put(r)
	}
}

func FlagOutlastsUnknownCode(fill func(*result)) int {
	r := results.Get().(*result)
	r.borrowed, r.errs = true, 0
	fill(r)
	r.done()
	return r.errs // want use-after-put
}

// The rest is correct.

type Own struct{ b *bytes.Buffer }

// Close is no one's io.Closer, so its callers know its rules.
func (o *Own) Close() error {
	pooled{}.give(o.b)
	return nil
}

type register interface {
	Get() *int
	Put(*int)
}

type cell struct{ n *int }

func (c *cell) Get() *int  { return c.n }
func (c *cell) Put(n *int) { c.n = n }

func (s *Server) NoPool() int {
	n := s.last.Get()
	s.last.Put(n)
	return *n
}

type Users interface {
	Get(id int) *Own
	Put(*Own)
}

func ByKey(all Users) *Own {
	o := all.Get(1)
	all.Put(o)
	return o
}
