package iopool

import (
	"context"
	"io"
	"net/http"
	"sync"
)

// A Buffer collects bytes in pooled storage, and can send them as the body of
// HTTP requests. The storage goes back once the Buffer is closed and the
// transport has finished with every such body.
//
// The zero Buffer is empty and ready to use. It must not be copied. Its methods
// may be called from several goroutines.
type Buffer struct {
	mu     sync.Mutex // guards the rest, and the fields of its bodies
	block             // its data only grows, until it is released
	bodies int32      // that are open
	closed bool
}

// Write appends p. It fails only after Close.
func (b *Buffer) Write(p []byte) (int, error) { return add(b, p) }

// WriteString appends s. It fails only after Close.
func (b *Buffer) WriteString(s string) (int, error) { return add(b, s) }

func add[S string | []byte](b *Buffer, s S) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return 0, ErrClosed
	}
	if len(s) <= cap(b.data)-len(b.data) {
		b.data = append(b.data, s...)
		return len(s), nil
	}
	// s may be the Buffer's own bytes, so those go back only after the copy.
	grown := bufferDemand.get(len(b.data) + max(len(s), len(b.data), minBuffer))
	grown.data = append(append(grown.data, b.data...), s...)
	b.release()
	b.block = grown
	return len(s), nil
}

// minBuffer is the least storage that a Write takes.
const minBuffer = 512

// Bytes returns the contents, or nil after Close. They are pooled storage, valid
// until the next Write or Close: clone what you keep.
func (b *Buffer) Bytes() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil
	}
	return b.data[:len(b.data):len(b.data)]
}

// Len returns the length of the contents, or 0 after Close.
func (b *Buffer) Len() int { return len(b.Bytes()) }

// Close gives the storage back: now, or when the last request body on it is
// closed. It returns nil.
func (b *Buffer) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.releaseIfDone()
	return nil
}

func (b *Buffer) done() bool { return b.closed && b.bodies == 0 }

func (b *Buffer) releaseIfDone() {
	if b.done() {
		b.release()
	}
}

// NewRequest is [http.NewRequestWithContext] with the Buffer's present contents
// as the body. It sets ContentLength, and GetBody for redirects and retries.
//
// Close the Buffer once [http.Client.Do] has returned. The transport may be
// sending the body still, and keeps the storage until it has finished. If the
// Buffer is closed sooner, a redirect or a retry may fail with [ErrClosed], but
// never sends other bytes. If a body is never closed, because the request is not
// sent or CheckRedirect stops a redirect, the storage is left to the garbage
// collector.
func (b *Buffer) NewRequest(ctx context.Context, method, url string) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, ErrClosed
	}
	size := len(b.data)
	req.ContentLength, req.Body = int64(size), b.newBody(size)
	req.GetBody = func() (io.ReadCloser, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.done() {
			return nil, ErrClosed
		}
		return b.newBody(size), nil
	}
	return req, nil
}

// newBody returns a reader of the first size bytes. The caller holds b.mu.
func (b *Buffer) newBody(size int) io.ReadCloser {
	if size == 0 {
		return http.NoBody // any other body of length 0 is sent chunked
	}
	b.bodies++
	return &body{of: b, end: size}
}

// A body is one sending of a Buffer. A transport may close it more than once, and
// while another goroutine reads it, so it copies under the Buffer's lock and
// never lends the storage out.
type body struct {
	of        *Buffer
	next, end int
	closed    bool
}

func (r *body) Read(p []byte) (int, error) {
	r.of.mu.Lock()
	defer r.of.mu.Unlock()
	switch {
	case r.closed:
		return 0, ErrClosed
	case r.next == r.end:
		return 0, io.EOF
	}
	n := copy(p, r.of.data[r.next:r.end])
	r.next += n
	return n, nil
}

func (r *body) Close() error {
	r.of.mu.Lock()
	defer r.of.mu.Unlock()
	if !r.closed {
		r.closed = true
		r.of.bodies--
		r.of.releaseIfDone()
	}
	return nil
}
