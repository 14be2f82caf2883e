// Package optional has fields that one user sets and the next does not.
package optional

import (
	"io"
	"sync"
)

type caller struct{ path, user string }

var callers = sync.Pool{New: func() any { return new(caller) }}

func identify(path, token string) *caller {
	c := callers.Get().(*caller) // want missing-reset
	c.path = path
	if token != "" {
		c.user = token
	}
	return c
}

func TestedByTheFunctionThatPuts(path, token string) bool {
	c := identify(path, token)
	defer callers.Put(c)
	if c.user == "" {
		return false
	}
	return true
}

type window struct{ from, to int }

type Cursor struct {
	window
	at int
}

var cursors = sync.Pool{New: func() any { return new(Cursor) }}

func SetOnlyWithOptions(limits *[2]int) *Cursor {
	c := cursors.Get().(*Cursor) // want missing-reset
	c.at = 0
	if limits != nil {
		c.window = window{limits[0], limits[1]}
	}
	return c
}

func (c *Cursor) Valid() bool { return c.at >= c.from && c.at < c.to }
func (c *Cursor) Close()      { cursors.Put(c) }

type Line struct {
	quiet  bool
	fields map[string]string
}

var lines = sync.Pool{New: func() any { return &Line{fields: map[string]string{}} }}

func NewLine(quiet bool) *Line {
	l := lines.Get().(*Line)
	l.quiet = quiet
	return l
}

func (l *Line) With(key, value string) { l.fields[key] = value }

func (l *Line) EarlyReturnSkipsTheReset(report func(map[string]string)) {
	if l.quiet {
		lines.Put(l) // want missing-reset
		return
	}
	report(l.fields)
	clear(l.fields)
	lines.Put(l)
}

type Exchange struct {
	raw    string
	parsed map[string]string
}

var exchanges = sync.Pool{New: func() any { return new(Exchange) }}

func parse(raw string) map[string]string { return map[string]string{raw: raw} }

func (x *Exchange) Query(key string) string {
	if x.parsed == nil {
		x.parsed = parse(x.raw)
	}
	return x.parsed[key]
}

func MemoOfTheLastRequest(raw string, handle func(*Exchange)) {
	x := exchanges.Get().(*Exchange)
	x.raw = raw
	handle(x)
	x.raw = ""
	exchanges.Put(x) // want missing-reset
}

type marks struct{ words []uint64 }

var markings = sync.Pool{New: func() any { return new(marks) }}

func NewOrReslicedButNeverCleared(size, bit int) {
	m := markings.Get().(*marks) // want missing-reset
	if cap(m.words) < size {
		m.words = make([]uint64, size)
	}
	m.words = m.words[:size]
	m.words[bit/64] |= 1 << (bit % 64)
	if cap(m.words) < 1024 {
		markings.Put(m)
	}
}

var heads = sync.Pool{New: func() any { return new([2]byte) }}

func OneByteIsOnlyAddedTo(w io.Writer, flag byte) {
	h := heads.Get().(*[2]byte) // want missing-reset
	defer heads.Put(h)
	h[0] = 1
	h[1] |= flag
	w.Write(h[:])
}

var pages = sync.Pool{New: func() any { return new([512]byte) }}

func ShortPageAtTheEnd(file io.ReaderAt, w io.Writer) {
	p := pages.Get().(*[512]byte)
	defer pages.Put(p)
	if _, err := file.ReadAt(p[:], 0); err == nil || err == io.EOF {
		w.Write(p[:]) // want missing-reset
	}
}

type indenter struct{ depth int }

var indenters = sync.Pool{New: func() any { return new(indenter) }}

func (in *indenter) nest(show func(int) error) error {
	in.depth++
	if err := show(in.depth); err != nil {
		return err
	}
	in.depth--
	return nil
}

func CountIsLeftHighByAnError(show func(int) error) error {
	in := indenters.Get().(*indenter) // want missing-reset
	defer indenters.Put(in)
	return in.nest(show)
}

type entry struct {
	text  string
	extra map[string]string
}

var entries = sync.Pool{New: func() any { return new(entry) }}

func WithExtra(extra map[string]string, emit func(string, map[string]string)) {
	e := entries.Get().(*entry)
	e.text, e.extra = "extra", extra
	emit(e.text, e.extra)
	entries.Put(e)
}

func AnotherUsersMap(emit func(string, map[string]string)) {
	e := entries.Get().(*entry) // want missing-reset
	e.text = "plain"
	emit(e.text, e.extra)
	entries.Put(e)
}
