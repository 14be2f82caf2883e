package channels

import (
	"io"
	"sync"
	"sync/atomic"
)

type note struct {
	id   int
	text []byte
}

var notes = sync.Pool{New: func() any { return new(note) }}

func newNote(id int) *note {
	n := notes.Get().(*note)
	n.id, n.text = id, n.text[:0]
	return n
}

type envelope struct {
	to   string
	note *note
}

type Office struct {
	out      chan *note
	wrapped  chan envelope
	answered chan *note
	mixed    chan *note
	tracked  chan *note
	pending  map[int]*note
}

func (o *Office) Deliver(w io.Writer, stop <-chan struct{}) {
	for {
		select {
		case n := <-o.out:
			w.Write(n.text)
			notes.Put(n)
		case e := <-o.wrapped:
			notes.Put(e.note)
		case <-stop:
			return
		}
	}
}

func (o *Office) ReadAfterSend() int {
	n := newNote(1)
	o.out <- n
	return n.id // want use-after-put
}

func (o *Office) InAnEnvelope() int {
	n := newNote(1)
	select {
	case o.wrapped <- envelope{"you", n}:
		return n.id // want use-after-put
	default:
		defer notes.Put(n)
		return n.id
	}
}

func (o *Office) KeptToo() {
	n := newNote(1)
	o.pending[1] = n // want escape
	o.out <- n
}

func (o *Office) PutToo() {
	n := newNote(1)
	o.out <- n // want escape
	notes.Put(n)
}

func (o *Office) NoWaitForAnAnswer() int {
	n := newNote(1)
	o.mixed <- n
	return n.id // want use-after-put
}

type ticket struct{ seat int }

var tickets = sync.Pool{New: func() any { return new(ticket) }}

func LocalChannel() int {
	queue := make(chan *ticket)
	go func() {
		for t := range queue {
			tickets.Put(t)
		}
	}()
	t := tickets.Get().(*ticket)
	t.seat = 1
	queue <- t
	return t.seat // want use-after-put
}

// The rest is correct.

func (o *Office) ReadBeforeSend() int {
	n := newNote(1)
	id := n.id
	o.out <- n
	return id
}

func (o *Office) Answer(done chan<- bool) {
	for n := range o.answered {
		n.id++
		done <- true
	}
}

func (o *Office) ReceiverDoesNotPut(done <-chan bool) int {
	n := newNote(1)
	o.answered <- n
	<-done
	defer notes.Put(n)
	return n.id
}

func (o *Office) Look() int { return (<-o.mixed).id }

func (o *Office) Shutdown() {
	for n := range o.mixed {
		notes.Put(n)
	}
}

func (o *Office) OnlySomeReceiversPut(done <-chan bool) int {
	n := newNote(1)
	o.mixed <- n
	<-done
	return n.id
}

func (o *Office) Finish() {
	for n := range o.tracked {
		delete(o.pending, n.id)
		notes.Put(n)
	}
}

func (o *Office) ReceiverForgetsIt() {
	n := newNote(1)
	o.pending[1] = n
	o.tracked <- n
}

type waiter struct{ ready sync.Mutex }

var waiters = sync.Pool{New: func() any { return new(waiter) }}

func WokenByWhoTookIt(queue *[]*waiter) {
	w := waiters.Get().(*waiter)
	*queue = append(*queue, w)
	w.ready.Lock()
	waiters.Put(w)
}

type counted struct {
	refs atomic.Int32
	id   int
}

var counteds = sync.Pool{New: func() any { return new(counted) }}

func Unref(queue <-chan *counted) {
	if c := <-queue; c.refs.Add(-1) == 0 {
		counteds.Put(c)
	}
}

func StillReferred(queue chan<- *counted) int {
	c := counteds.Get().(*counted)
	c.id = 1
	c.refs.Store(2)
	queue <- c
	return c.id
}
