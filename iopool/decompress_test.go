package iopool_test

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"slices"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/repool/repool/iopool"
)

// Sound and damaged streams follow each other through the same decompressors.
func TestReadersMatchTheStandardLibrary(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for seed := range uint64(140) {
			rng := seeded(seed)
			packed := f.pack(sample(rng, anySize(rng, 16)))
			switch rng.IntN(7) {
			case 0:
				packed = packed[:min(anySize(rng, 10), len(packed))]
			case 1:
				packed[anySize(rng, 16)%len(packed)] ^= 1 << rng.IntN(8)
			case 2:
				packed[len(packed)-1]++
			case 3:
				packed = append(packed, f.pack(sample(rng, 100))...)
			case 4:
				packed = append(packed, "trailing rubbish"...)
			}
			run := func(open func(io.Reader) (io.ReadCloser, error)) (log string, out []byte) {
				whole := bytes.NewReader(packed)
				src := []io.Reader{whole, onlyReader{whole}, iotest.OneByteReader(whole), bufio.NewReaderSize(whole, 16),
					io.MultiReader(io.LimitReader(whole, int64(len(packed)/2)), iotest.ErrReader(errBroken))}[seed%5]
				z, err := open(src)
				if err != nil {
					return fmt.Sprintln("open:", err, whole.Len()), nil
				}
				out, err = io.ReadAll(z)
				return fmt.Sprintln(err, z.Close(), whole.Len()), out
			}
			gotLog, got := run(f.reader)
			wantLog, want := run(f.stdReader)
			wantBytes(t, fmt.Sprint("seed ", seed), got, want)
			if gotLog != wantLog {
				t.Errorf("seed %d: errors and bytes left are %swant %s", seed, gotLog, wantLog)
			}
		}
	})
}

// A stream that refers back to before its start must not find the last user's data.
func TestReaderCannotReachTheLastWindow(t *testing.T) {
	watch(t)
	secret := []byte("the last user's secret, the last user's secret")
	var packed bytes.Buffer
	zw := must(zlib.NewWriterLevelDict(&packed, zlib.BestCompression, secret))
	must(zw.Write(secret))
	zw.Close()
	wantErr(t, "zlib", second(iopool.NewZlibReader(bytes.NewReader(packed.Bytes()))), zlib.ErrDictionary)

	z := iopool.NewFlateReader(bytes.NewReader(formats[2].pack(secret)))
	must(io.ReadAll(z))
	z.Close()
	const zlibHeader = 6
	z = iopool.NewFlateReader(bytes.NewReader(packed.Bytes()[zlibHeader:]))
	defer z.Close()
	if got, err := io.ReadAll(z); err == nil || bytes.Contains(got, []byte("secret")) {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestGzipMembers(t *testing.T) {
	watch(t)
	packed := slices.Concat(formats[0].pack([]byte("one")), formats[0].pack([]byte("two")))
	src := bytes.NewReader(packed)
	for _, want := range []string{"one", "two"} {
		z := must(iopool.NewGzipReader(src))
		z.Multistream(false)
		wantBytes(t, "one member", must(io.ReadAll(z)), []byte(want))
		z.Close()
		defer z.Multistream(false)
	}
	wantErr(t, "past the last member", second(iopool.NewGzipReader(src)), io.EOF)

	z := must(iopool.NewGzipReader(bytes.NewReader(packed)))
	defer z.Close()
	wantBytes(t, "the next user", must(io.ReadAll(z)), []byte("onetwo"))
}

func TestClosedReaderLeavesTheNextUserAlone(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		stale := must(f.reader(onlyReader{bytes.NewReader(f.pack([]byte("half read")))}))
		must(stale.Read(make([]byte, 4)))
		wantErr(t, "Close", stale.Close(), nil)
		z := must(f.reader(onlyReader{bytes.NewReader(f.pack([]byte("mine")))}))
		defer z.Close()
		wantErr(t, "Read", second(stale.Read(make([]byte, 4))), iopool.ErrClosed)
		wantErr(t, "second Close", stale.Close(), nil)
		wantBytes(t, "next stream", must(io.ReadAll(z)), []byte("mine"))
	})
}

