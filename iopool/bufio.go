package iopool

import (
	"bufio"
	"io"
	"sync"
	"sync/atomic"

	"github.com/repool/repool"
)

// Package bufio cannot be lent a buffer, so the pools hold blank readers and
// writers. A handle works on a copy of one, which shares its buffer. The blank
// never sees the user's stream, and Close takes the buffer away from the copy,
// so even a *bufio.Reader that outlives its handle cannot reach the next user.

// blanks are pools of bufio readers or writers, by size.
//
// The size must be exact, as it decides how far Peek and ReadSlice see. To bound
// the number of pools, sizes share one if they are equal modulo a prime, which
// no two powers of two are. A blank of the wrong size is made anew.
type blanks[B interface{ Size() int }] struct {
	name  string
	clear func(B)                             // zeroes the buffer
	pools [251]atomic.Pointer[repool.Pool[B]] // each is set once
}

func (b *blanks[B]) pool(size int) *repool.Pool[B] {
	slot := &b.pools[size%len(b.pools)]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, &repool.Pool[B]{Name: b.name, Reset: b.clear, Size: B.Size})
	}
	return slot.Load()
}

var (
	blankReaders = blanks[*bufio.Reader]{name: "iopool.bufio.readers", clear: clearReader}
	blankWriters = blanks[*bufio.Writer]{name: "iopool.bufio.writers", clear: clearWriter}
)

// clearReader zeroes the buffer of a reader that has not read since its Reset.
func clearReader(r *bufio.Reader) {
	buf, _ := r.Peek(0)
	clear(buf[:cap(buf)])
}

// clearWriter zeroes the buffer of a writer that has nothing buffered.
func clearWriter(w *bufio.Writer) { clear(w.AvailableBuffer()[:w.Available()]) }

// The sizes that package bufio puts in place of smaller ones.
const (
	minReaderSize     = 16
	defaultWriterSize = 4096
)

// A BufioReader is a [bufio.Reader] on a pooled buffer. Pass its Reader field
// where that type is needed.
//
// Like a bufio.Reader it is for one goroutine at a time: the one that reads
// should close it. Slices from Peek, ReadSlice and ReadLine end with Close.
type BufioReader struct {
	*bufio.Reader

	own   bufio.Reader  // what Reader points to, unless that is the user's
	blank *bufio.Reader // nil if it is the user's
	in    inlet
	spare [minReaderSize]byte // the buffer of own after Close
}

// NewBufioReader is [bufio.NewReaderSize] with a pooled buffer, which Close gives
// back. As there, if r is already buffered with at least that size, it is used
// as it is; Close then leaves it alone.
func NewBufioReader(r io.Reader, size int) *BufioReader {
	b := new(BufioReader)
	if have := bufioReaderOf(r); have != nil && have.Size() >= size {
		b.Reader = have
		return b
	}
	size = max(size, minReaderSize)
	if b.blank = blankReaders.pool(size).Get(); b.blank.Size() != size {
		*b.blank = *bufio.NewReaderSize(nil, size)
	}
	b.Reader, b.own, b.in.src = &b.own, *b.blank, r
	b.own.Reset(&b.in)
	return b
}

func bufioReaderOf(r io.Reader) *bufio.Reader {
	if b, ok := r.(*BufioReader); ok {
		return b.Reader
	}
	b, _ := r.(*bufio.Reader)
	return b
}

// Reset discards what is buffered and switches to r. After Close it does nothing.
func (b *BufioReader) Reset(r io.Reader) {
	switch {
	case b.in.state.Load()&inletClosed != 0 || bufioReaderOf(r) == b.Reader:
	case b.blank == nil:
		b.Reader.Reset(r)
	default:
		b.in.src = r
		b.own.Reset(&b.in)
	}
}

