package optional

import (
	"io"
	"sync"
)

func WholePageOrAnError(file io.ReaderAt, w io.Writer) {
	p := pages.Get().(*[512]byte)
	defer pages.Put(p)
	if _, err := file.ReadAt(p[:], 0); err != nil {
		return
	}
	w.Write(p[:])
}

const headerSize = 4

var frames = sync.Pool{New: func() any { return new(make([]byte, headerSize, 256)) }}

func HeaderStays(w io.Writer, kind byte) {
	p := frames.Get().(*[]byte)
	frame := append(*p, kind)
	w.Write(frame)
	*p = frame[:headerSize]
	frames.Put(p)
}

type stripe struct{ keys []int }

var stripes = sync.Pool{New: func() any { return new(stripe) }}

func BatchIsSent(out chan []int, key int) {
	s := stripes.Get().(*stripe)
	if s.keys = append(s.keys, key); len(s.keys) >= 64 {
		out <- s.keys
		s.keys = nil
	}
	stripes.Put(s)
}

type Rows struct {
	name string
	row  int
}

var rows = sync.Pool{New: func() any { return new(Rows) }}

func (r *Rows) Row() int         { return r.row }
func (r *Rows) call(f func(int)) { f(r.Row()) }

func (r *Rows) Visit(row int, f func(int)) {
	r.row = row
	r.call(f)
}

func SetForTheCodeThatFollows(name string, use func(*Rows)) {
	r := rows.Get().(*Rows)
	r.name = name
	use(r)
	rows.Put(r)
}

type Record struct {
	Text    string
	Escaped bool
	serial  int
}

var records = sync.Pool{New: func() any { return new(Record) }}

func OtherPackagesFillItIn(serial int) *Record {
	r := records.Get().(*Record)
	r.serial = serial
	return r
}

func (r *Record) Free() {
	r.Text = ""
	records.Put(r)
}

type Agent struct{ errs []error }

var agents = sync.Pool{New: func() any { return new(Agent) }}

func OptionalButEmptied(err error) *Agent {
	a := agents.Get().(*Agent)
	if err != nil {
		a.errs = append(a.errs, err)
	}
	return a
}

func (a *Agent) Errs() []error { return a.errs }

func (a *Agent) Free(closing func(*Agent)) {
	clear(a.errs)
	a.errs = a.errs[:0]
	closing(a)
	agents.Put(a)
}

type meter struct{ size int }

var meters = sync.Pool{New: func() any { return new(meter) }}

func (m *meter) measure(kind int, text string, count func(string) int) {
	if kind > 1 {
		m.size = kind * count(text)
	}
}

func (m *meter) show(kind int, report func(int)) {
	if kind%4 == 2 {
		report(m.size)
	}
}

func CalleesAgreeOnWhenItIsSet(kind int, text string, count func(string) int, report func(int)) {
	m := meters.Get().(*meter)
	m.measure(kind, text, count)
	m.show(kind, report)
	meters.Put(m)
}

type block struct{ short bool }

var blocks = sync.Pool{New: func() any { return new(block) }}

func (b *block) lengthen() { b.short = false }

func FlagIsClearedByACallee(short bool) {
	b := blocks.Get().(*block)
	if b.short {
		b.lengthen()
	}
	if short {
		b.short = true
	}
	blocks.Put(b)
}

// A Message has a Write that is not io.Writer's.
type Message interface {
	Reset(whole []byte)
	Write(from io.Reader) error
}

var messages sync.Pool

func NoStream(receive func(Message)) {
	if m, ok := messages.Get().(Message); ok {
		receive(m)
		messages.Put(m)
	}
}
