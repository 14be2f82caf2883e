package ineffective

import (
	"bytes"
	"io"
	"strings"
	"sync"
)

type block [4096]byte

func newBlock() any { return new(block) }

func Local(r io.Reader) {
	pool := sync.Pool{New: newBlock} // want ineffective
	b := pool.Get().(*block)
	defer pool.Put(b)
	r.Read(b[:])
}

func newPool() *sync.Pool { return &sync.Pool{New: newBlock} }

func Constructed(r io.Reader) {
	pool := newPool() // want ineffective
	b := pool.Get().(*block)
	r.Read(b[:])
	pool.Put(b)
}

func EachPass(readers []io.Reader) {
	for _, r := range readers {
		pool := &sync.Pool{New: newBlock} // want ineffective
		b := pool.Get().(*block)
		r.Read(b[:])
		pool.Put(b)
	}
}

type codec struct{ pool sync.Pool }

func NewCodec() *codec { return &codec{pool: sync.Pool{New: newBlock}} }

func (c codec) ByValue(r io.Reader) { // want ineffective
	b := c.pool.Get().(*block)
	defer c.pool.Put(b)
	r.Read(b[:])
}

func Parameter(pool sync.Pool) { // want ineffective
	pool.Put(pool.Get())
}

var blocks = sync.Pool{New: newBlock}

func Assigned() {
	pool := blocks // want ineffective
	pool.Put(pool.Get())
}

func Ranged(pools []sync.Pool) {
	for _, pool := range pools { // want ineffective
		pool.Put(pool.Get())
	}
}

var takenOnly = sync.Pool{New: newBlock}

func NeverPut(r io.Reader) {
	r.Read(takenOnly.Get().(*block)[:]) // want ineffective
}

var forgotten = sync.Pool{New: newBlock}

func PutNeverCalled() *block { return forgotten.Get().(*block) } // want ineffective

func giveBack(b *block) { forgotten.Put(b) }

var givenOnly sync.Pool

func NeverGot(b *block) { givenOnly.Put(b) } // want ineffective

func DeferredLiteral(readers []io.Reader) {
	for _, r := range readers {
		b := blocks.Get().(*block)
		defer func() { blocks.Put(b) }() // want ineffective
		r.Read(b[:])
	}
}

type frame struct {
	id   int
	data []byte
	text *bytes.Buffer
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func WholeStruct(r io.Reader, n int) {
	f := frames.Get().(*frame)
	*f = frame{id: 1, data: make([]byte, n)} // want ineffective
	r.Read(f.data)
	frames.Put(f)
}

var dropped = sync.Pool{New: func() any { return new(frame) }}

func DroppedAtPut(r io.Reader) {
	f := dropped.Get().(*frame)
	if f.data == nil {
		f.data = make([]byte, 4096) // want ineffective
	}
	r.Read(f.data)
	f.data = nil
	dropped.Put(f)
}

var texts = sync.Pool{New: func() any { return new(frame) }}

func NewBuffer(s string) string {
	f := texts.Get().(*frame)
	defer texts.Put(f)
	f.text = bytes.NewBuffer(make([]byte, 0, 4096)) // want ineffective
	f.text.WriteString(s)
	return f.text.String()
}

var builders = sync.Pool{New: func() any { return new(strings.Builder) }}

func Builder(s string) string {
	b := builders.Get().(*strings.Builder) // want ineffective
	defer builders.Put(b)
	b.Reset()
	b.WriteString(s)
	return b.String()
}

// The rest is correct.

func ServesALoop(readers []io.Reader) {
	pool := sync.Pool{New: newBlock}
	for _, r := range readers {
		b := pool.Get().(*block)
		r.Read(b[:])
		pool.Put(b)
	}
}

func ServesAClosure() func(io.Reader) {
	pool := sync.Pool{New: newBlock}
	return func(r io.Reader) {
		b := pool.Get().(*block)
		r.Read(b[:])
		pool.Put(b)
	}
}

func Warmed() *codec {
	c := NewCodec()
	c.pool.Put(c.pool.Get())
	return c
}

func NeededUntilTheEnd(w io.Writer, readers []io.Reader) {
	var parts [][]byte
	for _, r := range readers {
		b := blocks.Get().(*block)
		defer blocks.Put(b)
		n, _ := r.Read(b[:])
		parts = append(parts, b[:n])
	}
	w.Write(bytes.Join(parts, nil))
}

func ShortLoop(r io.Reader) {
	for range 3 {
		b := blocks.Get().(*block)
		defer blocks.Put(b)
		r.Read(b[:])
	}
}

func DeferredPerPass(readers []io.Reader) {
	for _, r := range readers {
		func() {
			b := blocks.Get().(*block)
			defer blocks.Put(b)
			r.Read(b[:])
		}()
	}
}

func DeferredThenLeft(readers []io.Reader) {
	for _, r := range readers {
		if r != nil {
			b := blocks.Get().(*block)
			defer blocks.Put(b)
			r.Read(b[:])
			break
		}
	}
}

var grown = sync.Pool{New: func() any { return new(frame) }}

func OnlyWhenTooSmall(r io.Reader, n int) {
	f := grown.Get().(*frame)
	if cap(f.data) < n {
		f.data = make([]byte, n)
	}
	r.Read(f.data[:n])
	grown.Put(f)
}

type result struct{ data []byte }

var results = sync.Pool{New: func() any { return new(result) }}

func PayloadIsTheResult(r io.Reader, n int) []byte {
	f := results.Get().(*result)
	defer results.Put(f)
	f.data = make([]byte, n)
	r.Read(f.data)
	return f.data
}

var lent = sync.Pool{New: newBlock}

func PutElsewhere(keep func(*sync.Pool, any)) { keep(&lent, lent.Get()) }

func TwoAtOnce(r io.Reader) {
	pool := sync.Pool{New: newBlock} // want ineffective
	a, b := pool.Get().(*block), pool.Get().(*block)
	r.Read(a[:])
	r.Read(b[:])
	pool.Put(a)
	pool.Put(b)
}

type typed[T any] struct{ pool sync.Pool }

func (p *typed[T]) Get() T  { return p.pool.Get().(T) }
func (p *typed[T]) Put(v T) { p.pool.Put(v) }

var neverFed = typed[*block]{sync.Pool{New: newBlock}}

func WrapperOneWay(r io.Reader) {
	r.Read(neverFed.Get()[:]) // want ineffective
}

var (
	bySizeLock sync.Mutex
	bySize     = map[int]*sync.Pool{}
)

func poolFor(size int) *sync.Pool {
	bySizeLock.Lock()
	defer bySizeLock.Unlock()
	if bySize[size] == nil {
		bySize[size] = newPool()
	}
	return bySize[size]
}

func MadeOnDemand(r io.Reader, size int) {
	pool := poolFor(size)
	b := pool.Get().(*block)
	r.Read(b[:])
	pool.Put(b)
}
