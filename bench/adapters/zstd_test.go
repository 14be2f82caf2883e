package adapters

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/repool/repool"
	"github.com/repool/repool/pooltest"
)

// The recipe in docs/iopool.md.

var encoders = repool.Pool[*zstd.Encoder]{
	Name: "zstd",
	New: func() *zstd.Encoder {
		// No goroutines, since the pool drops encoders without closing them.
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		return e
	},
	Reset: func(e *zstd.Encoder) { e.Reset(nil) }, // forgets the destination
	Size:  func(*zstd.Encoder) int { return 4 << 20 },
}

func compress(w io.Writer, data []byte) error {
	e := encoders.Get()
	defer encoders.Put(e)
	e.Reset(w)
	_, err := e.Write(data)
	return errors.Join(err, e.Close())
}

func TestThirdPartyCompressor(t *testing.T) {
	wantReuse(t, "zstd")
	pooltest.Verify(t)
	decoder, err := zstd.NewReader(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	users(t, func() func([]byte) ([]byte, error) {
		return func(data []byte) ([]byte, error) {
			var packed bytes.Buffer
			if err := compress(&packed, data); err != nil {
				return nil, err
			}
			return decoder.DecodeAll(packed.Bytes(), nil)
		}
	})
}
