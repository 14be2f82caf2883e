// Each test passes under "go test -race", and reaches the faults that are marked.
package faults

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"example.com/dep"
)

var sink int

func poolOf[T any]() *sync.Pool { return &sync.Pool{New: func() any { return new(T) }} }

type point struct{ x, y int }

func TestField(t *testing.T) {
	pool := poolOf[point]()
	p := pool.Get().(*point)
	pool.Put(p)
	sink = p.y // want use-after-put
}

func TestDependency(t *testing.T) { dep.Count(1) }

var buffers = poolOf[bytes.Buffer]()

func render(text string) []byte {
	b := buffers.Get().(*bytes.Buffer) // the Get of render
	defer buffers.Put(b)               // the Put of render
	b.Reset()
	b.WriteString(text)
	return b.Bytes()
}

func TestOneCause(t *testing.T) {
	for range 1000 {
		sink = int(render("a")[0]) // want use-after-put
		sink = int(render("b")[0])
	}
}

var (
	earlyPool = poolOf[point]()
	early     = func() int {
		p := earlyPool.Get().(*point)
		earlyPool.Put(p)
		return p.x // want use-after-put
	}()
)

func TestLongAfter(t *testing.T) {
	pool := poolOf[point]()
	p := pool.Get().(*point)
	pool.Put(p)
	var wg sync.WaitGroup
	for range 2000 {
		wg.Go(func() { pool.Put(pool.Get()) })
	}
	wg.Wait()
	runtime.GC()
	p.x = 1 // want use-after-put
}

func TestSlicePointer(t *testing.T) {
	pool := poolOf[[]byte]()
	p := pool.Get().(*[]byte)
	*p = append((*p)[:0], "text"...)
	text := *p
	pool.Put(p)
	fmt.Fprintf(io.Discard, "%s", text) // want use-after-put
}

func TestSliceValue(t *testing.T) {
	pool := sync.Pool{New: func() any { return make([]int, 0, 4) }}
	s := append(pool.Get().([]int), 1, 2)
	pool.Put(s[:0])
	sink = s[1] // want use-after-put
}

func TestMap(t *testing.T) {
	pool := sync.Pool{New: func() any { return map[string]int{} }}
	m := pool.Get().(map[string]int)
	pool.Put(m)
	sink = m["a"] // want use-after-put
}

func TestChannel(t *testing.T) {
	pool := sync.Pool{New: func() any { return make(chan int, 1) }}
	c := pool.Get().(chan int)
	pool.Put(c)
	c <- 1 // want use-after-put
}

type request struct {
	headers map[string]string
	body    *bytes.Buffer
	in      *bufio.Reader
}

var requests = sync.Pool{New: func() any {
	return &request{map[string]string{}, new(bytes.Buffer), bufio.NewReader(nil)}
}}

func TestMapField(t *testing.T) {
	r := requests.Get().(*request)
	headers := r.headers
	requests.Put(r)
	headers["a"] = "b" // want use-after-put
}

func TestBufferField(t *testing.T) {
	r := requests.Get().(*request)
	r.body.WriteString("body")
	body := r.body.Bytes()
	requests.Put(r)
	sink = len(string(body)) // want use-after-put
}

func TestReaderField(t *testing.T) {
	r := requests.Get().(*request)
	r.in.Reset(strings.NewReader("line\n"))
	line, _ := r.in.ReadSlice('\n')
	requests.Put(r)
	sink = int(line[0]) // want use-after-put
}

type scratch struct {
	out    []int
	seen   map[int]bool
	text   bytes.Buffer
	block  []byte
	pairs  []pair
	source *bufio.Reader
}

type pair struct{ key []byte }

var scratches = poolOf[scratch]()

func TestResetAtGet(t *testing.T) {
	s := scratches.Get().(*scratch)
	s.out = append(s.out[:0], 1, 2, 3)
	out := s.out
	scratches.Put(s)
	sink = out[2] // want use-after-put
}

