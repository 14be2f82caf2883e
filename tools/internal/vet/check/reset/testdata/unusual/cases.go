// Package unusual reaches stale data, or cleans it, in less common ways.
package unusual

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"sync"
)

var added = sync.Pool{New: func() any { return http.Header{} }}

func Added(w io.Writer, name string) {
	h := added.Get().(http.Header) // want missing-reset
	defer added.Put(h)
	h.Add(name, "1")
	h.Write(w)
}

var copied = sync.Pool{New: func() any { return map[string]int{} }}

func Copied(dst, src map[string]int) {
	m := copied.Get().(map[string]int) // want missing-reset
	defer copied.Put(m)
	maps.Copy(m, src)
	maps.Copy(dst, m)
}

type cursor struct{ at int }

var cursors = sync.Pool{New: func() any { return new(cursor) }}

func AsAnIndex(words []string, next int) {
	c := cursors.Get().(*cursor) // want missing-reset
	defer cursors.Put(c)
	words[c.at] = ""
	c.at = next
}

type pair struct{ left, right int }

var pairs = sync.Pool{New: func() any { return new(pair) }}

func CleanedInALoop(left, right int) int {
	p := pairs.Get().(*pair)
	defer pairs.Put(p)
	for _, field := range []*int{&p.left, &p.right} {
		*field = 0
	}
	p.left += left
	p.right += right
	return p.left * p.right
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func giveBack(b *bytes.Buffer) { buffers.Put(b) }

func OneCallerForgets(w io.Writer, s string) {
	b := buffers.Get().(*bytes.Buffer)
	b.WriteString(s)
	if _, err := w.Write(b.Bytes()); err != nil {
		giveBack(b) // want missing-reset
		return
	}
	b.Reset()
	giveBack(b)
}

type scratch struct{ room []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func LengthIsOnlyRoom(r io.Reader, n int) int {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	had := len(s.room)
	s.room = make([]byte, n)
	io.ReadFull(r, s.room)
	return had
}

var pages = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func CleanedByAHook(s string, clean func(*bytes.Buffer)) string {
	b := pages.Get().(*bytes.Buffer)
	defer pages.Put(b)
	defer clean(b)
	b.WriteString(s)
	return b.String()
}
