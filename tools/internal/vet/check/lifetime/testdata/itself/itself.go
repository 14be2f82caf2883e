// Package itself has closers that are themselves what is pooled.
package itself

import (
	"io"
	"sync"
)

type reader struct{ io.Reader }

var readers = sync.Pool{New: func() any { return new(reader) }}

func (r *reader) Close() error {
	readers.Put(r) // want double-put
	return nil
}

func HandedOut(src io.Reader) io.ReadCloser {
	r := readers.Get().(*reader)
	r.Reader = src
	return r
}

type handle struct{ *reader }

func (h *handle) Close() error {
	if h.reader != nil {
		readers.Put(h.reader)
		h.reader = nil
	}
	return nil
}

func Wrapped(src io.Reader) io.ReadCloser {
	r := readers.Get().(*reader)
	r.Reader = src
	return &handle{r}
}

type Cursor struct{}

var cursors = sync.Pool{New: func() any { return new(Cursor) }}

func KnownByItsType() *Cursor { return cursors.Get().(*Cursor) }

func (c *Cursor) Close() error {
	cursors.Put(c)
	return nil
}
