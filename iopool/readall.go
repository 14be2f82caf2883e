package iopool

import (
	"errors"
	"fmt"
	"io"
	"math"
)

// ErrTooLarge is wrapped by the error from [ReadAll] and [ReadBuffer] when the
// input is longer than their limit.
var ErrTooLarge = errors.New("iopool: input is too large")

// ReadAll is [io.ReadAll] for at most limit bytes. It reads into pooled storage
// and allocates only the result, which is the caller's to keep. [ReadBuffer]
// saves that too.
//
// If r has more, ReadAll stops one byte past the limit and returns nil and an
// error that wraps [ErrTooLarge]. With an error from r it returns what came first.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	var b Buffer
	defer b.Close()
	err := b.fill(r, limit)
	if err != nil && b.data == nil {
		return nil, err
	}
	return append([]byte{}, b.data...), err
}

// ReadBuffer is [ReadAll] that leaves the bytes in pooled storage, until the
// Buffer is closed. After an error there is nothing to close.
func ReadBuffer(r io.Reader, limit int64) (*Buffer, error) {
	b := new(Buffer)
	if err := b.fill(r, limit); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// fill starts with firstRead bytes of storage, or with the length that the reader
// claims, which it believes up to maxFirstRead. From there it doubles.
const (
	firstRead    = 4 << 10
	maxFirstRead = 1 << 20
)

// fill reads all of r into a new Buffer that is not yet shared. If it refuses
// the input, it leaves the Buffer without storage.
func (b *Buffer) fill(r io.Reader, limit int64) error {
	if limit < 0 {
		return fmt.Errorf("iopool: the limit is %d; set it to the most bytes to accept", limit)
	}
	most := int(min(limit, math.MaxInt-1)) + 1 // the byte that shows there is more
	step := firstRead
	if sized, ok := r.(interface{ Len() int }); ok {
		step = min(max(sized.Len(), 0), maxFirstRead) + 1
	}
	for {
		if len(b.data) == cap(b.data) {
			b.data = bufferStorage.Grow(b.data, min(step, most-len(b.data)))
			step = max(cap(b.data), firstRead)
		}
		room := b.data[len(b.data):min(cap(b.data), most)]
		n, err := r.Read(room)
		b.data = b.data[:len(b.data)+len(room[:n:len(room)])] // panics on an impossible count
		switch {
		case len(b.data) == most:
			b.release()
			return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, most-1)
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		}
	}
}
