package iopool

import (
	"bytes"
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
	data, err := readPooled(r, limit)
	if data == nil {
		return nil, err
	}
	defer bufferStorage.Put(data)
	return bytes.Clone(data), err
}

// ReadBuffer is [ReadAll] that leaves the bytes in pooled storage, until the
// Buffer is closed. After an error there is nothing to close.
func ReadBuffer(r io.Reader, limit int64) (*Buffer, error) {
	data, err := readPooled(r, limit)
	if err != nil {
		bufferStorage.Put(data)
		return nil, err
	}
	return &Buffer{data: data}, nil
}

// Storage starts at firstRead bytes, or at the length that the reader claims, which
// is believed up to maxFirstRead. From there it doubles.
const (
	firstRead    = 4 << 10
	maxFirstRead = 1 << 20
)

// readPooled reads r into storage that the caller must Put. It returns nil if it
// refuses the limit or the input.
func readPooled(r io.Reader, limit int64) (result []byte, err error) {
	if limit < 0 {
		return nil, fmt.Errorf("iopool: the limit is %d; set it to the most bytes to accept", limit)
	}
	most := int(min(limit, math.MaxInt-1)) + 1 // with the byte that shows there is more
	step := firstRead
	if sized, ok := r.(interface{ Len() int }); ok {
		step = min(max(sized.Len(), 0), maxFirstRead) + 1
	}
	var data []byte
	defer func() {
		if result == nil { // also when r panics
			bufferStorage.Put(data)
		}
	}()
	for {
		if len(data) == cap(data) {
			data = bufferStorage.Grow(data, min(step, most-len(data)))
			step = max(cap(data), firstRead)
		}
		end := min(cap(data), most)
		room := data[len(data):end:end]
		n, err := r.Read(room)
		data = data[:len(data)+len(room[:n])] // panics on an impossible count
		switch {
		case len(data) == most:
			return nil, fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, most-1)
		case err == io.EOF:
			return data, nil
		case err != nil:
			return data, err
		}
	}
}
