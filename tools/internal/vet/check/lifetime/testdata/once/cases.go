// Package once has faults with many symptoms.
package once

import (
	"bytes"
	"sync"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

type page struct{ body []byte }

func (p *page) render(s string) {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	b.Reset()
	b.WriteString(s)
	p.body = b.Bytes() // want escape
}

func First() string {
	var p page
	p.render("a")
	return string(p.body)
}

func Second() byte {
	var p page
	p.render("b")
	return p.body[0]
}

func Third() []byte {
	var p page
	p.render("c")
	return p.body
}

var lines = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func line() *bytes.Buffer { return lines.Get().(*bytes.Buffer) } // want missing-reset

func Left(s string) string {
	b := line()
	defer lines.Put(b)
	b.WriteString(s)
	return b.String()
}

func Right(s string) int {
	b := line()
	defer lines.Put(b)
	b.WriteString(s)
	return b.Len()
}
