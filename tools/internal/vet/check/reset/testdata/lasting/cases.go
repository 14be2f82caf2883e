// Package lasting has state that is meant to outlast a user, beside the nearest
// that is not.
package lasting

import (
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
)

type run struct {
	round  int
	pauses int
	name   string
}

var runs = sync.Pool{New: func() any { return new(run) }}

func begin() *run {
	r := runs.Get().(*run)
	r.round++
	return r
}

func Generation() int {
	r := begin()
	defer runs.Put(r)
	return r.round
}

func OwnCount(slow bool) int {
	r := runs.Get().(*run) // want missing-reset
	defer runs.Put(r)
	if slow {
		r.pauses++
	}
	return r.pauses
}

type coder struct {
	made  bool
	table []int
}

var coders = sync.Pool{New: func() any { return new(coder) }}

func (c *coder) build() { c.table = make([]int, 256) }

func SetUpOnce() int {
	c := coders.Get().(*coder)
	defer coders.Put(c)
	if !c.made {
		c.build()
		c.made = true
	}
	return cap(c.table)
}

type conn struct{ over bool }

var conns = sync.Pool{New: func() any { return new(conn) }}

func (c *conn) end() {
	c.over = true
	conns.Put(c)
}

func (c *conn) send(w io.Writer) {
	if !c.over {
		io.WriteString(w, "hello")
	}
}

func StillOver(w io.Writer) {
	c := conns.Get().(*conn) // want missing-reset
	c.send(w)
	c.end()
}

type slot struct{ old bool }

var slots = sync.Pool{New: func() any { return new(slot) }}

func CountsHits(hits *int) {
	s := slots.Get().(*slot)
	if s.old {
		*hits++
	}
	s.old = true
	slots.Put(s)
}

type slab struct {
	words *[]int
	room  int
}

var slabs = sync.Pool{New: func() any { return &slab{new([]int), 8} }}

func RoomGoesWithStorage(need func(int) int) {
	s := slabs.Get().(*slab)
	defer slabs.Put(s)
	if n := need(s.room); n != 0 {
		s.words, s.room = new(make([]int, n)), n
	}
}

type form struct{ fields []string }

var (
	blank form
	forms = sync.Pool{New: func() any { return new(form) }}
)

func ResetFromAPattern(s string) {
	f := forms.Get().(*form)
	f.fields = append(f.fields, s)
	*f = blank
	forms.Put(f)
}

var windows = sync.Pool{New: func() any { return new([64]byte) }}

func OnlyMoved(from int) {
	w := windows.Get().(*[64]byte)
	defer windows.Put(w)
	copy(w[8:], w[:])
	w[from] = 1
}

func CountIgnored(r io.Reader) string {
	w := windows.Get().(*[64]byte)
	defer windows.Put(w)
	if n, _ := r.Read(w[:]); n == 0 {
		return ""
	}
	return string(w[1:w[0]]) // want missing-reset
}

type trace struct {
	path  string
	marks []string
}

var traces = sync.Pool{New: func() any { return new(trace) }}

func (t *trace) Mark(s string) { t.marks = append(t.marks, s) }
func (t *trace) Count() int    { return len(t.marks) }

func InAContext(next http.Handler, w http.ResponseWriter, r *http.Request) {
	t := traces.Get().(*trace) // want missing-reset
	defer traces.Put(t)
	t.path = r.URL.Path
	next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), blank.fields == nil, t)))
}

type Route struct {
	path   string
	traced atomic.Bool
	users  atomic.Int32
}

var routes = sync.Pool{New: func() any { return new(Route) }}

func (r *Route) TraceOnce() bool  { return r.traced.CompareAndSwap(false, true) }
func (r *Route) Use(n int32) bool { return r.users.Add(n) > r.users.Load() }

func AtomicFlag(path string, handle func(*Route)) {
	r := routes.Get().(*Route) // want missing-reset
	defer routes.Put(r)
	r.path = path
	handle(r)
}

type hasher struct {
	used, mapped bool
	table        [64]int
	seen         map[int]bool
}

var hashers = sync.Pool{New: func() any { return &hasher{seen: map[int]bool{}} }}

func (h *hasher) restart() {
	if h.used {
		h.table = [64]int{}
	}
	if h.mapped {
		clear(h.seen)
	}
	h.used, h.mapped = true, true
}

func CleanedOnlyIfUsed() {
	h := hashers.Get().(*hasher)
	defer hashers.Put(h)
	h.restart()
}

type memo struct {
	key   *int
	value string
}

var memos = sync.Pool{New: func() any { return new(memo) }}

func CachedByKey(key *int, compute func() string) string {
	m := memos.Get().(*memo)
	defer memos.Put(m)
	if m.key != key {
		m.key, m.value = key, compute()
	}
	return m.value
}

type Settings struct{ Indent string }

type Printer struct{ settings *Settings }

var (
	defaults = new(Settings)
	printers = sync.Pool{New: func() any { return &Printer{defaults} }}
)

func (p *Printer) Use(s *Settings) { p.settings = s }
func (p *Printer) Free()           { printers.Put(p) }

func SharedSettings(show func(*Settings)) { show(printers.Get().(*Printer).settings) }
