package iopool_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/repool/repool/iopool"
)

// Sizes include those that bufio replaces, and some that share a pool.
var bufioSizes = []int{-1, 0, 1, 16, 17, 17 + 251, 100, 4096, 4096 + 251}

func TestBufioReaderMatchesTheStandardLibrary(t *testing.T) {
	watch(t)
	for seed := range uint64(300) {
		size, data := bufioSizes[seed%9], sample(seeded(seed), anySize(seeded(seed), 14))
		run := func(r *bufio.Reader) []byte {
			rng := seeded(seed)
			log := bytes.NewBufferString(fmt.Sprintln(r.Size()))
			note := func(results ...any) { fmt.Fprintf(log, "%v %d\n", results, r.Buffered()) }
			for range 20 {
				switch n := anySize(rng, 9); rng.IntN(6) {
				case 0:
					note(r.Peek(n))
				case 1:
					note(r.ReadSlice('}'))
				case 2:
					note(r.Discard(n))
				case 3:
					note(r.ReadRune())
				case 4:
					note(r.UnreadByte())
				case 5:
					note(io.CopyN(log, r, int64(n)))
				}
			}
			_, _ = r.WriteTo(log)
			return log.Bytes()
		}
		r := iopool.NewBufioReader(anyReader(seeded(seed), data), size)
		wantBytes(t, fmt.Sprint("seed ", seed), run(r.Reader), run(bufio.NewReaderSize(anyReader(seeded(seed), data), size)))
		r.Close()
	}
}

func TestBufioWriterMatchesTheStandardLibrary(t *testing.T) {
	watch(t)
	for seed := range uint64(300) {
		size := bufioSizes[seed%9]
		run := func(open func(io.Writer) (*bufio.Writer, func() error)) []byte {
			rng := seeded(seed)
			dst := &cramped{room: anySize(rng, 18), err: errBroken}
			w, end := open(dst)
			var log []byte
			for range 10 {
				n, err := w.Write(sample(rng, anySize(rng, 13)))
				log = fmt.Appendln(log, n, err, w.Available(), len(dst.got))
			}
			log = fmt.Appendln(log, end(), end())
			return append(log, dst.got...)
		}
		got := run(func(dst io.Writer) (*bufio.Writer, func() error) {
			w := iopool.NewBufioWriter(dst, size)
			return w.Writer, w.Close
		})
		want := run(func(dst io.Writer) (*bufio.Writer, func() error) {
			w := bufio.NewWriterSize(dst, size)
			return w, w.Flush
		})
		wantBytes(t, fmt.Sprint("seed ", seed), got, want)
	}
}

func TestUsersBufioNeverEntersAPool(t *testing.T) {
	wantLent := watch(t)
	mine := bufio.NewReader(strings.NewReader("one two three"))
	outer := iopool.NewBufioReader(mine, 4096)
	inner := iopool.NewBufioReader(outer, 100)
	var out bytes.Buffer
	myWriter := bufio.NewWriter(&out)
	w := iopool.NewBufioWriter(myWriter, 4096)
	innerWriter := iopool.NewBufioWriter(w, 100)
	wantLent(0)

	must(innerWriter.WriteString(must(inner.ReadString(' '))))
	for _, c := range []io.Closer{inner, outer, innerWriter, w} {
		wantErr(t, "Close", c.Close(), nil)
	}
	wantBytes(t, "flushed by Close", out.Bytes(), []byte("one "))
	wantErr(t, "ReadByte after Close", second(outer.ReadByte()), iopool.ErrClosed)
	wantErr(t, "WriteByte after Close", w.WriteByte('x'), iopool.ErrClosed)

	must(mine.WriteTo(myWriter))
	myWriter.Flush()
	wantBytes(t, "the user's own go on", out.Bytes(), []byte("one two three"))
}

func TestClosedBufioLeavesTheNextUserAlone(t *testing.T) {
	watch(t)
	var first, next bytes.Buffer
	staleR, staleW := iopool.NewBufioReader(strings.NewReader("stale"), 64), iopool.NewBufioWriter(&first, 64)
	keptR, keptW := staleR.Reader, staleW.Writer
	must(staleR.ReadByte())
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { staleR.Close(); staleW.Close() })
	}
	wg.Wait()
	r, w := iopool.NewBufioReader(strings.NewReader("mine"), 64), iopool.NewBufioWriter(&next, 64)
	defer r.Close()
	must(w.Write(must(r.Peek(4))))

	staleR.Reset(strings.NewReader("again"))
	staleW.Reset(&first)
	for what, err := range map[string]error{
		"Read": second(keptR.Read(make([]byte, 1))), "Peek": second(keptR.Peek(1)), "ReadString": second(keptR.ReadString(0)),
		"WriteTo": second(keptR.WriteTo(&first)), "Write": second(keptW.Write([]byte("stale"))), "Flush": keptW.Flush(),
		"WriteRune": second(keptW.WriteRune('é')), "ReadFrom": second(keptW.ReadFrom(strings.NewReader("stale"))),
	} {
		wantErr(t, what, err, iopool.ErrClosed)
	}
	if keptR.UnreadByte() == nil || cap(keptW.AvailableBuffer()) > 0 {
		t.Error("a buffer is within reach after Close")
	}

	must(r.WriteTo(w))
	w.Close()
	wantBytes(t, "first stream", first.Bytes(), nil)
	wantBytes(t, "next stream", next.Bytes(), []byte("minemine"))
}

