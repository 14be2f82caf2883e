package repoolpools

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/repool/repool"
)

type order struct {
	ID    int
	Gift  bool
	Notes []string
}

var (
	buffers repool.BufferPool
	slices  repool.SlicePool[byte]
	zeroed  repool.Pool[*order]
	kept    = repool.Pool[*order]{Reset: func(o *order) { *o = order{Notes: o.Notes[:0]} }}
)

func Bytes(s string) []byte {
	b := buffers.Get()
	defer buffers.Put(b)
	b.WriteString(s)
	return b.Bytes() // want escape
}

func Subslice(r io.Reader) []byte {
	b := slices.Get(512)
	defer slices.Put(b)
	n, _ := r.Read(b)
	return b[:n] // want escape
}

func KeptByReset(note string) []string {
	o := kept.Get()
	defer kept.Put(o)
	o.Notes = append(o.Notes, note)
	return o.Notes // want escape
}

func Late() int {
	o := zeroed.Get()
	zeroed.Put(o)
	return o.ID // want use-after-put
}

func Outgrown(more []byte) byte {
	old := slices.Get(8)
	grown := slices.Append(old, more...)
	defer slices.Put(grown)
	return old[0] // want use-after-put
}

func DeferredBeforeGrowing(w io.Writer, n int) {
	b := slices.Get(8)
	defer slices.Put(b)
	b = slices.Grow(b, n) // want double-put
	w.Write(b)
}

func Twice(fail bool) {
	b := buffers.Get()
	defer buffers.Put(b)
	if fail {
		buffers.Put(b) // want double-put
	}
}

var forgetful = repool.Pool[*order]{Reset: func(o *order) { o.ID, o.Notes = 0, nil }}

func ResetForgets(id int) bool {
	o := forgetful.Get()
	defer forgetful.Put(o) // want missing-reset
	if o.ID = id; id%10 == 0 {
		o.Gift = true
	}
	return o.Gift
}

var dirty = repool.Pool[*bytes.Buffer]{New: func() *bytes.Buffer { return new(bytes.Buffer) }, Dirty: true}

func Dirty(s string) string {
	b := dirty.Get() // want missing-reset
	defer dirty.Put(b)
	b.WriteString(s)
	return b.String()
}

var counters = repool.SlicePool[int]{Dirty: true}

func DirtySlice(data []byte) int {
	counts := counters.Get(256) // want missing-reset
	defer counters.Put(counts)
	for _, c := range data {
		counts[c]++
	}
	return counts[0]
}

func EachCall(s string) string {
	var pool repool.BufferPool // want ineffective
	b := pool.Get()
	defer pool.Put(b)
	b.WriteString(s)
	return b.String()
}

// The rest is correct.

func DroppedByZeroing(data []byte) []string {
	o := zeroed.Get()
	defer zeroed.Put(o)
	json.Unmarshal(data, o)
	return o.Notes
}

var cleanCounters repool.SlicePool[int]

func CleanSlice(data []byte) int {
	counts := cleanCounters.Get(256)
	defer cleanCounters.Put(counts)
	for _, c := range data {
		counts[c]++
	}
	return counts[0]
}

func Growing(w io.Writer, parts [][]byte) {
	b := slices.Get(0)
	defer func() { slices.Put(b) }()
	for _, part := range parts {
		b = slices.Append(b, part...)
	}
	b = slices.Append(b, b...)
	w.Write(b)
}

var scratch = repool.SlicePool[byte]{Dirty: true}

func Overwritten(w io.Writer, r io.Reader, data []byte) {
	b := scratch.Get(len(data))
	defer scratch.Put(b)
	copy(b, data)
	w.Write(b)
	n, _ := r.Read(b)
	w.Write(b[:n])
}
