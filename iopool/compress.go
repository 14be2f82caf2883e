package iopool

import (
	"compress/flate"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/repool/repool"
)

// An encoder is the Writer of package gzip, zlib or flate.
type encoder interface {
	io.WriteCloser
	Flush() error
	Reset(io.Writer)
}

// A compressor is a pooled encoder. The encoder writes to out for all its life,
// so changing the destination needs no Reset, which clears most of a megabyte.
type compressor struct {
	encoder encoder
	level   int
	out     outlet
	header  *gzip.Header // the user's, until the encoder has been given it
	written bool         // the user has written to it
}

// reset is the one Reset of each use. It comes at Put, where it also makes the
// encoder forget the user's header and errors.
func (c *compressor) reset() {
	c.out, c.header, c.written = outlet{}, nil, false
	c.encoder.Reset(&c.out)
}

func (c *compressor) size() int { return encoderKiB[c.level-flate.HuffmanOnly] << 10 }

// ready returns the encoder, which from then on has the user's header.
func (c *compressor) ready() encoder {
	if c.header != nil {
		c.encoder.(*gzip.Writer).Header, c.header = *c.header, nil
	}
	return c.encoder
}

// An outlet passes writes on. It reports short ones, which encoders overlook, and
// hides their spare capacity, where the encoder has earlier users' bytes.
type outlet struct{ dst io.Writer }

func (o *outlet) Write(p []byte) (int, error) { return writeWhole(o.dst, slices.Clip(p)) }

// WriteString saves gzip from copying the strings of its header.
func (o *outlet) WriteString(s string) (int, error) {
	n, err := io.WriteString(o.dst, s)
	if err == nil && n < len(s) {
		err = io.ErrShortWrite
	}
	return n, err
}

// compressors are the pools of one format, one for each level.
type compressors struct {
	format     string
	newEncoder func(io.Writer, int) (encoder, error)

	once   sync.Once // fills in levels
	levels *[len(encoderKiB)]repool.Pool[*compressor]
}

func (cs *compressors) setUp() {
	cs.levels = new([len(cs.levels)]repool.Pool[*compressor])
	for i := range cs.levels {
		p := &cs.levels[i]
		p.Name, p.Reset, p.Size = "iopool."+cs.format+".writers", (*compressor).reset, (*compressor).size
		p.New = func() *compressor {
			c := &compressor{level: i + flate.HuffmanOnly}
			c.encoder, _ = cs.newEncoder(&c.out, c.level) // fails only on a bad level
			return c
		}
	}
}

// A writer is the state of a compressing handle.
type writer struct {
	pool *repool.Pool[*compressor] // never changes

	mu       sync.Mutex  // guards the rest, and is held while c is at work
	c        *compressor // nil after Close
	closeErr error
}

// open starts a stream to dst. The header is nil unless the format is gzip.
func (w *writer) open(cs *compressors, dst io.Writer, level int, header *gzip.Header) error {
	if level < flate.HuffmanOnly || level > flate.BestCompression {
		return fmt.Errorf("iopool: %s compression level is %d; use one from %d to %d",
			cs.format, level, flate.HuffmanOnly, flate.BestCompression)
	}
	cs.once.Do(cs.setUp)
	w.pool = &cs.levels[level-flate.HuffmanOnly]
	w.c = w.pool.Get()
	w.c.out.dst, w.c.header = dst, header
	return nil
}

func (w *writer) write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.c == nil {
		return 0, ErrClosed
	}
	w.c.written = w.c.written || len(p) > 0
	return w.c.ready().Write(p)
}

func (w *writer) flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.c == nil {
		return ErrClosed
	}
	return w.c.ready().Flush()
}

func (w *writer) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c := w.c; c != nil {
		w.c, w.closeErr = nil, ErrClosed // the error stays if the destination panics
		defer w.pool.Put(c)
		w.closeErr = c.ready().Close()
	}
	return w.closeErr
}

func (w *writer) abort() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c := w.c; c != nil {
		if w.c = nil; c.written {
			w.closeErr = ErrClosed
		}
		w.pool.Put(c)
	}
}
