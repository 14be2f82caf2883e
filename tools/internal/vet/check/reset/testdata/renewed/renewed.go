// Package renewed has data that all users share, or that each sets anew, beside the
// nearest that is left over.
package renewed

import (
	"io"
	"sync"
	"time"
)

type crew struct {
	workers *sync.Pool
	idle    []*worker
}

type worker struct{ crew *crew }

func NewCrew() *crew {
	c := new(crew)
	c.workers = &sync.Pool{New: func() any { return &worker{crew: c} }}
	return c
}

func (c *crew) WayBackToTheOwner() {
	w := c.workers.Get().(*worker)
	w.crew.idle = append(w.crew.idle, w)
	c.workers.Put(w)
}

var sums = sync.Pool{New: func() any { return map[int]int{} }}

func SameKeysEachTime(shards *[64]int, w func(int, int)) {
	m := sums.Get().(map[int]int)
	for i := range 64 {
		m[i] = shards[i]
	}
	for k, v := range m {
		w(k, v)
	}
	sums.Put(m)
}

var tallies = sync.Pool{New: func() any { return map[int]int{} }}

func KeysFromTheInput(shards []int, w func(int, int)) {
	m := tallies.Get().(map[int]int) // want missing-reset
	for i, shard := range shards {
		m[shard] = i
	}
	for k, v := range m {
		w(k, v)
	}
	tallies.Put(m)
}

type printer struct{ held bool }

var printers = sync.Pool{New: func() any { return new(printer) }}

func SavedAndRestored(flush func()) {
	p := printers.Get().(*printer)
	was := p.held
	p.held = true
	p.held = was
	if !was {
		flush()
	}
	printers.Put(p)
}

type Entry struct {
	Text  string
	Level int
	Stamp int64
}

type Logger struct {
	entries sync.Pool
	Layout  string
}

func (l *Logger) SetIfTheHolderSaysSo(text string, level int, handle func(*Entry)) {
	e, ok := l.entries.Get().(*Entry)
	if !ok {
		e = new(Entry)
	}
	e.Text, e.Level = text, level
	if l.Layout != "" {
		e.Stamp = time.Now().Unix()
	}
	handle(e)
	l.entries.Put(e)
}

type Note struct {
	Text  string
	Level int
	Owner string
}

type Board struct{ notes sync.Pool }

func (b *Board) SetIfTheUserSaysSo(text, owner string, handle func(*Note)) {
	n, ok := b.notes.Get().(*Note) // want missing-reset
	if !ok {
		n = new(Note)
	}
	n.Text, n.Level = text, 1
	if owner != "" {
		n.Owner = owner
	}
	handle(n)
	b.notes.Put(n)
}

type row struct{ cells []byte }

type Batch struct {
	rows  []row
	count int
}

var batches = sync.Pool{New: func() any { return new(Batch) }}

func RoomWithACountOfItsOwn() *Batch {
	b := batches.Get().(*Batch)
	b.count = 0
	return b
}

func (b *Batch) Add(cells []byte) {
	if len(b.rows) <= b.count {
		b.rows = append(b.rows, row{})
	}
	b.rows[b.count].cells = cells
	b.count++
}

func (b *Batch) Last() []byte { return b.rows[b.count-1].cells }

func (b *Batch) Free() { batches.Put(b) }

type receiver struct{ notify io.Writer }

func (r *receiver) Init(notify io.Writer) { r.notify = notify }

type Waiter struct {
	receiver receiver
	rounds   int
}

func (w *Waiter) Init() { w.receiver.Init(io.Discard) }

func (w *Waiter) Wake() { w.rounds++; w.receiver.notify.Write(nil) }

var waiters = sync.Pool{New: func() any {
	w := new(Waiter)
	w.Init()
	return w
}}

func SetUpFarBelowNew() *Waiter { return waiters.Get().(*Waiter) }

func (w *Waiter) Free() {
	w.rounds = 0
	waiters.Put(w)
}

type generator struct{ state uint64 }

var generators = sync.Pool{New: func() any { return &generator{uint64(time.Now().UnixNano())} }}

func (g *generator) next() uint64 {
	g.state += 0x9e3779b9
	return g.state
}

func SeededByNew() uint64 {
	g := generators.Get().(*generator)
	defer generators.Put(g)
	return g.next()
}

type Request struct {
	path  string
	query any
}

var requests = sync.Pool{New: func() any { return new(Request) }}

func (r *Request) Bind(fresh func() any) { r.query = fresh() }

func (r *Request) Query() any { return r.query }

func WorkedOutByItsMethods(path string) *Request {
	r := requests.Get().(*Request)
	r.path = path
	return r
}

func (r *Request) Free() {
	r.path = ""
	requests.Put(r)
}

type Buffer interface {
	io.Writer
	Reset()
	Free()
}

var buffers sync.Pool

func CleanedByAMethodOfItsOwn(p []byte) {
	if b, ok := buffers.Get().(Buffer); ok {
		b.Write(p)
		b.Free()
		buffers.Put(b)
	}
}

type Cursor struct {
	name string
	at   int
}

var cursors = sync.Pool{New: func() any { return new(Cursor) }}

func (c *Cursor) Rewind()     { c.at = -1 }
func (c *Cursor) Seek(to int) { c.at = to }
func (c *Cursor) At() int     { return c.at }

func RewoundToNone(name string) *Cursor {
	c := cursors.Get().(*Cursor)
	c.name = name
	return c
}

func (c *Cursor) Free() {
	c.name = ""
	cursors.Put(c)
}
