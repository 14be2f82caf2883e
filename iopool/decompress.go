package iopool

import (
	"bufio"
	"compress/flate"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/repool/repool"
)

// A decompressor is a pooled Reader of package gzip, zlib or flate.
type decompressor struct {
	home     *decompressors
	decoder  io.ReadCloser  // nil until a stream's header has been accepted
	buffered bufio.Reader   // for a source that is not an io.ByteReader
	parking  strings.Reader // the decoder's source while it is idle
}

// decompressors is the pool of one format.
type decompressors struct {
	pool repool.Pool[*decompressor]
	// header is a valid start of a stream.
	header string
	// start points d.decoder at src, making it if need be.
	start func(d *decompressor, src flate.Reader) error
}

// reset makes the decoder forget the user's source, header and errors. That takes
// a valid header: a Reset that fails leaves the old source in the inner decoder.
func (d *decompressor) reset() {
	if d.buffered.Size() > 0 {
		d.buffered.Reset(nil)
		clearReader(&d.buffered)
	}
	if d.decoder != nil {
		d.parking.Reset(d.home.header)
		_ = d.home.start(d, &d.parking) // cannot fail
	}
}

// size estimates the decoder's window and tables, and the buffer.
func (d *decompressor) size() int {
	if d.decoder == nil {
		return d.buffered.Size()
	}
	return 40<<10 + d.buffered.Size()
}

// A reader is the state of a decompressing handle.
//
// Close must not wait for a Read, which may be blocked until the caller goes on
// to close the source. So it only sets closed, and whoever is the last to hold
// mu gives the decompressor back.
type reader struct {
	closed atomic.Bool

	mu       sync.Mutex    // guards the rest, and is held while d is at work
	d        *decompressor // nil once it is given back
	closeErr error
}

// open starts to decode src.
func (r *reader) open(home *decompressors, src io.Reader) error {
	d := home.pool.Get()
	d.home = home
	defer func() {
		if r.d == nil {
			home.pool.Put(d)
		}
	}()
	byteSrc, ok := src.(flate.Reader)
	if !ok { // the decoder would allocate a bufio.Reader
		d.buffered.Reset(src)
		byteSrc = &d.buffered
	}
	if err := home.start(d, byteSrc); err != nil {
		return err
	}
	r.d = d
	return nil
}

// enter returns the decoder, or nil after Close. Either way, call leave.
func (r *reader) enter() io.Reader {
	r.mu.Lock()
	if r.closed.Load() {
		return nil
	}
	return r.d.decoder
}

func (r *reader) leave() {
	r.mu.Unlock()
	if r.closed.Load() {
		_ = r.close() // in case Close found mu held
	}
}

func (r *reader) read(p []byte) (int, error) {
	if r.closed.Load() { // rather than queue behind a blocked Read
		return 0, ErrClosed
	}
	decoder := r.enter()
	defer r.leave()
	if decoder == nil {
		return 0, ErrClosed
	}
	return decoder.Read(p)
}

func (r *reader) close() error {
	r.closed.Store(true)
	if !r.mu.TryLock() {
		return nil
	}
	defer r.mu.Unlock()
	if d := r.d; d != nil {
		r.d, r.closeErr = nil, d.decoder.Close()
		d.home.pool.Put(d)
	}
	return r.closeErr
}
