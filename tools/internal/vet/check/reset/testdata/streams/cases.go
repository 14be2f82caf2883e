// Package streams has pooled readers, writers and targets of decoding.
package streams

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
)

type sink struct{ text []byte }

func (s *sink) Write(p []byte) (int, error) {
	s.text = append(s.text, p...)
	return len(p), nil
}

var sinks = sync.Pool{New: func() any { return new(sink) }}

func OwnWriter(n int) {
	s := sinks.Get().(*sink) // want missing-reset
	defer sinks.Put(s)
	fmt.Fprint(s, n)
}

var copied = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func CopyMayFail(w io.Writer, s string) {
	b := copied.Get().(*bytes.Buffer) // want missing-reset
	defer copied.Put(b)
	b.WriteString(s)
	io.Copy(w, b)
}

type order struct{ ID int }

var orders = sync.Pool{New: func() any { return new(order) }}

func PointerToPointer(data []byte) {
	o := orders.Get().(*order)
	defer orders.Put(o)
	json.Unmarshal(data, &o) // want missing-reset
}

var headers = sync.Pool{New: func() any { return http.Header{} }}

func Header(user string) string {
	h := headers.Get().(http.Header) // want missing-reset
	defer headers.Put(h)
	if user != "" {
		h.Set("User", user)
	}
	return h.Get("User")
}

// The rest is correct.

var tidyHeaders = sync.Pool{New: func() any { return http.Header{} }}

func KeyDeleted(user string) string {
	h := tidyHeaders.Get().(http.Header)
	defer tidyHeaders.Put(h)
	defer h.Del("User")
	if user != "" {
		h.Set("User", user)
	}
	return h.Get("User")
}

var drained = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func ReadToTheEnd(s string) {
	b := drained.Get().(*bytes.Buffer)
	defer drained.Put(b)
	b.WriteString(s)
	io.ReadAll(b)
}

var random = sync.Pool{New: func() any { return bufio.NewReader(rand.Reader) }}

func SourceOfItsOwn(p []byte) {
	r := random.Get().(*bufio.Reader)
	defer random.Put(r)
	r.Read(p)
}

type stamp struct{ Unix int }

func (s *stamp) UnmarshalJSON([]byte) error { s.Unix = 1; return nil }

type event struct {
	At    stamp
	Cache string `json:"-"`
}

var (
	stamps = sync.Pool{New: func() any { return new(stamp) }}
	events = sync.Pool{New: func() any { return new(event) }}
)

func DecodesItself(data []byte) {
	s := stamps.Get().(*stamp)
	defer stamps.Put(s)
	json.Unmarshal(data, s)
}

func TagHidesAField(s string) ([]byte, error) {
	e := events.Get().(*event)
	defer events.Put(e)
	e.At.Unix = 1
	defer func() { e.Cache = s }()
	return json.Marshal(e)
}

type matcher struct{ hints [256]int }

var matchers = sync.Pool{New: func() any { return new(matcher) }}

func TableOfHints(c byte, at int) int {
	m := matchers.Get().(*matcher)
	defer matchers.Put(m)
	guess := m.hints[c]
	m.hints[c] = at
	return guess
}

var marks = sync.Pool{New: func() any { return new([8]int) }}

func FilledWithNone(at int) int {
	m := marks.Get().(*[8]int)
	defer marks.Put(m)
	for i := range m {
		m[i] = -1
	}
	m[at]++
	return m[0]
}

var blocks = sync.Pool{New: func() any { return new([8]byte) }}

func CountChecked(w io.Writer, r io.Reader) {
	b := blocks.Get().(*[8]byte)
	defer blocks.Put(b)
	if n, _ := r.Read(b[:]); n == len(b) {
		w.Write(b[:])
	}
}

type packer struct{ inner io.Writer }

var packers = sync.Pool{New: func() any { return new(packer) }}

func PartMadeOnce(create func() io.Writer) {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	if p.inner == nil {
		p.inner = create()
	}
}
