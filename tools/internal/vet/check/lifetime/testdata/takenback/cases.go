// Package takenback seems to keep or to reuse pooled values, beside the nearest
// code that does.
package takenback

import (
	"io"
	"sync"
)

type waiter struct{ done chan error }

type queue struct {
	waiters []waiter
	io      *vector
}

var signals = sync.Pool{New: func() any { return make(chan error, 1) }}

func (q *queue) WaitedFor() error {
	c := signals.Get().(chan error)
	defer signals.Put(c)
	q.waiters = append(q.waiters, waiter{c})
	return <-c
}

func (q *queue) NotWaitedFor() {
	c := signals.Get().(chan error)
	defer signals.Put(c)
	q.waiters = append(q.waiters, waiter{c}) // want escape
}

type vector struct{ first, second *[512]byte }

var blocks = sync.Pool{New: func() any { return new([512]byte) }}

func (q *queue) HolderPassedOn(read func(*queue)) {
	b := blocks.Get().(*[512]byte)
	q.io.first = b
	read(q)
	blocks.Put(b)
}

func (q *queue) StoredTwiceReportedOnce() {
	b := blocks.Get().(*[512]byte)
	q.io.first = b // want escape
	q.io.second = b
	blocks.Put(b)
}

type stream struct{ results chan chan error }

func (s *stream) ChannelAnswersItsConsumer(task func() error) {
	c := signals.Get().(chan error)
	s.results <- c
	go func() { c <- task() }()
}

func (s *stream) Consume() {
	for c := range s.results {
		<-c
		signals.Put(c)
	}
}

var ids = sync.Pool{New: func() any { return uint64(0) }}

func NumberHasNoStorage() uint64 {
	x := ids.Get()
	ids.Put(x)
	return x.(uint64)
}

type node struct{ next, prev *node }

type list struct{ head *node }

var nodes = sync.Pool{New: func() any { return new(node) }}

func NewNode() *node { return nodes.Get().(*node) }

func (l *list) remove(n *node) {
	if n.prev != nil {
		n.prev.next = n.next
	} else {
		l.head = n.next
	}
}

func (l *list) EachPassTakesAnother() {
	for n := l.head; n != nil; n = l.head {
		l.remove(n)
		*n = node{}
		nodes.Put(n)
	}
}

func EachPassPutsTheSame(n *node, times int) {
	*n = node{}
	for range times {
		nodes.Put(n) // want double-put
	}
}

type writer struct{ to io.Writer }

func (w *writer) Write(p []byte) (int, error) { return w.to.Write(p) }

var writers = sync.Pool{New: func() any { return new(writer) }}

func wrap(to io.Writer) *writer {
	if w, ok := to.(*writer); ok {
		return w
	}
	w := writers.Get().(*writer)
	w.to = to
	return w
}

func greet(to io.Writer) {
	w := wrap(to)
	w.Write([]byte("hello"))
	writers.Put(w)
}

func MayBeOfAnotherType(to io.Writer) {
	greet(to)
	to.Write(nil)
}

type names struct{ text []byte }

func (n *names) add(name string) []byte {
	if cap(n.text)-len(n.text) < len(name) {
		n.text = make([]byte, 0, 4096)
	}
	n.text = append(n.text, name...)
	return n.text[len(n.text)-len(name):]
}

var allNames = sync.Pool{New: func() any { return new(names) }}

func NeverOverwritten(name string) []byte {
	n := allNames.Get().(*names)
	defer allNames.Put(n)
	return n.add(name)
}

var texts = sync.Pool{New: func() any { return new([]byte) }}

func copyOf(b []byte) []byte {
	if len(b) == 0 {
		return b
	}
	return append([]byte(nil), b...)
}

func EmptyResultSharesNothing(text string) []byte {
	b := texts.Get().(*[]byte)
	defer texts.Put(b)
	*b = append((*b)[:0], text[:min(len(text), 64)]...)
	return copyOf(*b)
}

type pending struct{ byID map[int]*[512]byte }

func (p *pending) DeletedFromAMapThatExists(id int) {
	n := blocks.Get().(*[512]byte)
	p.byID[id] = n
	if p.byID != nil {
		delete(p.byID, id)
	}
	blocks.Put(n)
}

type app struct{ result func([]byte) []byte }

func same(b []byte) []byte { return b }

func NewApp(immutable bool) *app {
	a := &app{result: same}
	if immutable {
		a.result = copyOf
	}
	return a
}

func (a *app) FunctionInAField(text string) []byte {
	b := texts.Get().(*[]byte)
	defer texts.Put(b)
	*b = append((*b)[:0], text[:min(len(text), 64)]...)
	return a.result(*b) // want escape
}

type reply struct{ body []byte }

var replies = sync.Pool{New: func() any { return new(reply) }}

func (r *reply) Set(body []byte) { r.body = body }

func TruncatedButNeverWritten(handle func(*reply)) []byte {
	r := replies.Get().(*reply)
	defer replies.Put(r)
	r.body = r.body[:0]
	handle(r)
	return r.body
}

type task struct {
	done   sync.WaitGroup
	result int
}

var tasks = sync.Pool{New: func() any { return new(task) }}

type runner struct{ todo chan *task }

func (r *runner) ConsumerWaitsForTheSender() int {
	t := tasks.Get().(*task)
	t.result = 1
	t.done.Add(1)
	r.todo <- t
	defer t.done.Done()
	return t.result
}

func (r *runner) Work() {
	for t := range r.todo {
		t.done.Wait()
		tasks.Put(t)
	}
}

func (q *queue) keep(b *[512]byte)    { q.io.first = b }
func (q *queue) enqueue(b *[512]byte) { q.keep(b) }
func (q *queue) submit(b *[512]byte)  { q.enqueue(b) }

func (q *queue) StoredNearby() {
	b := blocks.Get().(*[512]byte)
	q.enqueue(b) // want escape
	blocks.Put(b)
}

func (q *queue) StoredFarDown() {
	b := blocks.Get().(*[512]byte)
	q.submit(b)
	blocks.Put(b)
}

func (l *list) EachPassReadsTheHead() {
	for l.head != nil {
		n := l.head
		l.remove(n)
		*n = node{}
		nodes.Put(n)
	}
}

func ReleasedByALiteral(last bool) {
	p := texts.Get().(*[]byte)
	line := *p
	release := func() {
		line = line[:0]
		*p = line
		texts.Put(p)
	}
	if last {
		release()
	}
}
