// Package harmless leaves things in pooled values that are no user's data, beside
// the nearest that are.
package harmless

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"time"
)

type token struct{ stripe, user uint32 }

var tokens = sync.Pool{New: func() any { return new(token) }}

func RandomStripe(counts []int, busy bool) {
	t := tokens.Get().(*token)
	counts[t.stripe]++
	if busy {
		t.stripe = rand.Uint32() % 8
	}
	tokens.Put(t)
}

func UsersStripe(counts []int, busy bool, user uint32) {
	t := tokens.Get().(*token) // want missing-reset
	counts[t.user]++
	if busy {
		t.user = user % 8
	}
	tokens.Put(t)
}

type digest struct{ sum uint64 }

func (d *digest) seed(n uint64) { d.sum = n*31 + 1<<63 }

var digests = sync.Pool{New: func() any { return new(digest) }}

func ResetToAFormula(n uint64) uint64 {
	d := digests.Get().(*digest)
	sum := d.sum ^ n
	d.sum = sum
	d.seed(7)
	digests.Put(d)
	return sum
}

type hooked struct {
	pool  sync.Pool
	clean func(*bytes.Buffer)
}

func NewHooked(clean func(*bytes.Buffer)) *hooked {
	return &hooked{pool: sync.Pool{New: func() any { return new(bytes.Buffer) }}, clean: clean}
}

func (h *hooked) get() *bytes.Buffer {
	b := h.pool.Get().(*bytes.Buffer)
	if h.clean != nil {
		h.clean(b)
	}
	return b
}

func (h *hooked) OptionalHook(w io.Writer) {
	b := h.get()
	b.WriteString("ping")
	w.Write(b.Bytes())
	h.pool.Put(b)
}

type page struct {
	data   []byte
	notify func()
	Cache  *[16]string
}

func (p *page) done() {}

var pages = sync.Pool{New: func() any { return new(page) }}

func PaddedWithZeros(r io.Reader, missing int) {
	p := pages.Get().(*page)
	p.data = append(p.data, make([]byte, missing)...)
	p.data = append(p.data, 0)
	io.ReadFull(r, p.data)
	pages.Put(p)
}

func BoundOnce(start func(func())) {
	p := pages.Get().(*page)
	if p.notify == nil {
		p.notify = p.done
	}
	start(p.notify)
	pages.Put(p)
}

var hits = sync.Pool{New: func() any { return new([]uint64) }}

func SentInBatches(key uint64, flush func([]uint64)) {
	batch := hits.Get().(*[]uint64)
	*batch = append(*batch, key)
	if len(*batch) >= 64 {
		flush(*batch)
		*batch = (*batch)[:0]
	}
	hits.Put(batch)
}

var lines = sync.Pool{New: func() any { return new([]byte) }}

func EmptiedOnlyIfLong(w io.Writer, text string) {
	line := lines.Get().(*[]byte)
	*line = append(*line, text...)
	w.Write(*line)
	if len(*line) >= 64 {
		*line = nil
	}
	lines.Put(line) // want missing-reset
}

type number struct{ digits int }

func (z *number) set(x *number) {
	if z != x {
		z.digits = x.digits
	}
}

var numbers = sync.Pool{New: func() any { return new(number) }}

func NeverItsOwnSource(x *number) int {
	z := numbers.Get().(*number)
	defer numbers.Put(z)
	z.set(x)
	return z.digits
}

type query struct{ kind int }

var (
	queries  = sync.Pool{New: func() any { return new(query) }}
	errReply = errors.New("a reply")
)

func (q *query) parse(check func() error, reply bool, kind int) error {
	if err := check(); err != nil {
		return err
	}
	if reply {
		return errReply
	}
	q.kind = kind
	return nil
}

func UnsetOnlyAfterErrors(check func() error, reply bool, kind int) int {
	q := queries.Get().(*query)
	defer queries.Put(q)
	if q.parse(check, reply, kind) != nil {
		return 0
	}
	return q.kind
}

type job struct {
	owner *string
	size  int
}

type batch struct {
	jobs   []job
	owners []*string
}

var (
	batches  = sync.Pool{New: func() any { return new(batch) }}
	noOwners = make([]*string, 16)
)

func (b *batch) Add(owner *string) {
	b.jobs, b.owners = append(b.jobs, job{owner, 1}), append(b.owners, owner)
}

func (b *batch) ClearedByFieldAndByCopy() {
	for i := range b.jobs {
		b.jobs[i].owner = nil
	}
	copy(b.owners, noOwners)
	b.jobs, b.owners = b.jobs[:0], b.owners[:0]
	batches.Put(b)
}

func NewBatch() *batch { return batches.Get().(*batch) }

type bucket struct{ keys []int }

type table struct {
	buckets [64]bucket
	used    []int
}

var tables = sync.Pool{New: func() any { return new(table) }}

func OnlyUsedBucketsEmptied(key int, each func([]int, func(int))) {
	t := tables.Get().(*table)
	b := &t.buckets[key%64]
	b.keys = append(b.keys, key)
	t.used = append(t.used[:0], key%64)
	for _, i := range t.used {
		if i > 0 {
			t.buckets[i].keys = nil
		}
	}
	tables.Put(t)
}

var messages = sync.Pool{New: func() any { return new([]byte) }}

func KeptIfWellUsed(size int) {
	m := messages.Get().(*[]byte)
	defer func() {
		if cap(*m)/2 < len(*m) {
			messages.Put(m)
		}
	}()
	if size > 0 {
		*m = append((*m)[:0], "message"...)
	}
}

func LengthIsOnlyRoom(r io.Reader) {
	p := pages.Get().(*page)
	for range 4096 - len(p.data) {
		p.data = append(p.data, 0)
	}
	io.ReadFull(r, p.data)
	pages.Put(p)
}

