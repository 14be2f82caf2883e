package missingreset

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"hash"
	"io"
	"strings"
	"sync"
)

var drained = sync.Pool{New: newBuffer}

func Drained(w io.Writer, s string) {
	b := drained.Get().(*bytes.Buffer)
	defer drained.Put(b)
	b.WriteString(s)
	if _, err := b.WriteTo(w); err != nil {
		b.Reset()
	}
}

var ifNeeded = sync.Pool{New: newBuffer}

func IfNeeded(s string) string {
	b := ifNeeded.Get().(*bytes.Buffer)
	defer ifNeeded.Put(b)
	if b.Len() > 0 {
		b.Truncate(0)
	}
	b.WriteString(s)
	return b.String()
}

var resetLast = sync.Pool{New: func() any { return sha256.New() }}

func DeferredReset(data []byte) []byte {
	h := resetLast.Get().(hash.Hash)
	defer resetLast.Put(h)
	defer h.Reset()
	io.WriteString(h, "salt")
	h.Write(data)
	return h.Sum(nil)
}

var writers sync.Pool

func MadeOnMiss(w io.Writer, s string) error {
	bw, ok := writers.Get().(*bufio.Writer)
	if ok {
		bw.Reset(w)
	} else {
		bw = bufio.NewWriter(w)
	}
	defer writers.Put(bw)
	bw.WriteString(s)
	return bw.Flush()
}

var overwritten = sync.Pool{New: func() any { return new(reply) }}

func EveryFieldSet(code int, text string) ([]byte, error) {
	r := overwritten.Get().(*reply)
	defer overwritten.Put(r)
	r.Code, r.Error = code, text
	return json.Marshal(r)
}

var fieldByField = sync.Pool{New: func() any { return new(reply) }}

func DecodedAndCleaned(data []byte) int {
	r := fieldByField.Get().(*reply)
	defer func() {
		r.Code, r.Error = 0, ""
		fieldByField.Put(r)
	}()
	json.Unmarshal(data, r)
	return r.Code
}

var sameKeys = sync.Pool{New: func() any { return map[string]string{} }}

func SameKeys(user string) ([]byte, error) {
	m := sameKeys.Get().(map[string]string)
	defer sameKeys.Put(m)
	m["app"], m["user"] = "shop", user
	return json.Marshal(m)
}

var emptied = sync.Pool{New: func() any { return map[string]int{} }}

func DeletedInLoop(names []string) int {
	m := emptied.Get().(map[string]int)
	for _, name := range names {
		m[name]++
	}
	n := len(m)
	for name := range m {
		delete(m, name)
	}
	emptied.Put(m)
	return n
}

var interned = sync.Pool{New: func() any { return map[string]string{} }}

func Cache(s string) string {
	m := interned.Get().(map[string]string)
	defer interned.Put(m)
	if known, ok := m[s]; ok {
		return known
	}
	m[s] = strings.Clone(s)
	return s
}

var zeroed = sync.Pool{New: func() any { return new([256]int) }}

func ZeroedInLoop(data []byte) int {
	counts := zeroed.Get().(*[256]int)
	defer zeroed.Put(counts)
	for i := range counts {
		counts[i] = 0
	}
	for _, c := range data {
		counts[c]++
	}
	return counts['a']
}

func Scratch(w io.Writer, r io.Reader) {
	block := blocks.Get().(*[512]byte)
	defer blocks.Put(block)
	n, _ := r.Read(block[:])
	w.Write(block[:n])
	io.ReadFull(r, block[:])
	w.Write(block[:])
}

type machine struct {
	ready  bool
	table  []int
	level  int
	zipper *bufio.Writer
	limit  int
	uses   int
	has    bool
	value  string
}

var machines = sync.Pool{New: func() any { return &machine{limit: 10} }}

func LastingState(level, limit int, value string) (int, string) {
	m := machines.Get().(*machine)
	defer func() {
		m.limit, m.has = 10, false
		if m.uses++; m.uses < 100 {
			machines.Put(m)
		}
	}()
	if !m.ready {
		m.table, m.ready = make([]int, 1024), true
	}
	if m.zipper == nil || m.level != level {
		m.zipper, m.level = bufio.NewWriterSize(nil, level), level
	}
	m.zipper.Reset(io.Discard)
	if limit > 0 {
		m.limit = limit
	}
	if value != "" {
		m.has, m.value = true, value
	}
	if m.has {
		return m.limit, m.value
	}
	return m.limit + len(m.table), ""
}

