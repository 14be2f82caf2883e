package iopool_test

import (
	"bytes"
	"compress/flate"
	"io"
	"strings"
	"testing"

	"github.com/repool/repool/iopool"
)

// Each use shows see every slice that user code is given, and moves text through it.
func TestNoSliceHasAnotherUsersBytes(t *testing.T) {
	type use func(text string, see func([]byte))
	source := func(text string, see func([]byte)) io.Reader {
		r := strings.NewReader(text)
		return readFunc(func(p []byte) (int, error) {
			see(p)
			copy(p[max(len(p)-len(text), 0):], text) // a reader may use all of p as scratch
			return r.Read(p)
		})
	}
	sink := func(see func([]byte)) io.Writer {
		return writeFunc(func(p []byte) (int, error) { see(p); return len(p), nil })
	}
	uses := map[string]use{
		"Copy":        func(text string, see func([]byte)) { must(iopool.Copy(sink(see), source(text, see))) },
		"Copy string": func(text string, see func([]byte)) { must(iopool.Copy(sink(see), strings.NewReader(text))) },
		"ReadAll":     func(text string, see func([]byte)) { see(must(iopool.ReadAll(source(text, see), 1<<20))) },
		"ReadBuffer": func(text string, see func([]byte)) {
			b := must(iopool.ReadBuffer(source(text, see), 1<<20))
			defer b.Close()
			see(b.Bytes())
		},
		"BufioReader": func(text string, see func([]byte)) {
			r := iopool.NewBufioReader(source(text, see), 4096)
			defer r.Close()
			see(must(r.Peek(1)))
		},
		"BufioWriter": func(text string, see func([]byte)) {
			w := iopool.NewBufioWriter(sink(see), 4096)
			defer w.Close()
			see(w.AvailableBuffer())
			must(w.WriteString(text))
		},
		"FlateWriter": func(text string, see func([]byte)) {
			w := must(iopool.NewFlateWriter(sink(see), flate.NoCompression))
			defer w.Close()
			must(io.WriteString(w, text))
		},
		"FlateReader": func(text string, see func([]byte)) {
			r := iopool.NewFlateReader(source(text, see))
			defer r.Close()
			_, _ = r.Read(make([]byte, 1)) // text is no valid stream
		},
		"WebSocketBuffers": func(text string, see func([]byte)) {
			type private struct{ buf []byte }
			pool := iopool.WebSocketBuffers(3000)
			v, ok := pool.Get().(private)
			if !ok {
				v.buf = make([]byte, 1, 3000)
			}
			see(v.buf)
			copy(v.buf[:cap(v.buf)], text)
			pool.Put(v)
		},
	}
	const secret = "<secret>"
	for name, use := range uses {
		t.Run(name, func(t *testing.T) {
			for range 20 {
				use(strings.Repeat(secret, 128), func([]byte) {})
				use(strings.Repeat("x", 1000), func(p []byte) {
					if bytes.Contains(p[:cap(p)], []byte(secret)) {
						t.Fatalf("a slice of length %d and capacity %d has the last user's bytes", len(p), cap(p))
					}
				})
			}
		})
	}
}
