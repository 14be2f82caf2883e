package wrongshape

import (
	"bytes"
	"encoding/binary"
	"hash"
	"io"
	"sort"
	"sync"
)

type request struct{ id int }
type response struct{ id int }

var values = sync.Pool{New: func() any { return request{} }}

func ValueForPointer() {
	values.Put(values.Get().(*request)) // want wrong-shape
}

var (
	requests  = sync.Pool{New: func() any { return new(request) }}
	responses = sync.Pool{New: func() any { return new(response) }}
)

func WrongPool() {
	in, out := requests.Get().(*request), responses.Get().(*response)
	responses.Put(out)
	responses.Put(in) // want wrong-shape
	requests.Put(new(request))
}

func PointerToPointer() {
	r := requests.Get().(*request)
	requests.Put(&r) // want wrong-shape
}

func NilAtDefer() {
	var r *request
	defer requests.Put(r) // want wrong-shape
	r = requests.Get().(*request)
}

var slices = sync.Pool{New: func() any { b := make([]byte, 64); return &b }}

func Dereferenced() {
	p := slices.Get().(*[]byte)
	slices.Put(*p) // want wrong-shape
}

var bare sync.Pool

func NoNew() {
	bare.Put(bare.Get().(*request)) // want wrong-shape
}

var unmatched = sync.Pool{New: func() any { return bytes.Buffer{} }}

func NeverMatches() {
	b, ok := unmatched.Get().(*bytes.Buffer) // want wrong-shape
	if !ok {
		b = new(bytes.Buffer)
	}
	unmatched.Put(b)
}

var hashes = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func NotImplemented() {
	hashes.Put(hashes.Get().(hash.Hash)) // want wrong-shape
}

var truncated = sync.Pool{New: func() any { b := make([]byte, 4096); return &b }}

func release(p *[]byte) {
	*p = (*p)[:0]
	truncated.Put(p) // want wrong-shape
}

func Truncated(r io.Reader) {
	p := truncated.Get().(*[]byte)
	defer release(p)
	r.Read(*p)
}

var empty = sync.Pool{New: func() any { b := make([]byte, 0, 4096); return &b }}

func CapacityForLength(r io.Reader) {
	p := empty.Get().(*[]byte)
	defer empty.Put(p)
	r.Read(*p) // want wrong-shape
}

var advanced = sync.Pool{New: func() any { b := make([]byte, 4096); return &b }}

func Advanced(r io.Reader) {
	p := advanced.Get().(*[]byte)
	*p = (*p)[:4096]
	r.Read(*p)
	*p = (*p)[8:]
	advanced.Put(p) // want wrong-shape
}

var small = sync.Pool{New: func() any { b := make([]byte, 8); return &b }}

func TooSmall(r io.Reader) {
	p := small.Get().(*[]byte)
	defer small.Put(p)
	r.Read((*p)[:16]) // want wrong-shape
}

var mixed = sync.Pool{New: func() any { b := make([]byte, 64); return &b }}

func Header(n uint64) {
	p := mixed.Get().(*[]byte)
	binary.BigEndian.PutUint64(*p, n)
	mixed.Put(p)
}

func Donate() {
	b := make([]byte, 4)
	mixed.Put(&b) // want wrong-shape
}

var anySize sync.Pool

func SizedByFirstUser(r io.Reader, n int) {
	p, _ := anySize.Get().(*[]byte)
	if p == nil {
		b := make([]byte, n)
		p = &b
	}
	r.Read((*p)[:n])
	anySize.Put(p) // want wrong-shape
}

// The rest is correct.

var checked sync.Pool

func CheckedForNil() {
	r := new(request)
	if v := checked.Get(); v != nil {
		r = v.(*request)
	}
	checked.Put(r)
}

var either = sync.Pool{New: func() any { return new(request) }}

func Switched() {
	switch v := either.Get().(type) {
	case *request:
		either.Put(&response{v.id})
	case *response:
		either.Put(v)
	}
}

var late sync.Pool

func init() { late.New = func() any { return new(bytes.Buffer) } }

func SetInInit() { late.Put(late.Get().(io.Writer)) }