func TestCloseDuringABlockedRead(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		wantLent := watch(t)
		data := sample(seeded(1), 1000)
		packed := f.pack(data)
		waiting, wake, done := make(chan struct{}), make(chan struct{}), make(chan []byte)
		z := must(f.reader(io.MultiReader(bytes.NewReader(packed[:20]), readFunc(func([]byte) (int, error) {
			close(waiting)
			<-wake
			return 0, io.EOF
		}), bytes.NewReader(packed[20:]))))
		go func() { got, _ := io.ReadAll(z); done <- got }()
		<-waiting
		wantErr(t, "Close", z.Close(), nil)
		wantErr(t, "Read", second(z.Read(nil)), iopool.ErrClosed)
		wantLent(1)
		close(wake)
		if got := <-done; !bytes.HasPrefix(data, got) {
			t.Errorf("the blocked Read gave %q", got)
		}
	})
}

func TestReadersRaceWithClose(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		var users sync.WaitGroup
		for seed := range uint64(4) {
			users.Go(func() {
				data := sample(seeded(seed), 2000)
				packed := f.pack(data)
				for i := range 100 {
					z := must(f.reader(onlyReader{bytes.NewReader(packed)}))
					var closers sync.WaitGroup
					for range i % 3 {
						closers.Go(func() { z.Close() })
					}
					got, err := io.ReadAll(iotest.HalfReader(z))
					z.Close()
					closers.Wait()
					if err != nil {
						wantErr(t, "Read", err, iopool.ErrClosed)
					} else if len(got) != len(data) {
						t.Errorf("the stream ended after %d bytes", len(got))
					}
					wantBytes(t, "stream", got, data[:len(got)])
				}
			})
		}
		users.Wait()
	})
}

func TestSourceThatPanics(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for _, sound := range []int{0, 12} {
			packed := f.pack(sample(seeded(1), 100))
			if !panics(func() {
				z := must(f.reader(io.MultiReader(bytes.NewReader(packed[:sound]), readFunc(nil))))
				defer z.Close()
				_, _ = io.ReadAll(z)
			}) {
				t.Error("the panic was lost")
			}
		}
	})
}

func TestIdleDecompressorKeepsNothing(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		packed := f.pack(sample(seeded(1), 1000))
		use := func(src io.Reader) {
			if z, err := f.reader(src); err == nil {
				_, _ = io.ReadAll(z)
				z.Close()
			}
		}
		for _, n := range []int{len(packed), 1, 30} {
			wantFreed(t, fmt.Sprint("an io.ByteReader of length ", n), func() *bytes.Reader {
				src := bytes.NewReader(packed[:n])
				use(src)
				return src
			})
			wantFreed(t, fmt.Sprint("a source that fails at ", n), func() *spoiled {
				src := &spoiled{packed[:n]}
				use(src)
				return src
			})
		}
	})
	wantFreed(t, "the header", func() *byte {
		var packed bytes.Buffer
		zw := must(iopool.NewGzipWriter(&packed, 1))
		zw.Extra = make([]byte, 100)
		zw.Close()
		z := must(iopool.NewGzipReader(&packed))
		z.Close()
		return &z.Extra[0]
	})
}

func TestReaderAllocatesOnlyItsHandle(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		packed, whole, buf := f.pack([]byte("short codes need no extra tables")), new(bytes.Reader), make([]byte, 100)
		allocs := uint64(1)
		if f.name == "zlib" {
			allocs += 2 // package zlib makes a 4-byte checksum at each Reset
		}
		for _, src := range []io.Reader{whole, onlyReader{whole}} {
			wantAllocs(t, allocs, 128, func() {
				whole.Reset(packed)
				z := must(f.reader(src))
				_, err := io.ReadFull(z, buf)
				wantErr(t, "ReadFull", err, io.ErrUnexpectedEOF)
				z.Close()
			})
		}
	})
}
