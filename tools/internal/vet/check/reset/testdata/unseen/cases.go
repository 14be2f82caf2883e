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
