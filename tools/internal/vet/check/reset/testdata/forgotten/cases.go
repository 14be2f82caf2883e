// Package forgotten has resets that leave out one field.
package forgotten

import (
	"errors"
	"io"
	"net/http"
	"sync"

	"cases/forgotten/keeper"
)

type limited struct {
	io.ReadCloser
	read int
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.ReadCloser.Read(p)
	if l.read += n; l.read > 1<<20 {
		return n, errors.New("too long")
	}
	return n, err
}

var limiters = sync.Pool{New: func() any { return new(limited) }}

func CountInAStoredReader(request func() *http.Request, next func()) {
	r := request()
	l := limiters.Get().(*limited) // want missing-reset
	defer limiters.Put(l)
	l.ReadCloser = r.Body
	r.Body = l
	next()
}

type Nested struct {
	name  string
	depth int
}

var nesteds = sync.Pool{New: func() any { return new(Nested) }}

func (n *Nested) Enter(name string) bool {
	n.name = name
	n.depth++
	return n.depth > 100
}

func (n *Nested) Leave() { n.depth-- }

func CountThatGoesBackDown() *Nested { return nesteds.Get().(*Nested) }

func (n *Nested) Free() {
	n.name = ""
	nesteds.Put(n)
}

type Stream struct {
	out io.Writer
	Err error
}

type Config struct{ streams chan *Stream }

func newStream(out io.Writer) *Stream { return &Stream{out: out, Err: nil} }

func (s *Stream) Write(p []byte) { _, s.Err = s.out.Write(p) }

func (c *Config) ZeroOnlyInTheConstructor(out io.Writer) *Stream {
	select {
	case s := <-c.streams: // want missing-reset
		s.out = out
		return s
	default:
		return newStream(out)
	}
}

func (c *Config) Return(s *Stream) {
	select {
	case c.streams <- s:
	default:
	}
}

type visit struct{ admin bool }

var visits = keeper.New(func() any { return new(visit) })

func BehindAnotherPackagesInterface(admin bool) bool {
	v := visits.Get().(*visit) // want missing-reset
	defer visits.Put(v)
	if admin {
		v.admin = true
	}
	return v.admin
}
