package iopool_test

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/repool/repool/iopool"
)

// An aborter is a handle that writes at Close.
type aborter interface {
	encoder
	Abort()
}

func eachAborter(t *testing.T, test func(t *testing.T, open func(io.Writer) aborter)) {
	eachFormat(t, func(t *testing.T, f format) {
		test(t, func(w io.Writer) aborter { return must(f.writer(w, 1)).(aborter) })
	})
	t.Run("bufio", func(t *testing.T) {
		watch(t)
		test(t, func(w io.Writer) aborter { return iopool.NewBufioWriter(w, 4096) })
	})
}

func TestAbortWritesNothingMore(t *testing.T) {
	eachAborter(t, func(t *testing.T, open func(io.Writer) aborter) {
		complete := func() []byte {
			var out bytes.Buffer
			w := open(&out)
			must(w.Write([]byte("whole")))
			wantErr(t, "Close", w.Close(), nil)
			size := out.Len()
			w.Abort()
			if wantErr(t, "Close, Abort and Close", w.Close(), nil); out.Len() != size {
				t.Error("Abort after Close wrote")
			}
			return out.Bytes()
		}
		want := complete()
		for data, wantClose := range map[string]error{"": nil, "part": iopool.ErrClosed} {
			var out bytes.Buffer
			w := open(&out)
			must(w.Write([]byte(data)))
			before := bytes.Clone(out.Bytes())
			w.Abort()
			w.Abort()
			wantBytes(t, "the next user's stream", complete(), want)
			wantErr(t, "Write", second(w.Write([]byte("late"))), iopool.ErrClosed)
			wantErr(t, "Flush", w.Flush(), iopool.ErrClosed)
			wantErr(t, "Close", w.Close(), wantClose)
			wantBytes(t, "after Abort", out.Bytes(), before)
		}
	})
}

func TestAbortRacesWithClose(t *testing.T) {
	eachAborter(t, func(t *testing.T, open func(io.Writer) aborter) {
		for range 20 {
			var out bytes.Buffer
			w := open(&out)
			must(w.Write([]byte("data")))
			before := out.Len()
			var wg sync.WaitGroup
			var err error
			wg.Go(w.Abort)
			wg.Go(func() { err = w.Close() })
			if wg.Wait(); (err == nil) != (out.Len() > before) {
				t.Errorf("Close wrote %d bytes, and returned %v", out.Len()-before, err)
			}
		}
	})
}

func TestAbortLeavesTheStatusToTheHandler(t *testing.T) {
	eachAborter(t, func(t *testing.T, open func(io.Writer) aborter) {
		response := httptest.NewRecorder()
		if panics(func() {
			w := open(response)
			defer w.Close()
			defer w.Abort()
			panic("in the handler")
		}) {
			response.WriteHeader(http.StatusInternalServerError)
		}
		if response.Code != http.StatusInternalServerError || response.Body.Len() > 0 {
			t.Errorf("status %d, with %d bytes", response.Code, response.Body.Len())
		}
	})
}

func TestAbortLeavesAUsersBufioAlone(t *testing.T) {
	var out bytes.Buffer
	mine := bufio.NewWriter(&out)
	must(mine.WriteString("mine"))
	w := iopool.NewBufioWriter(mine, 16)
	w.Abort()
	wantErr(t, "Close", w.Close(), nil)
	wantBytes(t, "after Abort", out.Bytes(), nil)
	mine.Flush()
	wantBytes(t, "after the owner's Flush", out.Bytes(), []byte("mine"))
}
