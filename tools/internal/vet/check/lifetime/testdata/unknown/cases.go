// Package unknown gives pooled storage to code that cannot be followed.
package unknown

import (
	"bytes"
	"sync"
)

var blocks = sync.Pool{New: func() any { return new([512]byte) }}

func get() *[512]byte { return blocks.Get().(*[512]byte) }

func AppendedTo(encode func(src, dst []byte) []byte, src []byte) []byte {
	block := get()
	defer blocks.Put(block)
	return encode(src, block[:0]) // want escape
}

func AppendedToThroughAWrapper(encode func([]byte) ([]byte, error)) ([]byte, error) {
	block := get()
	defer blocks.Put(block)
	return forward(encode, block[:0]) // want escape
}

func forward(encode func([]byte) ([]byte, error), dst []byte) ([]byte, error) { return encode(dst) }

func OnlyAnInput(encode func([]byte) []byte, n int) []byte {
	block := get()
	defer blocks.Put(block)
	input := block[:0]
	if n > 0 {
		input = append(input, byte(n))
	}
	return encode(input)
}

type letter struct{ text []byte }

func InAFixedField(stamp func(*letter)) *letter {
	block := get()
	defer blocks.Put(block)
	l := &letter{text: block[:8]} // want escape
	stamp(l)
	return l
}

type draft struct{ text []byte }

func (d *draft) Detach() { d.text = bytes.Clone(d.text) }

func InAFieldThatChanges(edit func(*draft)) *draft {
	block := get()
	defer blocks.Put(block)
	d := &draft{text: block[:8]}
	edit(d)
	return d
}

type Server struct {
	eager bool
	hook  func(*Server)
}

func (s *Server) SettingTestedTwice() {
	block := get()
	if s.eager {
		blocks.Put(block)
	}
	s.hook(s)
	if s.eager {
		return
	}
	blocks.Put(block)
}

type syntaxError struct{ near []byte }

func (e *syntaxError) Error() string { return string(e.near) }

func InAnError(n int) (int, error) {
	block := get()
	defer blocks.Put(block)
	return 0, &syntaxError{block[:n]} // want escape
}
