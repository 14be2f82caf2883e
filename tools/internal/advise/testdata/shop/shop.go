// Package shop allocates in many ways. A comment gives the advice that a line should get.
package shop

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"sync"
)

type session struct{ scratch [100 << 10]byte }

type node struct{ next *node }

var (
	text     = strings.Repeat("x", 60<<10)
	quoted   = `"` + text + `"`
	numbers  = []byte("[" + strings.Repeat("1,", 200) + "1]")
	sessions = sync.Pool{New: func() any {
		return new(session) // want pool An existing pool keeps missing (its Get is at shop.go:36)
	}}

	// Sinks, so that values reach the heap.
	aSession *session
	aNode    *node
	anything any
	someText string
)

func objects() {
	aSession = &session{} // want pool soon garbage
	aSession = sessions.Get().(*session)
	for range 10_000 {
		aNode = &node{} // want leave tiny (8 B)
	}
	someText = text + text + "!" // want leave strings
	for range 2 {
		someText += text // want preallocate Each +
	}
}

func slicesAndMaps(n int) {
	anything = make([]byte, n) // want slice SlicePool
	var list []int
	for i := range 5000 {
		list = append(list, i) // want preallocate slice grows
	}
	anything = list
	index := map[int][100]byte{}
	for i := range 400 {
		index[i] = [100]byte{} // want preallocate map
	}
	anything = index
}

func buffers() {
	var buf bytes.Buffer        // want buffer include line 64
	var builder strings.Builder // want preallocate strings.Builder
	for range 40 {
		buf.WriteString(text[:1000])
		builder.WriteString(text[:1000])
	}
	anything = bufio.NewWriterSize(&buf, 100<<10) // want iopool bufio.NewWriterSize
	anything, _ = json.Marshal(&text)             // want buffer json.Marshal
}

type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }

func streams() {
	for range 3 {
		io.Copy(discard{}, struct{ io.Reader }{strings.NewReader("x")}) // want iopool iopool.Copy
	}
	anything, _ = io.ReadAll(strings.NewReader(text))          // want iopool iopool.ReadBuffer
	json.NewDecoder(strings.NewReader(quoted)).Decode(&skip{}) // want buffer json.Decoder
	zw := gzip.NewWriter(discard{})                            // want iopool compressor
	zw.Write(numbers)
	zw.Close()
	anything = regexp.MustCompile(`(a|b){400}`) // want preallocate once
}

type skip struct{}

func (*skip) UnmarshalJSON([]byte) error { return nil }
