package iopool_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/repool/repool/iopool"
)

type encoder interface {
	io.WriteCloser
	Flush() error
}

type format struct {
	name              string
	writer, stdWriter func(io.Writer, int) (encoder, error)
	reader, stdReader func(io.Reader) (io.ReadCloser, error)
}

var formats = []format{{
	"gzip",
	func(w io.Writer, level int) (encoder, error) { return iopool.NewGzipWriter(w, level) },
	func(w io.Writer, level int) (encoder, error) { return gzip.NewWriterLevel(w, level) },
	func(r io.Reader) (io.ReadCloser, error) { return iopool.NewGzipReader(r) },
	func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
}, {
	"zlib",
	func(w io.Writer, level int) (encoder, error) { return iopool.NewZlibWriter(w, level) },
	func(w io.Writer, level int) (encoder, error) { return zlib.NewWriterLevel(w, level) },
	func(r io.Reader) (io.ReadCloser, error) { return iopool.NewZlibReader(r) },
	zlib.NewReader,
}, {
	"flate",
	func(w io.Writer, level int) (encoder, error) { return iopool.NewFlateWriter(w, level) },
	func(w io.Writer, level int) (encoder, error) { return flate.NewWriter(w, level) },
	func(r io.Reader) (io.ReadCloser, error) { return iopool.NewFlateReader(r), nil },
	func(r io.Reader) (io.ReadCloser, error) { return flate.NewReader(r), nil },
}}

func eachFormat(t *testing.T, test func(*testing.T, format)) {
	for _, f := range formats {
		t.Run(f.name, func(t *testing.T) {
			watch(t)
			test(t, f)
		})
	}
}

// pack compresses data with the standard library.
func (f format) pack(data []byte) []byte {
	var out bytes.Buffer
	z := must(f.stdWriter(&out, flate.BestSpeed))
	must(z.Write(data))
	z.Close()
	return out.Bytes()
}

// Each stream follows one that ended well, failed or panicked, at the same level.
func TestWritersMatchTheStandardLibrary(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for seed := range uint64(48) {
			level := flate.HuffmanOnly + int(seed/4)
			run := func(open func(io.Writer, int) (encoder, error)) (log string, out []byte) {
				rng := seeded(seed)
				dst := &cramped{room: 1 << 30, err: errBroken}
				if seed%4 == 1 {
					dst.room = anySize(rng, 12)
				}
				z := must(open(dst, level))
				for range rng.IntN(5) {
					log += fmt.Sprintln(z.Write(sample(rng, anySize(rng, 17))))
					if rng.IntN(3) == 0 {
						log += fmt.Sprintln(z.Flush(), len(dst.got))
					}
				}
				return log + fmt.Sprint(z.Close()), dst.got
			}
			if seed%4 == 3 {
				panicInWrite(t, f, level)
			}
			gotLog, got := run(f.writer)
			wantLog, want := run(f.stdWriter)
			wantBytes(t, fmt.Sprint("seed ", seed), got, want)
			if gotLog != wantLog {
				t.Errorf("seed %d: the calls returned\n%s\nwant\n%s", seed, gotLog, wantLog)
			}
		}
	})
}

func panicInWrite(t *testing.T, f format, level int) {
	z := must(f.writer(writeFunc(func(p []byte) (int, error) {
		if len(p) > 10 { // past any header
			panic(errBroken)
		}
		return len(p), nil
	}), level))
	must(z.Write(sample(seeded(0), 5000)))
	if !panics(func() { z.Close() }) {
		t.Error("the destination's panic was lost")
	}
	wantErr(t, "Close after a panic", z.Close(), iopool.ErrClosed)
}

func TestWriterRefusesBadLevels(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for _, level := range []int{-3, 10, 1 << 30} {
			if _, err := f.writer(io.Discard, level); err == nil || !strings.Contains(err.Error(), fmt.Sprint(f.name, " compression level is ", level)) {
				t.Errorf("level %d: error %v", level, err)
			}
		}
	})
}

func TestClosedWriterLeavesTheNextUserAlone(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		var first, next bytes.Buffer
		stale := must(f.writer(&first, flate.BestSpeed))
		wantErr(t, "Close", stale.Close(), nil)
		z := must(f.writer(&next, flate.BestSpeed))
		must(z.Write([]byte("mine")))

		wantErr(t, "Write", second(stale.Write([]byte("stale"))), iopool.ErrClosed)
		wantErr(t, "empty Write", second(stale.Write(nil)), iopool.ErrClosed)
		wantErr(t, "Flush", stale.Flush(), iopool.ErrClosed)
		wantErr(t, "second Close", stale.Close(), nil)

		z.Close()
		wantBytes(t, "first stream", first.Bytes(), f.pack(nil))
		wantBytes(t, "next stream", next.Bytes(), f.pack([]byte("mine")))
	})
}

func TestWriterReportsFailures(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for room := range len(f.pack([]byte("data"))) {
			for cause, want := range map[error]error{errBroken: errBroken, nil: io.ErrShortWrite} {
				z := must(f.writer(&cramped{room: room, err: cause}, flate.BestSpeed))
				_, _ = z.Write([]byte("data"))
				wantErr(t, "Close", z.Close(), want)
				wantErr(t, "second Close", z.Close(), want)
			}
		}
	})
}

