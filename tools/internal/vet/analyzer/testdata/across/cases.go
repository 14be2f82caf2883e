package across

import (
	"bytes"
	"sync"

	"cases/lib"
)

func Returned(s string) []byte {
	b := lib.Get()
	defer b.Release()
	b.Add(s)
	return b.Bytes() // want escape
}

func Retained(q *lib.Queue, s string) {
	b := lib.Get()
	defer b.Release()
	b.Add(s)
	q.PushCopy(b.Bytes())
	q.Push(b.Bytes()) // want escape
}

func Spawned(q *lib.Queue) {
	b := lib.Get()
	defer b.Release()
	q.PushLater(b.Bytes()) // want escape
}

func Callback(s string) (out []byte) {
	lib.With(func(b *lib.Buffer) {
		b.Add(s)
		out = b.Bytes() // want escape
	})
	return out
}

func Late(s string) string {
	b := lib.Get()
	b.Add(s)
	b.Release()
	return b.String() // want use-after-put
}

func Twice(write func([]byte) error) error {
	b := lib.Get()
	defer b.Release()
	return lib.Flush(b, write) // want double-put
}

func Once(write func([]byte) error) {
	b := lib.Get()
	if lib.Flush(b, write) == nil {
		b.Release()
	}
}

func Asserted() {
	lib.Shared.Put(lib.Shared.Get().(*[]byte)) // want wrong-shape
}

var (
	stale = lib.NewPool(func() *bytes.Buffer { return new(bytes.Buffer) })
	fresh = lib.NewPool(func() *bytes.Buffer { return new(bytes.Buffer) })
)

func Stale(c byte) string {
	b := stale.Get() // want missing-reset
	defer stale.Put(b)
	b.WriteByte(c)
	return b.String()
}

func Fresh(c byte) string {
	b := fresh.Get()
	defer fresh.Put(b)
	defer b.Reset()
	b.WriteByte(c)
	return b.String()
}

func HiddenType() {
	l := lib.Lend()
	l.Free()
	l.Free() // want double-put
}

var (
	writers = lib.NewPool(func() *lib.Writer { return new(lib.Writer) })
	blocks  = lib.NewPool(func() *[64]byte { return new([64]byte) })
)

func LongMethod(n int) ([]byte, error) {
	w := writers.Get()
	defer writers.Put(w)
	w.Restart()
	return w.Spell(n) // want escape
}

func LongMethodThatCopies(n int) []byte {
	w := writers.Get()
	defer writers.Put(w)
	w.Restart()
	return w.Copy(n)
}

func LongFunction(n int) []byte {
	b := blocks.Get()
	defer blocks.Put(b)
	return lib.Pad(b[:0], n) // want escape
}

var others = sync.Pool{New: func() any { return new(lib.Writer) }}

func TrustsAnothersReset(n int) int {
	w := others.Get().(*lib.Writer)
	defer others.Put(w)
	w.Reset()
	if n > 0 {
		w.Options = n
	}
	return w.Options
}

func Posted(o *lib.Outbox) string {
	b := lib.Get()
	o.Post(b)
	return b.String() // want use-after-put
}

func ThroughAnInterface(s string) []byte {
	b := lib.Default.Borrow()
	defer lib.Default.Restore(b)
	b.Add(s)
	return b.Bytes() // want escape
}

func PutByAThinWrapper(rows [][]int) *lib.Sheet {
	s := lib.NewSheet()
	defer s.Free(rows)
	return s // want escape
}

func StateOfTheOtherPackage(step int, indent func(int)) {
	p := lib.NewPrinter()
	defer p.Free()
	p.Open(step, indent)
}

var stacks = sync.Pool{New: func() any { return new(lib.Stack) }}

func TruncatedByTheOtherPackage(item *int) {
	s := stacks.Get().(*lib.Stack)
	s.Push(item)
	s.Drop()
	stacks.Put(s)
}
