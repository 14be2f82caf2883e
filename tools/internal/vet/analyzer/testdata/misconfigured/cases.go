package misconfigured

import (
	"bytes"

	"github.com/repool/repool"
)

type flat struct{ id int }
type deep struct{ data []byte }

func newDeep() *deep      { return new(deep) }
func (d *deep) reset()    { d.data = d.data[:0] }
func (d *deep) size() int { return cap(d.data) }

var (
	NoReset    = repool.Pool[*deep]{New: newDeep}                       // want misconfigured
	NotDirty   = &repool.Pool[*deep]{New: newDeep, Dirty: false}        // want misconfigured
	Both       = repool.Pool[*deep]{Reset: (*deep).reset, Dirty: true}  // want misconfigured
	NotPointer = repool.Pool[flat]{Name: "flat"}                        // want misconfigured
	NoSize     = repool.Pool[*deep]{MaxSize: 1 << 16}                   // want misconfigured
	NoSizeToo  = repool.Pool[*deep]{Reset: (*deep).reset, MaxBytes: 99} // want misconfigured
	Slices     = repool.Pool[*[]byte]{}                                 // want misconfigured
	Negative   = repool.BufferPool{MaxSize: -1}                         // want misconfigured
)

var buffers repool.Pool[*bytes.Buffer] // want misconfigured

type server struct {
	maps repool.Pool[map[string]int] // want misconfigured
	set  repool.Pool[map[string]int]
}

var assigned repool.Pool[*deep] // want misconfigured

var lengths repool.SlicePool[byte]

func Use(s *server) {
	assigned.New = newDeep
	assigned.Put(assigned.Get())
	buffers.Put(buffers.Get())
	s.maps.Put(s.maps.Get())
	s.set.Put(s.set.Get())
	zero.Put(zero.Get())
	late.Put(late.Get())
	helped.Put(helped.Get())
	lengths.Put(lengths.Get(-1)) // want misconfigured
}

// The rest is correct.

var (
	Cleaned = repool.Pool[*deep]{New: newDeep, Reset: (*deep).reset, Size: (*deep).size, MaxSize: 1 << 16}
	Dirty   = repool.Pool[[]byte]{New: func() []byte { return nil }, Dirty: true}
	Flat    = repool.Pool[*flat]{MaxBytes: 1 << 20}
	Buffers = repool.Pool[*bytes.Buffer]{Reset: (*bytes.Buffer).Reset}

	zero   repool.Pool[*deep]
	late   = repool.Pool[*deep]{New: newDeep}
	helped = repool.Pool[*deep]{New: newDeep}
)

func init() {
	late.Reset = (*deep).reset
	setUp(&helped)
}

func setUp(p *repool.Pool[*deep]) { p.Dirty = true }

func NewServer() *server {
	s := new(server)
	s.set.New = func() map[string]int { return map[string]int{} }
	s.set.Reset = func(m map[string]int) { clear(m) }
	return s
}

func Chosen(reset func(*deep), dirty bool) *repool.Pool[*deep] {
	return &repool.Pool[*deep]{New: newDeep, Reset: reset, Dirty: dirty}
}

func Generic[T any]() *repool.Pool[T] { return &repool.Pool[T]{} }

var WipedAndDirty = repool.BufferPool{Wipe: true, Dirty: true} // want misconfigured

var OnlyDirty = repool.BufferPool{Dirty: true}
