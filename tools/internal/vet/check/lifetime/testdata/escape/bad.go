package escape

import (
	"bufio"
	"bytes"
	"container/heap"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func get() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

func put(b *bytes.Buffer) {
	if b.Cap() < 1<<16 {
		b.Reset()
		buffers.Put(b)
	}
}

var pages = sync.Pool{New: func() any { return new([512]byte) }}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

func putScratch(p *[]byte) {
	if cap(*p) < 4096 {
		scratch.Put(p)
	}
}

func Itself(s string) *bytes.Buffer {
	b := get()
	defer put(b)
	b.WriteString(s)
	return b // want escape
}

func ViewTakenEarly(s string) []byte {
	b := get()
	b.WriteString(s)
	view := b.Bytes()
	put(b)
	return view // want escape
}

func NamedResult(s string) (out []byte) {
	b := get()
	defer put(b)
	b.WriteString(s)
	out = b.Bytes()
	return // want escape
}

func Subslice(r io.Reader) ([]byte, error) {
	page := pages.Get().(*[512]byte)
	defer pages.Put(page)
	n, err := r.Read(page[:])
	return page[2:n], err // want escape
}

func Trimmed(s string) []byte {
	b := get()
	defer put(b)
	b.WriteString(s)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")) // want escape
}

func FirstField(s string) []byte {
	b := get()
	defer put(b)
	b.WriteString(s)
	return bytes.Fields(b.Bytes())[0] // want escape
}

func SecondHalf(s string) []byte {
	b := get()
	defer put(b)
	b.WriteString(s)
	_, after, _ := bytes.Cut(b.Bytes(), []byte("="))
	return after // want escape
}

func Appended(n int64) []byte {
	p := scratch.Get().(*[]byte)
	defer putScratch(p)
	return strconv.AppendInt((*p)[:0], n, 10) // want escape
}

func OldStyleCast(s string) string {
	p := scratch.Get().(*[]byte)
	b := append((*p)[:0], s...)
	*p = b
	putScratch(p)
	return *(*string)(unsafe.Pointer(&b)) // want escape
}

func FirstByteCast(s string) string {
	b := get()
	defer put(b)
	b.WriteString(s)
	data := b.Bytes()
	return unsafe.String(&data[0], len(data)) // want escape
}

func InError(s string) error {
	b := get()
	defer put(b)
	b.WriteString(s)
	return errors.New(unsafe.String(unsafe.SliceData(b.Bytes()), b.Len())) // want escape
}

func Reader(s string) io.ReadCloser {
	b := get()
	defer put(b)
	b.WriteString(s)
	return io.NopCloser(bytes.NewReader(b.Bytes())) // want escape
}

func SecondBuffer(s string) *bytes.Buffer {
	b := get()
	defer put(b)
	b.WriteString(s)
	return bytes.NewBuffer(b.Bytes()) // want escape
}

func Request(url, s string) (*http.Request, error) {
	b := get()
	defer put(b)
	b.WriteString(s)
	return http.NewRequest("PUT", url, b) // want escape
}

func Post(url, s string) error {
	b := get()
	defer put(b)
	b.WriteString(s)
	resp, err := http.Post(url, "text/plain", bytes.NewReader(b.Bytes())) // want escape
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func ReplacedBody(r *http.Request) {
	b := get()
	defer put(b)
	b.ReadFrom(r.Body)
	r.Body = io.NopCloser(b) // want escape
}

func Closure(s string) func() int {
	b := get()
	defer put(b)
	b.WriteString(s)
	return func() int { return b.Len() } // want escape
}

func Lines(s string) iter.Seq[[]byte] {
	b := get()
	defer put(b)
	b.WriteString(s)
	return bytes.Lines(b.Bytes()) // want escape
}

func InContext(ctx context.Context) context.Context {
	b := get()
	defer put(b)
	return context.WithValue(ctx, buffers.New, b) // want escape
}

type store struct {
	mu      sync.Mutex
	last    []byte
	all     [][]byte
	byName  map[string][]byte
	seen    map[string]bool
	shared  sync.Map
	current atomic.Value
	out     chan message
}

type message struct {
	id   int
	body []byte
}

var latest []byte

func (st *store) Field(s string) int {
	b := get()
	b.WriteString(s)
	st.last = b.Bytes() // want escape
	put(b)
	return len(st.last)
}

func Global(s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	latest = b.Bytes() // want escape
}

func (st *store) List(s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	st.mu.Lock()
	defer st.mu.Unlock()
	st.all = append(st.all, b.Bytes()) // want escape
}

func (st *store) Entry(s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	st.byName[s] = b.Bytes() // want escape
}

func (st *store) Key(s string) {
	b := get()
	defer put(b)
	b.WriteString(strings.ToLower(s))
	st.seen[unsafe.String(unsafe.SliceData(b.Bytes()), b.Len())] = true // want escape
}

func (st *store) SyncMap(s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	st.shared.Store(s, b.Bytes()) // want escape
}

func (st *store) Atomic(s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	st.current.Store(b.Bytes()) // want escape
}

func (st *store) Wrapped(ctx context.Context, s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	select {
	case st.out <- message{1, b.Bytes()}: // want escape
	case <-ctx.Done():
	}
}

func (st *store) enqueue(body []byte) { st.out <- message{body: body} }

func (st *store) SentByHelper(s string) {
	b := get()
	b.WriteString(s)
	st.enqueue(b.Bytes()) // want escape
	put(b)
}

func (st *store) ForEver(r io.Reader) {
	for {
		page := pages.Get().(*[512]byte)
		n, _ := r.Read(page[:])
		st.byName["last"] = page[:n] // want escape
		pages.Put(page)
	}
}

func OutParameter(m *message, s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	*m = message{body: b.Bytes()} // want escape
}

func Collected(words []string) [][]byte {
	var all [][]byte
	for _, w := range words {
		b := get()
		b.WriteString(w)
		all = append(all, b.Bytes()) // want escape
		put(b)
	}
	return all
}

func CollectedThenUsed(w io.Writer, words []string) {
	var all [][]byte
	for _, word := range words {
		b := get()
		b.WriteString(word)
		all = append(all, b.Bytes()) // want escape
		put(b)
	}
	for _, line := range all {
		w.Write(line)
	}
}

func Goroutine(w io.Writer, s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	go w.Write(b.Bytes()) // want escape
}

func Timer(w io.Writer, s string) {
	b := get()
	b.WriteString(s)
	time.AfterFunc(time.Second, func() { w.Write(b.Bytes()) }) // want escape
	put(b)
}

func PutBeforeWait(w io.Writer, s string) {
	var wg sync.WaitGroup
	b := get()
	b.WriteString(s)
	wg.Go(func() { w.Write(b.Bytes()) }) // want escape
	put(b)
	wg.Wait()
}

func Cancelled(ctx context.Context, r io.Reader) (int, error) {
	page := pages.Get().(*[512]byte)
	defer pages.Put(page)
	done := make(chan int, 1)
	go func() { // want escape
		n, _ := r.Read(page[:])
		done <- n
	}()
	select {
	case n := <-done:
		return n, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func with(f func(*bytes.Buffer)) {
	b := get()
	defer put(b)
	f(b)
}

func Callback(s string) []byte {
	var out []byte
	with(func(b *bytes.Buffer) {
		b.WriteString(s)
		out = b.Bytes() // want escape
	})
	return out
}

func borrow() (*bytes.Buffer, func()) {
	b := get()
	return b, func() { put(b) }
}

func ReleaseFunc(s string) []byte {
	b, done := borrow()
	defer done()
	b.WriteString(s)
	return b.Bytes() // want escape
}

var readers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

func Peeked(r io.Reader) ([]byte, error) {
	br := readers.Get().(*bufio.Reader)
	defer readers.Put(br)
	br.Reset(r)
	return br.ReadSlice('\n') // want escape
}

type encoder struct {
	bytes.Buffer
	keys  []string
	attrs map[string]string
}

var encoders = sync.Pool{New: func() any { return &encoder{attrs: map[string]string{}} }}

func (e *encoder) free() {
	if e.Cap() > 1<<16 {
		return
	}
	e.Reset()
	e.keys = e.keys[:0]
	clear(e.attrs)
	encoders.Put(e)
}

func Embedded(s string) []byte {
	e := encoders.Get().(*encoder)
	defer e.free()
	e.WriteString(s)
	return e.Bytes() // want escape
}

func Attributes(s string) map[string]string {
	e := encoders.Get().(*encoder)
	defer e.free()
	e.attrs[s] = s
	return e.attrs // want escape
}

func ShallowCopy(s string) encoder {
	e := encoders.Get().(*encoder)
	defer e.free()
	e.keys = append(e.keys, s)
	return *e // want escape
}

func (e *encoder) Finish() []string {
	keys := e.keys
	e.free()
	return keys // want escape
}

var onlyPage = new([512]byte)

var samePages = sync.Pool{New: func() any {
	return onlyPage // want escape
}}

func SharedByNew(w io.Writer, c byte) {
	page := samePages.Get().(*[512]byte)
	page[0] = c
	w.Write(page[:1])
	samePages.Put(page)
}

type syntaxError struct{ near []byte }

func (e *syntaxError) Error() string { return string(e.near) }

func Wrapped(s string) error {
	b := get()
	defer put(b)
	b.WriteString(s)
	return fmt.Errorf("parsing: %w", &syntaxError{b.Bytes()}) // want escape
}

func OldHeaders(text string) (s string) {
	b := get()
	defer put(b)
	b.WriteString(text)
	data := b.Bytes()
	header := (*reflect.StringHeader)(unsafe.Pointer(&s))
	header.Data, header.Len = (*reflect.SliceHeader)(unsafe.Pointer(&data)).Data, len(data)
	return s // want escape
}

func Queued(queue heap.Interface, s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	heap.Push(queue, b.Bytes()) // want escape
}

var giveBack = func(b *bytes.Buffer) { put(b) }

func PutByVariable(s string) []byte {
	b := get()
	defer giveBack(b)
	b.WriteString(s)
	return b.Bytes() // want escape
}