func TestClosedBufioSharesNothing(t *testing.T) {
	watch(t)
	var readers []*bufio.Reader
	var writers []*bufio.Writer
	var got [4]bytes.Buffer
	for i := range got {
		var src io.Reader = new(bytes.Buffer)
		dst := io.Discard
		if i%2 == 1 { // which the handles only borrow
			src, dst = bufio.NewReader(src), bufio.NewWriter(dst)
		}
		r, w := iopool.NewBufioReader(src, 64), iopool.NewBufioWriter(dst, 64)
		r.Close()
		w.Close()
		readers, writers = append(readers, r.Reader), append(writers, w.Writer)
		readers[i].Reset(strings.NewReader(fmt.Sprint(i, i)))
		must(readers[i].Peek(3))
		writers[i].Reset(&got[i])
		must(fmt.Fprint(writers[i], i))
	}
	for i := range got {
		wantBytes(t, "read", must(io.ReadAll(readers[i])), fmt.Append(nil, i, i))
		wantErr(t, "Flush", writers[i].Flush(), nil)
		wantBytes(t, "written", got[i].Bytes(), fmt.Append(nil, i))
	}
}

func TestBufioReset(t *testing.T) {
	watch(t)
	var first, next bytes.Buffer
	for _, src := range []io.Reader{strings.NewReader("old"), bufio.NewReader(strings.NewReader("old"))} {
		r, w := iopool.NewBufioReader(src, 64), iopool.NewBufioWriter(&first, 64)
		must(w.Write(must(r.Peek(3))))
		r.Reset(strings.NewReader("new"))
		w.Reset(&next)
		r.Reset(r) // does nothing, as in bufio
		w.Reset(w)
		must(iopool.Copy(w, r))
		r.Close()
		w.Close()
	}
	wantBytes(t, "both streams", append(first.Bytes(), next.Bytes()...), []byte("newnew"))
}

func TestBufioCloseDuringABlockedRead(t *testing.T) {
	watch(t)
	waiting, wake, done := make(chan struct{}), make(chan struct{}), make(chan error)
	stale := iopool.NewBufioReader(readFunc(func(p []byte) (int, error) {
		close(waiting)
		<-wake
		return copy(p, "late"), nil
	}), 64)
	go func() { done <- second(stale.ReadByte()) }()
	<-waiting
	stale.Close()

	// Whichever pooled buffer the stale read has, one of these would get it.
	var next []*iopool.BufioReader
	for range 100 {
		r := iopool.NewBufioReader(strings.NewReader("mine"), 64)
		defer r.Close()
		must(r.Peek(4))
		next = append(next, r)
	}
	close(wake)
	wantErr(t, "the blocked read", <-done, iopool.ErrClosed)
	wantErr(t, "a later read", second(stale.ReadByte()), iopool.ErrClosed)
	wantErr(t, "a later WriteTo", second(stale.WriteTo(io.Discard)), iopool.ErrClosed)
	for _, r := range next {
		wantBytes(t, "next stream", must(r.Peek(4)), []byte("mine"))
	}
}

func TestIdleBufioKeepsNothing(t *testing.T) {
	wantFreed(t, "the stream", func() *spoiled {
		s := new(spoiled)
		r, w := iopool.NewBufioReader(s, 64), iopool.NewBufioWriter(s, 64)
		wantErr(t, "ReadByte", second(r.ReadByte()), s)
		must(w.WriteString("data"))
		wantErr(t, "Close", w.Close(), s)
		r.Close()
		return s
	})
}

func TestBufioAllocatesOnlyItsHandle(t *testing.T) {
	src := new(strings.Reader)
	for _, size := range []int{4096, 5000, 1 << 20} {
		wantAllocs(t, 2, 256, func() {
			src.Reset("line\n")
			r, w := iopool.NewBufioReader(src, size), iopool.NewBufioWriter(io.Discard, size)
			must(w.Write(must(r.ReadSlice('\n'))))
			r.Close()
			w.Close()
		})
	}
}
