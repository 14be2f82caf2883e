package advise

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// In this code, a comment gives what a line's stack shows, and part of the advice for it.
const originCode = `package main

import (
	"bytes"
	"compress/gzip"
)

func getBuffer() *bytes.Buffer { return pool.Get().(*bytes.Buffer) }

func get() *state {
	if v := pool.Get(); v != nil {
		return v.(*state)
	}
	return new(state) // itself: keeps missing
}

func copyOut() []byte {
	b, ok := pool.Get().([]byte)
	if !ok || cap(b) < n {
		b = make([]byte, n) // itself: keeps missing
	}
	out := make([]byte, len(b)) // itself: makes a slice
	return make([]byte, n) // itself: makes a slice
}

func regrow() {
	p := pool.Get().(*[]byte)
	b := (*p)[:0]
	b = append(b, data...) // itself: keeps missing
	var once []byte
	once = append(once, data...) // itself: makes a slice
}

func main() {
	handle(func() {
		buf := getBuffer()
		enc := json.NewEncoder(buf)
		enc.Encode(v) // buffer: keeps missing
		zw := gzip.NewWriter(buf)
		zw.Write(data) // compressor: A new compressor
	})
	handle(func() {
		var buf bytes.Buffer
		zw := pool.Get().(*gzip.Writer)
		buf.Write(data) // buffer: A new bytes.Buffer
		zw.Write(data) // compressor: keeps missing
		lib.Render(&buf) // library: A new bytes.Buffer
		page = lib.Render(nil) // library: in a dependency
	})
	handle(func() {
		buf := buffers.Get()
		buf.Write(data) // buffer: keeps missing
	})
}

func text() {
	s = "<p>" + body + "</p>" // itself: makes strings
	s = s + "," + word // itself: Each +
	s += word + "," // itself: Each +
	s = a + b // concatenation: makes strings
	s = "<p>" + body // concatenation: makes strings
}
`

func TestSourceTellsWhatAStackCannot(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "code.go"), []byte(originCode), 0o666); err != nil {
		t.Fatal(err)
	}
	stacks := map[string]string{
		"itself":        "",
		"concatenation": "runtime.concatstrings < ",
		"buffer":        "bytes.growSlice < bytes.(*Buffer).grow < bytes.(*Buffer).Write < ",
		"library":       "bytes.growSlice < bytes.(*Buffer).grow < dep.test/lib.Render < ",
		"compressor":    "compress/flate.NewWriter < compress/gzip.(*Writer).Write < ",
	}
	function := ""
	for i, line := range strings.Split(originCode, "\n") {
		if rest, ok := strings.CutPrefix(line, "func "); ok {
			function, _, _ = strings.Cut(rest, "(")
		}
		_, comment, ok := strings.Cut(line, " // ")
		if !ok {
			continue
		}
		kind, want, _ := strings.Cut(comment, ": ")
		heap := heapProfile().alloc(fmt.Sprintf("%smain.%s:%d", stacks[kind], function, i+1), 5000, 100*mib, 0)
		if got := advise(t, 0, "-source", dir, heap.file(t)).Sites[0]; !strings.Contains(got.Why, want) {
			t.Errorf("%s\ngot %s: %s", line, got.Advice, got.Why)
		}
	}
}

func TestAdviceIsForTheLineThatMakesTheValue(t *testing.T) {
	const code = `package main

import (
	"bufio"
	"strings"
)

func words(r io.Reader) string {
	var sb strings.Builder
	sc := bufio.NewScanner(r)
	for sc.Scan() {
		sb.WriteString(sc.Text())
		sb.WriteString(" ")
	}
	return sb.String()
}

func grow[T any](n int) int { return len(make([]T, n)) }
`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "code.go"), []byte(code), 0o666); err != nil {
		t.Fatal(err)
	}
	heap := heapProfile().
		alloc("strings.(*Builder).WriteString < main.words:12", 5000, 300*mib, 0).
		alloc("strings.(*Builder).WriteString < main.words:13", 5000, 200*mib, 0).
		alloc("bufio.(*Scanner).Scan < main.words:11", 4096, 300*mib, 0).
		alloc("main.grow[go.shape.int]:18", 5000, 100*mib, 0).
		alloc("main.grow[go.shape.string]:18", 5000, 100*mib, 0)
	var got []string
	for _, s := range advise(t, 0, "-source", dir, heap.file(t)).Sites {
		got = append(got, fmt.Sprintf("%d %s %.1f", s.Line, s.Advice, s.Share))
	}
	if want := "[9 preallocate 0.5 10 slice 0.3 18 slice 0.2]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
