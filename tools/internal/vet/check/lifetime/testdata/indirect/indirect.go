// Package indirect has faults that show only by way of a handler, a variable or a field.
package indirect

import (
	"bytes"
	"compress/gzip"
	"io"
	"log"
	"sync"
)

type frame struct{ data []byte }

func newFrame() *frame { return &frame{data: make([]byte, 64)} }

var (
	makeFrame = newFrame
	frames    = sync.Pool{New: func() any { return makeFrame() }}
)

func MadeThroughAVariable() []byte {
	f := frames.Get().(*frame)
	defer frames.Put(f)
	return f.data // want escape
}

func LoggedAfterAPanic(handle func([]byte)) {
	f := frames.Get().(*frame)
	defer func() {
		frames.Put(f)
		if recover() != nil {
			log.Printf("%x", f.data) // want use-after-put
		}
	}()
	handle(f.data)
}

func PutOnlyAfterAPanic(handle func([]byte)) {
	f := frames.Get().(*frame)
	defer func() {
		if recover() != nil {
			frames.Put(f)
		}
	}()
	handle(f.data)
	frames.Put(f)
}

func CapturedByARange(all *sync.Map) {
	f := frames.Get().(*frame)
	data := f.data
	frames.Put(f)
	all.Range(func(_, w any) bool { // want use-after-put
		w.(io.Writer).Write(data)
		return true
	})
}

var classes [8]chan []byte

func take(class int) []byte {
	select {
	case b := <-classes[class]:
		return b
	default:
		return make([]byte, 64<<class)
	}
}

func give(class int, b []byte) {
	select {
	case classes[class] <- b:
	default:
	}
}

func FromOneOfManyChannels(r io.Reader) []byte {
	b := take(3)
	defer give(3, b)
	n, _ := r.Read(b)
	return b[:n] // want escape
}

type coder struct{ buf []byte }

var coders, decoders = sync.Pool{New: func() any { return new(coder) }}, sync.Pool{New: func() any { return new(coder) }}

func Encode(w io.Writer, text string) {
	c := coders.Get().(*coder)
	c.buf = append(c.buf[:0], text...)
	w.Write(c.buf)
	coders.Put(c)
}

func LeavesItsCallersSlice(w io.Writer, data []byte) {
	c := coders.Get().(*coder)
	c.buf = data
	w.Write(c.buf)
	coders.Put(c) // want escape
}

func TakesItOutAgain(w io.Writer, data []byte) {
	c := coders.Get().(*coder)
	own := c.buf
	c.buf = data
	w.Write(c.buf)
	c.buf = own
	coders.Put(c)
}

func ThereToPutIt(data []byte) {
	c := coders.Get().(*coder)
	c.buf = data
	coders.Put(c)
}

func NobodyWritesThere(w io.Writer, data []byte) {
	c := decoders.Get().(*coder)
	c.buf = data
	w.Write(c.buf)
	decoders.Put(c)
}

var texts = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func closeReader(r *gzip.Reader) { r.Close() }

func ClosingAReaderLeavesItsSourceAlone(r *gzip.Reader, fresh bool, data []byte) {
	b := texts.Get().(*bytes.Buffer)
	b.Reset()
	b.Write(data)
	if fresh {
		r, _ = gzip.NewReader(b)
	} else {
		r.Reset(b)
	}
	defer closeReader(r)
	defer texts.Put(b)
	io.Copy(io.Discard, r)
}

type Spare struct{ old, next *coder }

// Swap is run a second time, to see whether that puts again. It then finds what the first has got.
func (s *Spare) Swap(size int) {
	if s.next == nil {
		s.next = decoders.Get().(*coder)
	}
	s.next.buf = make([]byte, size)
	decoders.Put(s.old)
	s.old = nil
}

func WaitedForThroughAPipe(data []byte) []byte {
	f := frames.Get().(*frame)
	defer frames.Put(f)
	r, w := io.Pipe()
	go func() {
		w.Write(append(f.data[:0], data...))
		w.Close()
	}()
	all, _ := io.ReadAll(r)
	return all
}

func check(b *bytes.Buffer) error {
	if b.Len() == 0 {
		texts.Put(b)
		return io.EOF
	}
	return nil
}

func fetch(r io.Reader) (*bytes.Buffer, error) {
	b := texts.Get().(*bytes.Buffer)
	b.Reset()
	b.ReadFrom(r)
	return b, check(b)
}

func OneCauseOfTwoDoublePuts(r io.Reader) {
	b, _ := fetch(r)
	texts.Put(b) // want double-put
}

func TheSameCause(r io.Reader) {
	b, _ := fetch(r)
	b.Reset()
	texts.Put(b)
}

// A List is a value that each of its methods uses up, so no two are called on one.
type List struct{ frame *counted }

type counted struct{ refs int }

var counteds = sync.Pool{New: func() any { return new(counted) }}

func NewList() List {
	c := counteds.Get().(*counted)
	c.refs = 0
	return List{c}
}

func (l List) Drop() { counteds.Put(l.frame) }

func (l List) Release() {
	if l.frame.refs == 0 {
		l.frame.refs = 1
		counteds.Put(l.frame)
	}
}
