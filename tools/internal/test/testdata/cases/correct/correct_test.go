// No test here has a fault.
package correct

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"
)

func poolOf[T any]() *sync.Pool { return &sync.Pool{New: func() any { return new(T) }} }

func want(t *testing.T, got []byte, want string) {
	t.Helper()
	if string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

type counted struct {
	holders atomic.Int32
	mu      sync.Mutex
	locked  int
	body    [8]byte
}

var countedPool = sync.Pool{New: func() any { return new(counted) }} // 200 Gets and Puts

func TestReferenceCounts(t *testing.T) {
	var wg sync.WaitGroup
	for range 100 {
		a, b := countedPool.Get().(*counted), countedPool.Get().(*counted)
		a.holders.Store(4)
		b.locked = 4
		for range 4 {
			wg.Go(func() {
				io.Discard.Write(bytes.Clone(a.body[:]))
				if a.holders.Add(-1) == 0 {
					countedPool.Put(a)
				}
				b.mu.Lock()
				b.locked--
				last := b.locked == 0
				b.mu.Unlock()
				if last {
					countedPool.Put(b)
				}
			})
		}
	}
	wg.Wait()
}

type encoder struct {
	buf    []byte
	result []byte
	dst    io.Writer
	text   strings.Builder
	config *config
	items  []*config
}

type config struct{ name []byte }

var encoders = poolOf[encoder]()

func TestDetachedStorage(t *testing.T) {
	e := encoders.Get().(*encoder)
	e.buf = append(e.buf[:0], "text"...)
	out := e.buf
	e.buf = nil
	encoders.Put(e)
	want(t, out, "text")

	buffers := poolOf[bytes.Buffer]()
	b := buffers.Get().(*bytes.Buffer)
	b.WriteString("more")
	out = b.Bytes()
	*b = bytes.Buffer{}
	buffers.Put(b)
	want(t, out, "more")
}

func TestResultThatTheNextUserReplaces(t *testing.T) {
	e := encoders.Get().(*encoder)
	e.result = nil
	e.result = append(e.result, "text"...)
	e.text.Reset()
	e.text.WriteString("built")
	out, built := e.result, e.text.String()
	encoders.Put(e)
	want(t, out, "text")
	want(t, []byte(built), "built")
}

func TestDestinationWriter(t *testing.T) {
	e := encoders.Get().(*encoder)
	dst := new(bytes.Buffer)
	e.dst = dst
	fmt.Fprint(e.dst, "text")
	encoders.Put(e)
	want(t, dst.Bytes(), "text")

	writers := sync.Pool{New: func() any { return bufio.NewWriter(nil) }}
	w := writers.Get().(*bufio.Writer)
	dst = new(bytes.Buffer)
	w.Reset(dst)
	w.WriteString("more")
	w.Flush()
	writers.Put(w)
	want(t, dst.Bytes(), "more")
}

// Its buf has the name of a field that is rewound, in another struct.
type cursor struct{ buf []byte }

func TestReaderOverTheCallersBytes(t *testing.T) {
	cursors := poolOf[cursor]()
	c := cursors.Get().(*cursor)
	input := append(make([]byte, 0, 64), "text"...)
	c.consume(input)
	cursors.Put(c)
	want(t, append(input, '!'), "text!")

	readers := poolOf[bytes.Reader]()
	r := readers.Get().(*bytes.Reader)
	input = []byte("more")
	r.Reset(input)
	io.ReadAll(r)
	readers.Put(r)
	want(t, input, "more")
}

func (c *cursor) consume(input []byte) {
	for c.buf = input; len(c.buf) > 0; {
		c.buf = c.buf[1:]
	}
}

func TestSharedConfiguration(t *testing.T) {
	shared := sync.OnceValue(func() *config { return &config{[]byte("name")} })
	pool := sync.Pool{New: func() any { return &encoder{config: shared()} }}
	for range 2 {
		pool.Put(pool.Get())
		want(t, shared().name, "name")
	}
}

func TestPointersBeyondTheLength(t *testing.T) {
	e := encoders.Get().(*encoder)
	item := &config{[]byte("name")}
	e.items = append(e.items, item)
	e.items = e.items[:0]
	encoders.Put(e)
	want(t, item.name, "name")
}

func TestPartsOfOneAllocation(t *testing.T) {
	var pool sync.Pool
	whole := []byte("firstsecond")
	pool.Put(unsafe.SliceData(whole))
	pool.Put(whole[1:5:5])
	want(t, whole[5:], "second")
}

// Random pieces of one array are put, and the others must match a plain copy.
func TestNeighboursOfRandomPieces(t *testing.T) {
	var pool sync.Pool
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		whole := make([]byte, 1+rng.IntN(20_000))
		for i := range whole {
			whole[i] = byte(rng.Int())
		}
		model := bytes.Clone(whole)
		var kept [][2]int
		for start, end := 0, 0; start < len(whole); start = end {
			if end = min(len(whole), start+1+rng.IntN(1<<rng.IntN(13))); rng.IntN(2) == 0 {
				pool.Put(whole[start:end:end])
			} else {
				kept = append(kept, [2]int{start, end})
			}
		}
		for _, k := range kept {
			want(t, whole[k[0]:k[1]], string(model[k[0]:k[1]]))
			whole[k[0]], whole[k[1]-1] = 0, 0
		}
	}
}

func TestNewReturnsOneValue(t *testing.T) {
	only := new(config)
	pool := sync.Pool{New: func() any { return only }}
	for range 3 {
		c := pool.Get().(*config)
		c.name = nil
		pool.Put(c)
	}
}

func TestValuesOfSizeZero(t *testing.T) {
	pool := poolOf[struct{}]()
	a, b := pool.Get(), pool.Get()
	pool.Put(a)
	pool.Put(b)
}

func TestFinalizer(t *testing.T) {
	done := make(chan []byte, 1)
	pool := sync.Pool{New: func() any {
		c := new(config)
		runtime.SetFinalizer(c, func(c *config) { done <- c.name })
		return c
	}}
	pool.Put(pool.Get())
	for len(done) == 0 {
		runtime.GC()
	}
}

func TestMemoryThatIsAllocatedAgain(t *testing.T) {
	pool := poolOf[[512]byte]()
	for i := range 3000 {
		b := pool.Get().(*[512]byte)
		b[i%512]++
		pool.Put(b)
		if i%500 == 0 {
			runtime.GC()
		}
	}
}

func TestNoGoroutineIsStarted(t *testing.T) {
	stacks := make([]byte, 1<<20)
	encoders.Put(encoders.Get())
	if text := stacks[:runtime.Stack(stacks, true)]; bytes.Contains(text, []byte("repoolwatch")) {
		t.Errorf("a goroutine of the watch:\n%s", text)
	}
}
