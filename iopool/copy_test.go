package iopool_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/repool/repool/iopool"
)

// anyReader returns one of many kinds of reader of data. Some end in an error.
func anyReader(rng *rand.Rand, data []byte) io.Reader {
	var r io.Reader = bytes.NewReader(data)
	if rng.IntN(3) == 0 {
		r = strings.NewReader(string(data))
	}
	for range rng.IntN(3) {
		r = []io.Reader{
			onlyReader{r}, iotest.HalfReader(r), iotest.DataErrReader(r), bufio.NewReader(r), io.NopCloser(r),
			io.LimitReader(r, int64(anySize(rng, 17))-1), io.MultiReader(r, strings.NewReader("more")),
			io.MultiReader(r, iotest.ErrReader(errBroken)),
		}[rng.IntN(8)]
	}
	return r
}

func TestCopyMatchesTheStandardLibrary(t *testing.T) {
	watch(t)
	for seed := range uint64(1000) {
		data := sample(seeded(seed), anySize(seeded(seed), 17))
		run := func(copyFunc func(io.Writer, io.Reader) (int64, error)) (string, []byte) {
			rng := seeded(seed + 1e6)
			var buf bytes.Buffer
			tight := &cramped{room: anySize(rng, 17), err: errBroken}
			buffered := bufio.NewWriter(&buf)
			n, err := copyFunc([]io.Writer{&buf, onlyWriter{&buf}, buffered, tight}[rng.IntN(4)], anyReader(rng, data))
			buffered.Flush()
			return fmt.Sprint(n, err), append(buf.Bytes(), tight.got...)
		}
		gotResult, got := run(iopool.Copy)
		wantResult, want := run(io.Copy)
		wantBytes(t, fmt.Sprint("seed ", seed), got, want)
		if gotResult != wantResult {
			t.Errorf("seed %d: Copy returned %s, want %s", seed, gotResult, wantResult)
		}
	}
}

func TestCopyToFaultyWriters(t *testing.T) {
	watch(t)
	src := func() io.Reader { return onlyReader{strings.NewReader("0123456789")} }
	if n, err := iopool.Copy(&cramped{room: 4}, src()); n != 4 || err != io.ErrShortWrite { //nolint:errorlint // as io.Copy, exactly
		t.Errorf("a short write: %d, %v", n, err)
	}
	for _, count := range []int{-1, 11} {
		if n, err := iopool.Copy(writeFunc(func([]byte) (int, error) { return count, nil }), src()); n != 0 || err == nil {
			t.Errorf("Write returns %d: Copy returned %d, %v", count, n, err)
		}
	}
	if !panics(func() { _, _ = iopool.Copy(writeFunc(nil), src()) }) {
		t.Error("the writer's panic was lost")
	}
}

// A shortcut has WriteTo and ReadFrom, and notes what they are given.
type shortcut struct {
	io.ReadWriter
	given any
}

func (s *shortcut) WriteTo(w io.Writer) (int64, error)  { s.given = w; return 1, errBroken }
func (s *shortcut) ReadFrom(r io.Reader) (int64, error) { s.given = r; return 2, errBroken }

func TestCopyCallsOtherTypesShortcuts(t *testing.T) {
	src, dst := new(shortcut), new(shortcut)
	if n, err := iopool.Copy(dst, src); n != 1 || err == nil || src.given != dst || dst.given != nil {
		t.Errorf("with both: %d, %v; WriteTo got %v, ReadFrom got %v", n, err, src.given, dst.given)
	}
	plain := new(onlyReader)
	if n, err := iopool.Copy(dst, plain); n != 2 || err == nil || dst.given != plain {
		t.Errorf("with ReadFrom: %d, %v; it got %v", n, err, dst.given)
	}
}

// A selfServing reader's WriteTo asks the destination to read it.
type selfServing struct{ io.Reader }

func (s *selfServing) WriteTo(w io.Writer) (int64, error) { return w.(io.ReaderFrom).ReadFrom(s) }

func TestCopyDoesNotRecurse(t *testing.T) {
	var dst bytes.Buffer
	must(iopool.Copy(&dst, bufio.NewReader(&selfServing{strings.NewReader("data")})))
	wantBytes(t, "copy", dst.Bytes(), []byte("data"))
}

func TestCopyInMemoryAllocatesNothing(t *testing.T) {
	text := string(sample(seeded(1), 100<<10))
	whole := new(strings.Reader)
	var dst io.Writer = onlyWriter{io.Discard}
	for _, src := range []io.Reader{whole, onlyReader{whole}, io.LimitReader(whole, 1<<40)} {
		wantAllocs(t, 0, 0, func() {
			if whole.Reset(text); must(iopool.Copy(dst, src)) != int64(len(text)) {
				t.Error("the copy is short")
			}
		})
	}
	wantAllocs(t, 2, 64, func() { // the MultiReader itself
		whole.Reset(text)
		must(iopool.Copy(dst, io.MultiReader(whole)))
	})
	wantFreed(t, "the source", func() *spoiled {
		src := &spoiled{[]byte(text)}
		wantErr(t, "Copy", second(iopool.Copy(dst, src)), src)
		return src
	})
}
