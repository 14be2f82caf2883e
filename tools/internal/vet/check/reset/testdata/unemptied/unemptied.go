// Package unemptied never empties a buffer.
package unemptied

import (
	"bytes"
	"io"
	"sync"
)

var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

type writer struct{ body *bytes.Buffer }

func (w *writer) Write(p []byte) (int, error) { return w.body.Write(p) }

func Serve(handle func(io.Writer), out io.Writer) {
	b := bodies.Get().(*bytes.Buffer) // want missing-reset
	w, done := &writer{b}, make(chan struct{})
	go func() {
		handle(w)
		close(done)
	}()
	<-done
	out.Write(b.Bytes())
	w.body = nil
	bodies.Put(b)
}