// Every Write that succeeds is in the stream, whichever Close wins.
func TestWriterClosedFromManyGoroutines(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for range 40 {
			var out bytes.Buffer
			z := must(f.writer(&out, flate.BestSpeed))
			var wg sync.WaitGroup
			var written [4]int
			for i := range written {
				wg.Go(func() {
					written[i], _ = z.Write([]byte("0123456789"))
					wantErr(t, "Close", z.Close(), nil)
				})
			}
			wg.Wait()
			got := must(io.ReadAll(must(f.stdReader(&out))))
			wantBytes(t, "stream", got, bytes.Repeat([]byte("0123456789"), (written[0]+written[1]+written[2]+written[3])/10))
		}
	})
}

func TestGzipHeader(t *testing.T) {
	watch(t)
	for _, h := range []gzip.Header{
		{Name: "café.txt", Comment: "note", Extra: []byte("xx"), ModTime: time.Unix(1e9, 0), OS: 3},
		{OS: 255},
		{Name: "世界"}, // refused: not Latin-1
		{Name: "plain"},
	} {
		var got, want bytes.Buffer
		z, std := must(iopool.NewGzipWriter(&got, gzip.BestSpeed)), must(gzip.NewWriterLevel(&want, gzip.BestSpeed))
		if z.OS != std.OS {
			t.Errorf("OS is %d at first, want %d", z.OS, std.OS)
		}
		z.Header, std.Header = h, h
		err, stdErr := z.Close(), std.Close()
		if fmt.Sprint(err) != fmt.Sprint(stdErr) {
			t.Errorf("%+v: error %v, want %v", h, err, stdErr)
		}
		wantBytes(t, h.Name, got.Bytes(), want.Bytes())
		if err != nil {
			continue
		}
		zr := must(iopool.NewGzipReader(&got))
		zr.Close()
		if fmt.Sprint(zr.Header) != fmt.Sprint(h) {
			t.Errorf("read the header %+v, want %+v", zr.Header, h)
		}
	}

	z := must(iopool.NewGzipWriter(&cramped{room: 12}, gzip.BestSpeed))
	z.Name = "too long to fit"
	wantErr(t, "a short write of the name", z.Close(), io.ErrShortWrite)
}

func TestIdleCompressorKeepsNothing(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		use := func(dst io.Writer, data []byte) error {
			z := must(f.writer(dst, flate.DefaultCompression))
			return errors.Join(second(z.Write(data)), z.Close())
		}
		wantFreed(t, "the destination", func() *bytes.Buffer {
			dst := new(bytes.Buffer)
			wantErr(t, "use", use(dst, nil), nil)
			return dst
		})
		wantFreed(t, "the input", func() *byte {
			data := make([]byte, 200<<10)
			wantErr(t, "use", use(io.Discard, data), nil)
			return &data[0]
		})
		wantFreed(t, "the destination's error", func() *spoiled {
			dst := new(spoiled)
			wantErr(t, "use", use(dst, nil), dst)
			return dst
		})
	})
	wantFreed(t, "the header", func() *byte {
		z := must(iopool.NewGzipWriter(io.Discard, gzip.BestSpeed))
		z.Extra = make([]byte, 100)
		z.Close()
		return &z.Extra[0]
	})
}

func TestWriterAllocatesOnlyItsHandle(t *testing.T) {
	data := sample(seeded(1), 4096)
	eachFormat(t, func(t *testing.T, f format) {
		for _, level := range []int{flate.DefaultCompression, flate.BestSpeed} {
			wantAllocs(t, 1, 128, func() {
				z := must(f.writer(io.Discard, level))
				must(z.Write(data))
				z.Close()
			})
		}
	})
}

// The sizes are tables, which a new release of Go can outdate.
func TestSizesAreHonest(t *testing.T) {
	f, data := formats[0], sample(seeded(1), 4096)
	compare := func(what, pools string, open, openStd func() io.Closer) {
		c := open()
		before := stats(pools)
		c.Close()
		after := stats(pools)
		if after.Idle != before.Idle+1 {
			return // others expired in between
		}
		_, want := allocated(func() { openStd().Close() })
		if got := float64(after.IdleBytes - before.IdleBytes); got < 0.75*float64(want) || got > 1.25*float64(want) {
			t.Errorf("%s counts as %.0f bytes, but takes %d", what, got, want)
		}
	}
	for level := flate.HuffmanOnly; level <= flate.BestCompression; level++ {
		compare(fmt.Sprint("a writer of level ", level), "iopool.gzip.writers",
			func() io.Closer { return must(f.writer(io.Discard, level)) },
			func() io.Closer { z := must(f.stdWriter(io.Discard, level)); must(z.Write(data)); return z })
	}
	packed := f.pack(data)
	compare("a reader", "iopool.gzip.readers",
		func() io.Closer { return must(f.reader(onlyReader{bytes.NewReader(packed)})) },
		func() io.Closer { return must(f.stdReader(onlyReader{bytes.NewReader(packed)})) })
}