var nilled = sync.Pool{New: func() any { return new(batch) }}

func NilledInLoop(a *account) {
	b := nilled.Get().(*batch)
	b.members = append(b.members, a)
	for i := range b.members {
		b.members[i] = nil
	}
	b.members = b.members[:0]
	nilled.Put(b)
}

var resized = sync.Pool{New: func() any { return new([]byte) }}

func KeptLongEnough(r io.Reader, n int) error {
	p := resized.Get().(*[]byte)
	defer resized.Put(p)
	if len(*p) < n {
		*p = append(*p, make([]byte, n-len(*p))...)
	}
	_, err := io.ReadFull(r, (*p)[:n])
	return err
}

var clearedPages = sync.Pool{New: func() any { return new(page) }}

func ElementsCleared(data []byte) int {
	p := clearedPages.Get().(*page)
	json.Unmarshal(data, p)
	n := len(p.Rows)
	clear(p.Rows[:cap(p.Rows)])
	p.Rows = p.Rows[:0]
	clearedPages.Put(p)
	return n
}

type labelled struct{ labels map[string]string }

var relabelled = sync.Pool{New: func() any { return &labelled{labels: map[string]string{}} }}

func (l *labelled) Label(key, value string) { l.labels[key] = value }

func ReleaseLabelled(l *labelled) {
	l.labels = map[string]string{}
	relabelled.Put(l)
}

func Labels(w io.Writer) {
	l := relabelled.Get().(*labelled)
	defer ReleaseLabelled(l)
	for key := range l.labels {
		io.WriteString(w, key)
	}
}

type lazy struct {
	input []byte
	extra *struct{ depth int }
}

var lazies = sync.Pool{New: func() any { return new(lazy) }}

func (l *lazy) Nest() { l.extra = &struct{ depth int }{1} }

func ReleaseLazy(l *lazy) {
	l.input = nil
	if l.extra != nil {
		l.extra.depth = 0
	}
	lazies.Put(l)
}

func Lazy(input []byte) {
	l := lazies.Get().(*lazy)
	l.input = input
	ReleaseLazy(l)
}

type frame struct {
	data     []byte
	fromPool bool
}

var frames = sync.Pool{New: func() any { return &frame{fromPool: true} }}

func (f *frame) Split() *frame {
	other := frames.Get().(*frame)
	other.data, f.data = f.data, other.data
	other.fromPool, f.fromPool = f.fromPool, other.fromPool
	return other
}

func (f *frame) Release() {
	if f.fromPool {
		frames.Put(f)
	}
}

type stack []int

var stacks = sync.Pool{New: func() any { return new(stack) }}

func (s *stack) pop() int {
	if len(*s) == 0 {
		return 0
	}
	top := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return top
}

func PoppedEmpty(n int, visit func(int)) {
	s := stacks.Get().(*stack)
	*s = append(*s, n)
	for top := s.pop(); top != 0; top = s.pop() {
		visit(top)
	}
	stacks.Put(s)
}

type checksum struct{ start, seed int }

func (c *checksum) begin(at int) { c.start = at }
func (c *checksum) End() int     { return c.start + c.seed }

type section interface{ begin(at int) }

var checksums = sync.Pool{New: func() any { return new(checksum) }}

func SetByCallee(parser interface{ push(section) }) {
	c := checksums.Get().(*checksum)
	c.seed = 1
	defer ReleaseChecksum(c)
	parser.push(c)
}

func ReleaseChecksum(c *checksum) { checksums.Put(c) }

type bag struct{ items map[string]int }

type visit struct{ bag *bag }

var (
	bags   = sync.Pool{New: func() any { return &bag{map[string]int{}} }}
	visits = sync.Pool{New: func() any { return new(visit) }}
)

func DropBag(b *bag) {
	clear(b.items)
	bags.Put(b)
}

func PartFromAnotherPool(key string) int {
	v := visits.Get().(*visit)
	if v.bag == nil {
		v.bag = bags.Get().(*bag)
	}
	n := v.bag.items[key]
	clear(v.bag.items)
	visits.Put(v)
	return n
}
