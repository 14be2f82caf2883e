package useafterput

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"log"
	"net/http/httputil"
	"sync"
	"sync/atomic"
)

type item struct {
	mu   sync.Mutex
	id   int
	next *item
	refs int
	home *sync.Pool
}

var items = sync.Pool{New: func() any { return new(item) }}

func newItem(id int) *item {
	it := items.Get().(*item)
	*it = item{id: id}
	return it
}

func (it *item) Release() { items.Put(it) }

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func get() *bytes.Buffer {
	b := buffers.Get().(*bytes.Buffer)
	b.Reset()
	return b
}

func put(b *bytes.Buffer) {
	if b.Cap() < 1<<16 {
		buffers.Put(b)
	}
}

func Read() int {
	it := newItem(1)
	it.Release()
	return it.id // want use-after-put
}

func CleanedLate(it *item) {
	items.Put(it)
	it.id = 0 // want use-after-put
	it.next = nil
}

func ResetLate(s string) string {
	b := get()
	b.WriteString(s)
	s = b.String()
	put(b)
	b.Reset() // want use-after-put
	return s
}

func View(w io.Writer, s string) {
	b := get()
	b.WriteString(s)
	data := b.Bytes()
	put(b)
	w.Write(data) // want use-after-put
}

func Converted(s string) string {
	b := get()
	b.WriteString(s)
	data := b.Bytes()
	put(b)
	return string(data) // want use-after-put
}

func Logged(fail bool) {
	it := newItem(1)
	if fail {
		it.Release()
	}
	log.Printf("%v", it) // want use-after-put
}

func NextPass(w io.Writer, words []string) {
	b := get()
	for _, word := range words {
		w.Write(b.AvailableBuffer()) // want use-after-put
		if word == "" {
			put(b) // want double-put
		}
	}
}

func List(head *item) {
	for it := head; it != nil; it = it.next { // want use-after-put
		it.Release()
	}
}

func Unlock(it *item) {
	it.mu.Lock()
	defer it.mu.Unlock() // want use-after-put
	it.Release()
}

func DeferredLiteral(w io.Writer) {
	b := get()
	defer func() {
		w.Write(b.Bytes()) // want use-after-put
	}()
	defer put(b)
}

func BuiltOn(v any) error {
	b := get()
	enc := json.NewEncoder(b)
	put(b)
	return enc.Encode(v) // want use-after-put
}

func FlushedLate(s string) {
	b := get()
	w := bufio.NewWriter(b)
	defer w.Flush() // want use-after-put
	w.WriteString(s)
	put(b)
}

func describe(it *item) string { return fmt.Sprint(it.id) }

func InHelper() string {
	it := newItem(1)
	it.Release()
	return describe(it) // want use-after-put
}

func RacesWithGoroutine() int {
	it := newItem(1)
	go func() { it.Release() }()
	return it.id // want use-after-put
}

func ThroughInterface() int {
	it := newItem(1)
	var r interface{ Release() } = it
	r.Release()
	return it.id // want use-after-put
}

func MethodValue() int {
	it := newItem(1)
	release := it.Release
	release()
	return it.id // want use-after-put
}

func Hook(p httputil.BufferPool, r io.Reader) byte {
	b := p.Get()
	r.Read(b)
	p.Put(b)
	return b[0] // want use-after-put
}

func InRangeFunc(all iter.Seq[*item]) (sum int) {
	for it := range all {
		it.Release()
		sum += it.id // want use-after-put
	}
	return sum
}

func FromChannel(ch <-chan *item) (sum int) {
	for it := range ch {
		it.Release()
		sum += it.id // want use-after-put
	}
	return sum
}

type conn struct{ out *bytes.Buffer }

func (c *conn) drop() { put(c.out) }

func (c *conn) Fail(msg string) {
	c.drop()
	c.out.WriteString(msg) // want use-after-put
}

// The rest is correct.

func ReadFirst() (int, bool) {
	it := newItem(1)
	id := it.id
	it.Release()
	return id, it != nil
}

func LengthOnly(s string) int {
	b := get()
	b.WriteString(s)
	data := b.Bytes()
	put(b)
	return len(data)
}

func GotAgain(n int) (sum int) {
	it := newItem(0)
	for i := range n {
		sum += it.id
		it.Release()
		it = newItem(i)
	}
	it.Release()
	return sum
}

func SameCondition(early bool) (id int) {
	it := newItem(1)
	if early {
		it.Release()
	}
	println("between")
	if !early {
		id = it.id
		it.Release()
	}
	return id
}

func SameNumber(n int) (id int) {
	it := newItem(1)
	if n > 10 {
		it.Release()
	}
	if n < 5 {
		id = it.id
	}
	return id
}

func check(it *item) error {
	if it.id < 0 {
		it.Release()
		return io.EOF
	}
	return nil
}

func CalleeSaysSo(id int) (int, error) {
	it := newItem(id)
	if err := check(it); err != nil {
		return 0, err
	}
	defer it.Release()
	return it.id, nil
}

func Fatal(id int) int {
	it := newItem(id)
	if id < 0 {
		it.Release()
		log.Fatal("negative")
	}
	return it.id
}

func ListInOrder(head *item) {
	for head != nil {
		next := head.next
		head.Release()
		head = next
	}
}

func OwnPool(it *item) {
	home := it.home
	home.Put(it)
	home.Put(newItem(1))
}

func (it *item) unref() {
	if it.refs--; it.refs == 0 {
		it.Release()
	}
}

func PlainCount(it *item) int {
	it.refs++
	it.unref()
	return it.id
}

type shared struct {
	refs atomic.Int32
	id   int
}

var shareds = sync.Pool{New: func() any { return new(shared) }}

func (s *shared) last() bool { return s.refs.Add(-1) == 0 }

func AtomicCount() int {
	s := shareds.Get().(*shared)
	s.id = 1
	s.refs.Store(2)
	if s.last() {
		shareds.Put(s)
	}
	return s.id
}

func (c *conn) Renew(msg string) {
	c.drop()
	c.out = get()
	c.out.WriteString(msg)
}

type session struct{ user string }

var sessions = sync.Pool{New: func() any { return new(session) }}

func endSession(s *session) {
	s.user = ""
	sessions.Put(s)
}
