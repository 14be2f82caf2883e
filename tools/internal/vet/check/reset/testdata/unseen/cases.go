// Package unseen has pools whose users are in other packages.
package unseen

import (
	"bytes"
	"io"
	"sync"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func Greeting() *bytes.Buffer {
	b := buffers.Get().(*bytes.Buffer) // want missing-reset
	b.WriteString("hello")
	return b
}

func Done(b *bytes.Buffer) { buffers.Put(b) }

type Request struct {
	path   string
	labels map[string]string
}

var requests = sync.Pool{New: func() any { return &Request{labels: map[string]string{}} }}

func NewRequest() *Request                 { return requests.Get().(*Request) }
func (r *Request) SetPath(path string)     { r.path = path }
func (r *Request) Label(key, value string) { r.labels[key] = value }

func (r *Request) Free() {
	r.path = ""
	requests.Put(r) // want missing-reset
}

type Batch struct{ rows []*Request }

var batches = sync.Pool{New: func() any { return new(Batch) }}

func NewBatch() *Batch          { return batches.Get().(*Batch) }
func (b *Batch) Add(r *Request) { b.rows = append(b.rows, r) }

func (b *Batch) Free() {
	b.rows = b.rows[:0] // want missing-reset
	batches.Put(b)
}

type Reply struct {
	Code int
	Text string
}

var replies = sync.Pool{New: func() any { return new(Reply) }}

func NewReply() *Reply { return replies.Get().(*Reply) }

func (r *Reply) Free() {
	r.Code = 0
	replies.Put(r) // want missing-reset
}

type Visit struct{ path, user string }

type walk struct{ path, last string }

var (
	visits = sync.Pool{New: func() any { return new(Visit) }}
	walks  = sync.Pool{New: func() any { return new(walk) }}
)

func (v *Visit) LogIn(user string) { v.user = user }
func (v *Visit) User() string      { return v.user }
func (w *walk) step(to string)     { w.last = to }
func (w *walk) where() string      { return w.last }

// route and serve stand for functions that are not followed.
func route(depth int, v *Visit, w *walk, handle func(*Visit)) {
	if depth > 0 {
		route(depth-1, nil, nil, nil)
		serve(v, w, handle)
	}
}

func serve(v *Visit, w *walk, handle func(*Visit)) {
	if handle == nil {
		route(1, v, w, handle)
	} else {
		handle(v)
	}
}

func OnlyWhatIsPassedOnIsAtFault(depth int, handle func(*Visit)) {
	v := visits.Get().(*Visit) // want missing-reset
	w := walks.Get().(*walk)
	v.path, w.path = "/", "/"
	route(depth, v, w, handle)
	visits.Put(v)
	walks.Put(w)
}

// The rest is correct.

type Job struct {
	id      int
	scratch string
	helper  *bytes.Reader
	cleared string
	rows    []*Request
}

var jobs = sync.Pool{New: func() any { return new(Job) }}

func NewJob() *Job {
	j := jobs.Get().(*Job)
	if j.helper == nil {
		j.helper = bytes.NewReader(nil)
	}
	return j
}

// Run writes scratch before it reads it.
func (j *Job) Run(w io.Writer, id int, s string) {
	j.id, j.scratch, j.cleared, j.rows = id, s, s, append(j.rows, nil)
	io.WriteString(w, j.scratch)
	clear(j.rows)
}

func (j *Job) Finish() string {
	defer func() { j.cleared = "" }()
	return j.cleared
}

func (j *Job) Free() {
	j.id, j.rows = 0, j.rows[:0]
	jobs.Put(j)
}