// Close discards what is buffered and gives the buffer back. It returns nil.
//
// If it finds another goroutine waiting for the source, it leaves the buffer to
// the garbage collector, and that read fails when it wakes.
func (b *BufioReader) Close() error {
	was := b.in.state.Or(inletClosed)
	if was&inletClosed != 0 {
		return nil
	}
	if b.blank == nil {
		closedReader(&b.own, b.spare[:])
		b.Reader = &b.own
		return nil
	}
	pool := blankReaders.pool(b.blank.Size())
	if was&inletBusy != 0 {
		*b.blank = bufio.Reader{}
	} else {
		closedReader(&b.own, b.spare[:])
		b.in.src = nil
	}
	pool.Put(b.blank)
	return nil
}

// An inlet passes reads on, and lets Close see whether one is waiting.
type inlet struct {
	src   io.Reader
	state atomic.Uint32
}

const (
	inletBusy = 1 << iota
	inletClosed
)

func (in *inlet) Read(p []byte) (int, error) {
	if in.state.Or(inletBusy)&inletClosed != 0 {
		return 0, ErrClosed
	}
	n, err := in.src.Read(p)
	if in.state.And(^uint32(inletBusy))&inletClosed != 0 {
		return 0, ErrClosed
	}
	return n, err
}

// WriteTo keeps the source's own WriteTo, and with it splice, within reach.
func (in *inlet) WriteTo(w io.Writer) (int64, error) {
	if in.state.Or(inletBusy)&inletClosed != 0 {
		return 0, ErrClosed
	}
	defer in.state.And(^uint32(inletBusy))
	if wrapped, ok := w.(*pooledWriter); ok {
		w = wrapped.Writer
	}
	return Copy(w, in.src)
}

// A BufioWriter is a [bufio.Writer] on a pooled buffer. Pass its Writer field
// where that type is needed.
//
// Like a bufio.Writer it is for one goroutine at a time, though calls to Close
// and Abort may overlap. A slice from AvailableBuffer ends with Close.
type BufioWriter struct {
	*bufio.Writer

	own   bufio.Writer  // what Writer points to, unless that is the user's
	blank *bufio.Writer // nil if it is the user's

	mu       sync.Mutex // held by Close and Abort; guards the rest
	closed   bool
	spare    [1]byte // the buffer of own after Close
	closeErr error
}

// NewBufioWriter is [bufio.NewWriterSize] with a pooled buffer, which Close gives
// back. As there, if w is already buffered with at least that size, it is used
// as it is; Close then only flushes it.
func NewBufioWriter(w io.Writer, size int) *BufioWriter {
	b := new(BufioWriter)
	if have := bufioWriterOf(w); have != nil && have.Size() >= size {
		b.Writer = have
		return b
	}
	if size <= 0 {
		size = defaultWriterSize
	}
	if b.blank = blankWriters.pool(size).Get(); b.blank.Size() != size {
		*b.blank = *bufio.NewWriterSize(nil, size)
	}
	b.Writer, b.own = &b.own, *b.blank
	b.own.Reset(w)
	return b
}

func bufioWriterOf(w io.Writer) *bufio.Writer {
	if b, ok := w.(*BufioWriter); ok {
		return b.Writer
	}
	b, _ := w.(*bufio.Writer)
	return b
}

// Reset discards what is buffered, clears any error and switches to w. After
// Close it does nothing.
func (b *BufioWriter) Reset(w io.Writer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed && bufioWriterOf(w) != b.Writer {
		b.Writer.Reset(w)
	}
}

// Close flushes, and gives the buffer back even if that fails. Later calls return
// the same result.
func (b *BufioWriter) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		b.closed, b.closeErr = true, ErrClosed // the error stays if the destination panics
		defer b.release()
		b.closeErr = b.Flush()
	}
	return b.closeErr
}

// Abort discards what is buffered and gives the buffer back. After Close it does
// nothing. A writer that was buffered already is its owner's, and is left as it is.
//
// Close after Abort writes nothing. It returns [ErrClosed] if bytes were discarded,
// and otherwise nil.
func (b *BufioWriter) Abort() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		if b.closed = true; b.own.Buffered() > 0 {
			b.closeErr = ErrClosed
		}
		b.release()
	}
}

func (b *BufioWriter) release() {
	closedWriter(&b.own, b.spare[:])
	b.Writer = &b.own
	if b.blank != nil {
		blankWriters.pool(b.blank.Size()).Put(b.blank)
	}
}