var restored = sync.Pool{New: func() any { b := make([]byte, 4096); return &b }}

func RestoredOnGet(r io.Reader) {
	p := restored.Get().(*[]byte)
	*p = (*p)[:cap(*p)]
	n, _ := r.Read(*p)
	*p = (*p)[:n]
	restored.Put(p)
}

var byConstant = sync.Pool{New: func() any { b := make([]byte, 4096); return &b }}

func RestoredByConstant(r io.Reader) {
	p := byConstant.Get().(*[]byte)
	n, _ := r.Read(*p)
	*p = (*p)[:n]
	*p = (*p)[:4096]
	byConstant.Put(p)
}

var refused = sync.Pool{New: func() any { b := make([]byte, 4096); return &b }}

func ShortOnesRefused(r io.Reader) {
	p := refused.Get().(*[]byte)
	n, _ := r.Read(*p)
	*p = (*p)[:n]
	if len(*p) == 4096 {
		refused.Put(p)
	}
}

var measured = sync.Pool{New: func() any { return new([]byte) }}

func Measured(r io.Reader, n int) {
	p := measured.Get().(*[]byte)
	if cap(*p) < n {
		*p = make([]byte, n)
	}
	*p = (*p)[:n]
	r.Read(*p)
	measured.Put(p)
}

type anyPool struct{ pool sync.Pool }

func (p *anyPool) get() any  { return p.pool.Get() }
func (p *anyPool) put(v any) { p.pool.Put(v) }

var first, second anyPool

func OneWrapperTwoTypes() {
	if r, ok := first.get().(*request); ok {
		first.put(r)
	}
	second.put(new(response))
}

var (
	shortOnes = sync.Pool{New: func() any { b := make([]byte, 64); return &b }}
	longOnes  = sync.Pool{New: func() any { b := make([]byte, 4096); return &b }}
)

func Stray(r io.Reader) {
	b := shortOnes.Get().(*[]byte)
	r.Read(*b)
	longOnes.Put(b) // want wrong-shape
}

func Short(r io.Reader) {
	b := shortOnes.Get().(*[]byte)
	r.Read(*b)
	shortOnes.Put(b)
}

func Long(r io.Reader) {
	b := longOnes.Get().(*[]byte)
	io.ReadFull(r, (*b)[:4096])
	longOnes.Put(b)
}

var padded = sync.Pool{New: func() any {
	b := make([]byte, 64)
	return &b // want wrong-shape
}}

func Padded(w io.Writer, s string) {
	b := padded.Get().(*[]byte)
	*b = append(*b, s...)
	w.Write(*b)
	*b = (*b)[:0]
	padded.Put(b)
}

var mayFail sync.Pool

func ValueOrError() error {
	got := mayFail.Get()
	r, ok := got.(*request)
	if !ok || r == nil {
		return got.(error)
	}
	mayFail.Put(r)
	return nil
}

var searched = sync.Pool{New: func() any { return new([]int) }}

func IndexFromASearch(n int) {
	p := searched.Get().(*[]int)
	if i := sort.SearchInts(*p, n); i > 0 {
		(*p)[i] = n
	}
	*p = (*p)[:0]
	searched.Put(p)
}

var encodings sync.Pool

func SizeFromAnEarlierCall(size func() int, encode func([]byte)) {
	n := size()
	var b []byte
	if v := encodings.Get(); v != nil {
		b = *v.(*[]byte)
	} else {
		b = make([]byte, n)
	}
	encode(b[:n])
	encodings.Put(&b) // want wrong-shape
}

var (
	littles = sync.Pool{New: func() any { b := make([]byte, 64); return &b }}
	greats  = sync.Pool{New: func() any { b := make([]byte, 4096); return &b }}
)

func giveBack(class int, b *[]byte) {
	if class%2 == 0 {
		littles.Put(b)
	} else {
		greats.Put(b)
	}
}

func WrapperChoosesThePool(class int) {
	pool := func() *[]byte {
		if class%2 == 0 {
			return littles.Get().(*[]byte)
		}
		return greats.Get().(*[]byte)
	}
	b := pool()
	(*b)[0] = 1
	giveBack(class, b)
}