type indenter struct{ to io.Writer }

func (i indenter) Write(p []byte) (int, error) { return i.to.Write(p) }

var details = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func WrittenThroughAWrapper() string {
	b := details.Get().(*bytes.Buffer) // want missing-reset
	defer details.Put(b)
	io.WriteString(indenter{b}, "detail")
	return b.String()
}

type generator struct{ state uint32 }

var generators = sync.Pool{New: func() any { return new(generator) }}

func SeededOnce() uint32 {
	g := generators.Get().(*generator)
	defer generators.Put(g)
	if g.state == 0 {
		g.state = uint32(time.Now().UnixNano())
	}
	g.state ^= g.state << 13
	return g.state
}

type Request struct {
	path string
	body struct{ of *Request }
}

var requests = sync.Pool{New: func() any { return new(Request) }}

func (r *Request) SetPath(path string) { r.path = path }
func (r *Request) Open()               { r.body.of = r }
func (r *Request) Owner() string       { return r.body.of.path }

func PointsAtItself() *Request { return requests.Get().(*Request) }

func (r *Request) Free() {
	r.path = ""
	requests.Put(r)
}

type scanner struct{ offset int }

var scanners = sync.Pool{New: func() any { return new(scanner) }}

func (s *scanner) skip(to *int, n int) {
	*to = s.offset
	s.offset = n
}

func OneFindingForOneUse(to *int, n int) {
	s := scanners.Get().(*scanner) // want missing-reset
	defer scanners.Put(s)
	s.skip(to, n)
}

func TheSameUseAgain(to *int, n int) {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.skip(to, 2*n)
}

type Entry struct {
	Log   *io.Writer
	text  string
	state int
}

var entries sync.Pool

func SetOnAMissOrWorkedOut(log *io.Writer) *Entry {
	e, ok := entries.Get().(*Entry)
	if !ok {
		e = &Entry{Log: log}
	}
	return e
}

func (e *Entry) Set(text string) { e.text, e.state = text, len(text)%3 }
func (e *Entry) Text() string    { return e.text[e.state:] }

func (e *Entry) Free() {
	e.text = ""
	entries.Put(e)
}

type chunker struct {
	source *bytes.Reader
	lines  *bufio.Reader
}

var chunkers = sync.Pool{New: func() any { return new(chunker) }}

func SetUpTogether(data []byte, read func(*bufio.Reader)) {
	c := chunkers.Get().(*chunker)
	defer chunkers.Put(c)
	if c.source == nil {
		c.source = bytes.NewReader(nil)
		c.lines = bufio.NewReader(c.source)
	}
	c.source.Reset(data)
	read(c.lines)
}

type cleaning struct {
	pool  sync.Pool
	clean func(*bytes.Buffer)
}

var (
	raw   = &cleaning{clean: func(*bytes.Buffer) {}}
	clean = &cleaning{pool: sync.Pool{New: func() any { return new(bytes.Buffer) }}, clean: func(b *bytes.Buffer) { b.Reset() }}
)

func EachPoolHasItsOwnHook() string {
	b := clean.pool.Get().(*bytes.Buffer)
	defer clean.pool.Put(b)
	clean.clean(b)
	b.WriteString("ping")
	return b.String()
}

type route struct{ prefix string }

var routes = sync.Pool{New: func() any { return new(route) }}

func StringCutToNothing(table map[string]int, path string) int {
	r := routes.Get().(*route)
	defer routes.Put(r)
	if r.prefix = r.prefix[:0]; len(path) > 3 {
		r.prefix = path[:3]
	}
	return table[r.prefix]
}

type line []byte

func (l *line) Reset() { *l = (*l)[:0] }

var namedLines = sync.Pool{New: func() any { return new(line) }}

func NamedSliceWithReset(w io.Writer) {
	l := namedLines.Get().(*line)
	*l = append(*l, "ping"...)
	w.Write(*l)
	l.Reset()
	namedLines.Put(l)
}

var bitsets = sync.Pool{New: func() any { return new([8]uint64) }}

func OnlyTheBitsInUseAreCleared(used []uint, seen uint) {
	bits := bitsets.Get().(*[8]uint64)
	defer bitsets.Put(bits)
	for _, i := range used {
		bits[i/64] &^= 1 << (i % 64)
	}
	bits[seen/64] |= 1 << (seen % 64)
}

type Call struct {
	path   string
	lookUp func(string) string
}

type Server struct {
	LookUp func(string) string
	calls  sync.Pool
}

func (c *Call) Value(key string) string { return c.lookUp(c.path + key) }
func (c *Call) SetPath(path string)     { c.path = path }

func (s *Server) SettingOfThePoolsHolder(handle func(*Call)) {
	c, ok := s.calls.Get().(*Call)
	if !ok {
		c = new(Call)
	}
	if s.LookUp != nil {
		c.lookUp = s.LookUp
	}
	handle(c)
	c.path = ""
	s.calls.Put(c)
}

var shards = sync.Pool{New: func() any {
	m := make(map[int]int)
	for i := range 16 {
		m[i] = i + 1
	}
	return m
}}

func FixedSetOfKeys(shard, other, size int) int {
	m := shards.Get().(map[int]int)
	defer shards.Put(m)
	m[shard] = size
	return m[other]
}

type crew struct {
	spare sync.Pool
	idle  []*worker
}

type worker struct{ crew *crew }

func newCrew() *crew {
	c := new(crew)
	c.spare.New = func() any { return &worker{c} }
	return c
}

func (c *crew) ListOfThePoolsHolder(other *worker) {
	w := c.spare.Get().(*worker)
	w.crew.idle = append(w.crew.idle, other)
	c.spare.Put(w)
}