func TestMapMadeOnDemand(t *testing.T) {
	s := scratches.Get().(*scratch)
	if s.seen == nil {
		s.seen = make(map[int]bool)
	}
	clear(s.seen)
	seen := s.seen
	scratches.Put(s)
	for range seen { // want use-after-put
	}
}

func TestBufferByValue(t *testing.T) {
	s := scratches.Get().(*scratch)
	s.text.Reset()
	s.text.WriteString("text")
	text := s.text.Bytes()
	scratches.Put(s)
	sink = int(text[1]) // want use-after-put
}

func TestStorageOfAnElement(t *testing.T) {
	s := scratches.Get().(*scratch)
	s.pairs = append(s.pairs[:0], pair{})
	p := &s.pairs[0]
	p.key = append(p.key[:0], "key"...)
	key := p.key
	scratches.Put(s)
	sink = int(key[0]) // want use-after-put
}

func TestNoNew(t *testing.T) {
	var pool sync.Pool
	s, ok := pool.Get().(*scratch)
	if !ok {
		s = &scratch{block: make([]byte, 64), source: bufio.NewReader(nil)}
	}
	s.source.Reset(strings.NewReader("text"))
	block := s.block
	peeked, _ := s.source.Peek(2)
	pool.Put(s)
	block[9] = 1          //repool:ignore one finding for each cause: let the next line be it
	sink = int(peeked[0]) // want use-after-put
}

func TestFixedField(t *testing.T) {
	var pool sync.Pool
	s, ok := pool.Get().(*scratch)
	if !ok {
		s = &scratch{block: make([]byte, 64)}
	}
	block := s.block
	pool.Put(s)
	block[9] = 1 // want use-after-put
}

func TestDeferOrder(t *testing.T) {
	pool := sync.Pool{New: func() any { return gzip.NewWriter(io.Discard) }}
	w := pool.Get().(*gzip.Writer)
	defer w.Close() // want use-after-put
	defer pool.Put(w)
}

func TestUnsafeString(t *testing.T) {
	pool := poolOf[[32]byte]()
	b := pool.Get().(*[32]byte)
	name := unsafe.String(&b[0], copy(b[:], "name"))
	pool.Put(b)
	if name != "name" {
		t.Logf("got %q", name) // want use-after-put
	}
}

func TestInBubble(t *testing.T) {
	pool := poolOf[point]()
	synctest.Test(t, func(t *testing.T) {
		p := pool.Get().(*point)
		pool.Put(p)
		go func() {
			sink = p.x // want use-after-put
		}()
		synctest.Wait()
	})
}

// The read comes before the Put only because the receiver is slow.
func TestReadAfterSend(t *testing.T) {
	pool, queue := poolOf[point](), make(chan *point, 1)
	synctest.Test(t, func(t *testing.T) {
		go func() {
			p := <-queue
			time.Sleep(time.Second)
			pool.Put(p)
		}()
		p := pool.Get().(*point)
		queue <- p
		sink = p.x // want use-after-put
		time.Sleep(time.Second)
		time.Sleep(time.Second)
	})
}

type sheet struct{ b *bytes.Buffer }

func (s sheet) close() {
	s.b.Reset()
	buffers.Put(s.b)
}

func TestCloseTwice(t *testing.T) {
	s := sheet{buffers.Get().(*bytes.Buffer)}
	s.close()
	s.close() // want double-put
}

func TestIntoAnotherPool(t *testing.T) {
	a, b := poolOf[point](), poolOf[point]()
	p := a.Get()
	a.Put(p)
	b.Put(p) // want double-put
}

func TestSameStorageTwice(t *testing.T) {
	var pool sync.Pool
	first := make([]byte, 16)
	second := first
	pool.Put(&first)
	pool.Put(&second) // want double-put
}

func TestIgnoreOnThePut(t *testing.T) {
	pool := poolOf[point]()
	p := pool.Get().(*point)
	//repool:ignore nobody else has this pool
	pool.Put(p)
	sink = p.x
}

func TestIgnoreNeedsAReason(t *testing.T) {
	pool := poolOf[point]()
	p := pool.Get().(*point)
	//repool:ignore
	pool.Put(p)
	sink = p.x // want use-after-put
}
