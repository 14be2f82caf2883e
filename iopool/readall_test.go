package iopool_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/repool/repool/iopool"
)

func TestReadAllMatchesTheStandardLibrary(t *testing.T) {
	watch(t)
	var kept, wantKept [][]byte
	for seed := range uint64(500) {
		data := sample(seeded(seed), anySize(seeded(seed), 17))
		src := func() io.Reader { return anyReader(seeded(seed+1e6), data) }
		what := fmt.Sprint("seed ", seed)
		want, stdErr := io.ReadAll(src())
		limit := []int64{int64(len(want)), int64(len(want)) + 1, math.MaxInt64}[seed%3]

		got, err := iopool.ReadAll(src(), limit)
		wantErr(t, what, err, stdErr)
		if got == nil {
			t.Errorf("%s: the result is nil", what)
		}
		kept, wantKept = append(kept, got), append(wantKept, want)

		b, err := iopool.ReadBuffer(src(), limit)
		if wantErr(t, what, err, stdErr); err == nil {
			wantBytes(t, what, b.Bytes()[:cap(b.Bytes())], want)
			b.Close()
		}

		if len(want) > 0 {
			if got, err = iopool.ReadAll(src(), int64(len(want)-1)); got != nil {
				t.Errorf("%s: got %d bytes of an input that is too large", what, len(got))
			}
			wantErr(t, what, err, iopool.ErrTooLarge)
		}
	}
	for i := range kept {
		wantBytes(t, fmt.Sprint("seed ", i), kept[i], wantKept[i])
	}
}

func TestReadAllStopsAtItsLimit(t *testing.T) {
	watch(t)
	for _, limit := range []int64{0, 1, 4096, 100_000} {
		var read int64
		_, err := iopool.ReadBuffer(readFunc(func(p []byte) (int, error) { read += int64(len(p)); return len(p), nil }), limit)
		if read != limit+1 || err == nil || !strings.Contains(err.Error(), fmt.Sprintf("the limit is %d bytes", limit)) {
			t.Errorf("limit %d: read %d bytes, error %v", limit, read, err)
		}
	}
	if _, err := iopool.ReadAll(readFunc(nil), -1); err == nil || !strings.Contains(err.Error(), "the limit is -1") {
		t.Errorf("a negative limit: error %v", err)
	}
}

// A boastful reader claims a length that it does not have.
type boastful struct {
	io.Reader
	length int
}

func (b boastful) Len() int { return b.length }

func TestReadAllDistrustsItsReader(t *testing.T) {
	watch(t)
	for _, length := range []int{-5, 0, 2, math.MaxInt} {
		got := must(iopool.ReadAll(boastful{strings.NewReader("data"), length}, math.MaxInt64))
		wantBytes(t, fmt.Sprint("Len ", length), got, []byte("data"))
	}
	for _, count := range []int{-1, 12} { // which would show the last user's bytes
		src := readFunc(func([]byte) (int, error) { return count, io.EOF })
		if !panics(func() { _, _ = iopool.ReadAll(src, 10) }) || !panics(func() { _, _ = iopool.ReadBuffer(src, 10) }) {
			t.Errorf("Read returned %d, and was believed", count)
		}
	}
}

func TestReadAllAllocatesOnlyItsResult(t *testing.T) {
	data, whole := sample(seeded(1), 64<<10), new(bytes.Reader)
	for _, src := range []io.Reader{whole, onlyReader{whole}} {
		wantAllocs(t, 1, uint64(len(data)), func() {
			whole.Reset(data)
			must(iopool.ReadAll(src, 1<<20))
		})
		wantAllocs(t, 1, 64, func() {
			whole.Reset(data)
			must(iopool.ReadBuffer(src, 1<<20)).Close()
		})
	}
}
