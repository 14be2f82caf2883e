package unbounded

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"sync"
)

func newBuffer() any { return new(bytes.Buffer) }
func newSlice() any  { return new([]byte) }

var a = sync.Pool{New: newBuffer}

func Encoded(w io.Writer, v any) {
	b := a.Get().(*bytes.Buffer)
	defer a.Put(b) // want unbounded-size
	b.Reset()
	json.NewEncoder(b).Encode(v)
	w.Write(b.Bytes())
}

func LengthAfterReset(r io.Reader) {
	b := a.Get().(*bytes.Buffer)
	b.Reset()
	io.Copy(b, r)
	b.Reset()
	if b.Len() < 1<<16 {
		a.Put(b) // want unbounded-size
	}
}

func CheckedBeforeGrowing(s string) {
	b := a.Get().(*bytes.Buffer)
	b.Reset()
	if b.Cap() < 1<<16 {
		defer a.Put(b) // want unbounded-size
	}
	b.WriteString(s)
}

var exported = sync.Pool{New: newBuffer}

func Get() *bytes.Buffer { return exported.Get().(*bytes.Buffer) }

func Put(b *bytes.Buffer) {
	b.Reset()
	exported.Put(b) // want unbounded-size
}

var s = sync.Pool{New: newSlice}

func Appended(w io.Writer, parts []string) {
	p := s.Get().(*[]byte)
	line := (*p)[:0]
	for _, part := range parts {
		line = append(line, part...)
	}
	w.Write(line)
	*p = line
	s.Put(p) // want unbounded-size
}

func Remade(r io.Reader, n int) {
	p := s.Get().(*[]byte)
	if cap(*p) < n {
		*p = make([]byte, n)
	}
	io.ReadFull(r, (*p)[:n])
	s.Put(p) // want unbounded-size
}

type parser struct {
	tokens []int
	seen   map[int]bool
}

var parsers = sync.Pool{New: func() any { return &parser{seen: map[int]bool{}} }}

func Field(text string) int {
	p := parsers.Get().(*parser)
	defer parsers.Put(p) // want unbounded-size
	p.tokens = p.tokens[:0]
	for i := range text {
		p.tokens = append(p.tokens, i)
	}
	return len(p.tokens)
}

func Map(ids []int) int {
	p := parsers.Get().(*parser)
	defer parsers.Put(p) // want unbounded-size
	clear(p.seen)
	for _, id := range ids {
		p.seen[id] = true
	}
	return len(p.seen)
}

// The rest is correct.

var limit = 1 << 16

func Limits(r io.Reader) {
	b := a.Get().(*bytes.Buffer)
	b.Reset()
	b.ReadFrom(r)
	if limit == 0 || b.Cap() <= limit {
		a.Put(b)
	}
}

func fits(b *bytes.Buffer, most int) bool { return b.Cap() <= most }

func LimitAsArgument(r io.Reader, most int) {
	b := a.Get().(*bytes.Buffer)
	b.Reset()
	b.ReadFrom(r)
	if fits(b, most) {
		a.Put(b)
	}
}

func Replaced(text string) {
	p := s.Get().(*[]byte)
	*p = append((*p)[:0], text...)
	if cap(*p) > 4096 {
		*p = nil
	}
	s.Put(p)
}

func SmallByNature(w io.Writer, n int64) {
	p := s.Get().(*[]byte)
	*p = strconv.AppendInt(append((*p)[:0], "id="...), n, 10)
	w.Write(*p)
	s.Put(p)

	b := a.Get().(*bytes.Buffer)
	b.Reset()
	fmt.Fprintf(b, "%d items", n)
	a.Put(b)
}

func InputLimited(r io.Reader, text string) {
	if len(text) > 1024 {
		return
	}
	b := a.Get().(*bytes.Buffer)
	defer a.Put(b)
	b.Reset()
	b.WriteString(text)
	b.ReadFrom(io.LimitReader(r, 1024))
}

func MapLimited(ids []int) {
	p := parsers.Get().(*parser)
	clear(p.seen)
	for _, id := range ids {
		p.seen[id] = true
	}
	if len(p.seen) <= 1000 {
		parsers.Put(p)
	}
}

var classes [20]sync.Pool

func SizeClasses(class, n int) {
	p, _ := classes[class].Get().(*[]byte)
	if p == nil {
		p = new([]byte)
		*p = make([]byte, n)
	}
	classes[class].Put(p)
}

var keyed = sync.Pool{New: func() any { return new([]int) }}

func SizedBySetting(keys int) func([]int) {
	return func(row []int) {
		p := keyed.Get().(*[]int)
		defer keyed.Put(p)
		*p = (*p)[:0]
		for i := 0; i < keys; i++ {
			*p = append(*p, row[i])
		}
	}
}

func SizedByASmallType(keys uint8) {
	p := keyed.Get().(*[]int)
	defer keyed.Put(p)
	*p = (*p)[:0]
	for i := range int(keys) {
		*p = append(*p, i)
	}
}
