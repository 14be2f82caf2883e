package adapters

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/repool/repool"
	"github.com/repool/repool/pooltest"
)

// The recipe in docs/iopool.md.

type encoder struct {
	zw  *zstd.Encoder
	dst struct{ io.Writer } // lets the destination change without a Reset
}

var encoders = repool.Pool[*encoder]{
	Name: "zstd",
	New: func() *encoder {
		e := new(encoder)
		// No goroutines, since the pool drops values without closing them.
		e.zw, _ = zstd.NewWriter(&e.dst, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		return e
	},
	Reset: func(e *encoder) { e.dst.Writer = nil; e.zw.Reset(&e.dst) },
	Size:  func(*encoder) int { return 4 << 20 },
}

func compress(w io.Writer, data []byte) error {
	e := encoders.Get()
	defer encoders.Put(e)
	e.dst.Writer = w
	_, err := e.zw.Write(data)
	return errors.Join(err, e.zw.Close())
}

func TestThirdPartyCompressorSize(t *testing.T) {
	data := payload(0, 0, 2<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	e := encoders.New()
	e.dst.Writer = io.Discard
	if _, err := e.zw.Write(data); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if got, claimed := int(after.TotalAlloc-before.TotalAlloc), encoders.Size(e); got < claimed/2 || got > 2*claimed {
		t.Errorf("an encoder takes %d bytes, but counts as %d", got, claimed)
	}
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
