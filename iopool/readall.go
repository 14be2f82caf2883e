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
	var in input
	defer in.release()
	refused, err := in.read(r, limit)
	switch {
	case refused:
		return nil, err
	case in.size == 0:
		return []byte{}, err
	}
	var parts [maxBlocks][]byte
	for i, b := range in.blocks[:in.count] {
		parts[i] = b.data
	}
	return bytes.Join(parts[:in.count], nil), err
}

// ReadBuffer is [ReadAll] that leaves the bytes in pooled storage, until the
// Buffer is closed. After an error there is nothing to close.
func ReadBuffer(r io.Reader, limit int64) (*Buffer, error) {
	var in input
	defer in.release()
	if _, err := in.read(r, limit); err != nil {
		return nil, err
	}
	b := new(Buffer)
	if len(in.blocks[0].data) == in.size {
		b.block, in.blocks[0] = in.blocks[0], block{}
		return b, nil
	}
	b.block = bufferDemand.get(in.size)
	for _, part := range in.blocks[:in.count] {
		b.data = append(b.data, part.data...)
	}
	return b, nil
}

// The first block has firstRead bytes, or the length that the reader claims, which
// is believed up to maxFirstRead. Each further one is as large as all before it, so
// maxBlocks hold more than any machine.
const (
	firstRead    = 4 << 10
	maxFirstRead = 1 << 20
	maxBlocks    = 40
)

// An input is what has been read so far. Nothing is copied until its size is known.
type input struct {
	blocks [maxBlocks]block // all but the last are full
	count  int              // of blocks
	size   int              // of their data
}

// read reads r to its end. It reports whether it refused the limit or the input.
func (in *input) read(r io.Reader, limit int64) (refused bool, err error) {
	if limit < 0 {
		return true, fmt.Errorf("iopool: the limit is %d; set it to the most bytes to accept", limit)
	}
	most := int(min(limit, math.MaxInt-1)) + 1 // with the byte that shows there is more
	step := firstRead
	if sized, ok := r.(interface{ Len() int }); ok {
		step = min(max(sized.Len(), 0), maxFirstRead) + 1
	}
	for ; ; step = max(in.size, firstRead) {
		b := &in.blocks[in.count]
		*b = readDemand.get(min(step, most-in.size))
		in.count++
		for end := min(cap(b.data), most-in.size); len(b.data) < end; {
			room := b.data[len(b.data):end:end]
			n, err := r.Read(room)
			b.data = b.data[:len(b.data)+len(room[:n])] // panics on an impossible count
			switch in.size += n; {
			case in.size == most:
				return true, fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, most-1)
			case err == io.EOF:
				return false, nil
			case err != nil:
				return false, err
			}
		}
	}
}

func (in *input) release() {
	for i := range in.count {
		in.blocks[i].release()
	}
}
