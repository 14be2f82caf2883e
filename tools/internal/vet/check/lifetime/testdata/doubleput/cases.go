package doubleput

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func get() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

func put(b *bytes.Buffer) {
	if b.Cap() > 1<<16 {
		return
	}
	b.Reset()
	buffers.Put(b)
}

func DeferredToo(r io.Reader) error {
	b := get()
	defer put(b)
	if _, err := b.ReadFrom(r); err != nil {
		put(b) // want double-put
		return err
	}
	return nil
}

func NoReturn(r io.Reader) {
	b := get()
	if _, err := b.ReadFrom(r); err != nil {
		put(b)
	}
	put(b) // want double-put
}

func TwoDefers() {
	b := get()
	defer put(b) // want double-put
	defer put(b)
}

func Alias() {
	a := get()
	b := a
	put(a)
	put(b) // want double-put
}

func InLoop(tries int, try func() bool) {
	b := get()
	for range tries {
		if !try() {
			put(b) // want double-put
		}
	}
}

func send(w io.Writer, b *bytes.Buffer) error {
	defer put(b)
	_, err := w.Write(b.Bytes())
	return err
}

func CalleeToo(w io.Writer) error {
	b := get()
	defer put(b)
	return send(w, b) // want double-put
}

func ArgumentFixedEarly() {
	b := get()
	defer put(b)
	put(b) // want double-put
	b = get()
	b.WriteByte(0)
}

type file struct{ buf *bytes.Buffer }

// Close clears only its own copy of the field.
func (f file) Close() error {
	if f.buf != nil {
		put(f.buf)
		f.buf = nil
	}
	return nil
}

func ValueReceiver() {
	f := file{get()}
	f.Close()
	f.Close() // want double-put
}

type pair struct{ in, out *bytes.Buffer }

func (p *pair) Free() {
	put(p.in)
	put(p.in) // want double-put
}

// The rest is correct.

func EitherBranch(ok bool) {
	b := get()
	if ok {
		put(b)
		return
	}
	put(b)
}

func Disarmed(ok bool) {
	b := get()
	defer func() {
		if b != nil {
			put(b)
		}
	}()
	if ok {
		put(b)
		b = nil
	}
}

func Swapped() {
	b := get()
	defer func() { put(b) }()
	put(b)
	b = get()
}

type guarded struct {
	buf    *bytes.Buffer
	closed bool
	done   atomic.Bool
	once   sync.Once
}

func (g *guarded) byFlag() {
	if !g.closed {
		g.closed = true
		put(g.buf)
	}
}

func (g *guarded) bySwap() {
	if g.done.Swap(true) {
		return
	}
	put(g.buf)
}

func (g *guarded) byOnce() { g.once.Do(func() { put(g.buf) }) }

func Idempotent(a, b, c *guarded) {
	defer a.byFlag()
	defer b.bySwap()
	defer c.byOnce()
	a.byFlag()
	b.bySwap()
	c.byOnce()
}

func Each(all []*bytes.Buffer, byName map[string]*bytes.Buffer, p *pair) {
	for i := range all {
		put(all[i])
	}
	for _, b := range byName {
		put(b)
	}
	put(p.in)
	put(p.out)
}

func Queue(queue []*bytes.Buffer) {
	for len(queue) > 0 {
		put(queue[0])
		queue = queue[1:]
	}
}

func Stack(stack []*bytes.Buffer) {
	for len(stack) > 0 {
		put(stack[len(stack)-1])
		stack = stack[:len(stack)-1]
	}
}

type body struct{ data *bytes.Buffer }

func (b *body) Read(p []byte) (int, error) {
	n, err := b.data.Read(p)
	if err == io.EOF {
		put(b.data) // want double-put
	}
	return n, err
}

func (b *body) Close() error {
	put(b.data)
	return nil
}

type carefulBody struct{ data *bytes.Buffer }

func (b *carefulBody) Read(p []byte) (int, error) {
	if b.data == nil {
		return 0, io.EOF
	}
	n, err := b.data.Read(p)
	if err == io.EOF {
		b.Close()
	}
	return n, err
}

func (b *carefulBody) Close() error {
	if b.data != nil {
		put(b.data)
		b.data = nil
	}
	return nil
}

var spares sync.Pool

type either struct {
	data           *bytes.Buffer
	usual, unusual bool
}

func (e *either) Close() {
	if e.usual {
		e.data.Reset()
		buffers.Put(e.data)
	}
	if e.unusual {
		e.data.Reset()
		spares.Put(e.data)
	}
	e.data = nil
}

func Spare() any { return spares.Get() }
