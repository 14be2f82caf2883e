package iopool_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/repool/repool/iopool"
)

type copier = func(io.Writer, io.Reader) (int64, error)

// A framing writer has a Write of its own, and inherits a ReadFrom that goes round it.
type framing struct {
	io.ReaderFrom
	out *bytes.Buffer
}

func (f framing) Write(p []byte) (int, error) {
	fmt.Fprintf(f.out, "[%d]", len(p))
	return f.out.Write(p)
}

func TestCopyMakesTheSameCalls(t *testing.T) {
	watch(t)
	long := strings.Repeat("x", 100<<10)
	for name, src := range map[string]func() io.Reader{
		"empty string": func() io.Reader { return strings.NewReader("") },
		"string":       func() io.Reader { return strings.NewReader("text") },
		"long string":  func() io.Reader { return strings.NewReader(long) },
		"parts": func() io.Reader {
			return io.MultiReader(bytes.NewReader([]byte(long)), io.MultiReader(strings.NewReader("a"), onlyReader{strings.NewReader("b")}))
		},
	} {
		run := func(copyFunc copier) []byte {
			out := new(bytes.Buffer)
			must(copyFunc(framing{out, out}, src()))
			return out.Bytes()
		}
		wantBytes(t, name, run(iopool.Copy), run(io.Copy))
	}
}

func TestCopyLeavesWhatWasNotWritten(t *testing.T) {
	watch(t)
	for _, src := range []io.Reader{
		strings.NewReader("0123456789"),
		io.MultiReader(strings.NewReader("012"), strings.NewReader("3456"), strings.NewReader("789")),
	} {
		wantErr(t, "Copy", second(iopool.Copy(&cramped{room: 4, err: errBroken}, src)), errBroken)
		wantBytes(t, "the rest", must(io.ReadAll(src)), []byte("456789"))
	}
}

// respond has copyFunc answer one request from src, with a Content-Length unless size is negative.
func respond(t *testing.T, copyFunc copier, src io.Reader, size int) *http.Response {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if size >= 0 {
			w.Header().Set("Content-Length", strconv.Itoa(size))
		}
		_, _ = copyFunc(w, src) // the client judges
	}))
	t.Cleanup(server.Close)
	client := server.Client()
	client.Timeout = time.Minute
	resp, err := client.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return resp
}

func TestCopyGivesTheSameResponse(t *testing.T) {
	watch(t)
	for _, size := range []int{0, 10, 512, 600, 5000} {
		data := []byte(("<html>" + strings.Repeat("x", size))[:size])
		for _, declared := range []int{-1, size} {
			run := func(copyFunc copier) []byte {
				resp := respond(t, copyFunc, iotest.OneByteReader(bytes.NewReader(data)), declared)
				defer resp.Body.Close()
				return fmt.Appendln(nil, resp.ContentLength, resp.Header["Content-Type"], string(must(io.ReadAll(resp.Body))))
			}
			wantBytes(t, fmt.Sprint(size, " bytes, declared ", declared), run(iopool.Copy), run(io.Copy))
		}
	}
}

// Middleware that keeps sendfile within reach, in the ways that it is written.
type (
	copyingResponse    struct{ http.ResponseWriter }
	delegatingResponse struct{ http.ResponseWriter }
)

func (w *copyingResponse) ReadFrom(r io.Reader) (int64, error) { return io.Copy(w.ResponseWriter, r) }

func (w delegatingResponse) ReadFrom(r io.Reader) (int64, error) {
	return w.ResponseWriter.(io.ReaderFrom).ReadFrom(r)
}

var middleware = map[string]func(http.ResponseWriter) io.Writer{
	"none":       func(w http.ResponseWriter) io.Writer { return w },
	"copying":    func(w http.ResponseWriter) io.Writer { return &copyingResponse{w} },
	"delegating": func(w http.ResponseWriter) io.Writer { return delegatingResponse{w} },
	"layers": func(w http.ResponseWriter) io.Writer {
		return &copyingResponse{&copyingResponse{delegatingResponse{&copyingResponse{w}}}}
	},
	"bufio": func(w http.ResponseWriter) io.Writer { return bufio.NewWriter(&copyingResponse{w}) },
}

// The handler cannot flush while Copy waits for the source, so Copy must send what io.Copy sends.
func TestCopyStreamsAResponse(t *testing.T) {
	piece := sample(seeded(1), 1000)
	sources := map[string]func(io.Reader) io.Reader{
		"plain": func(r io.Reader) io.Reader { return r },
		"bufio": func(r io.Reader) io.Reader { return bufio.NewReader(r) },
	}
	for name, wrap := range middleware {
		for kind, source := range sources {
			for declared, sent := range map[int]int{2000: 1000, -1: 512} {
				t.Run(fmt.Sprint(name, " ", kind, " ", declared), func(t *testing.T) {
					watch(t)
					more, end := io.Pipe()
					defer end.Close()
					copyFunc := func(w io.Writer, r io.Reader) (int64, error) { return iopool.Copy(wrap(w.(http.ResponseWriter)), r) }
					resp := respond(t, copyFunc, source(onlyReader{io.MultiReader(bytes.NewReader(piece), more)}), declared)
					defer resp.Body.Close()
					got := make([]byte, sent)
					must(io.ReadFull(resp.Body, got))
					wantBytes(t, "before the source has ended", got, piece[:sent])
				})
			}
		}
	}
}

// A selfFilling response's ReadFrom asks the source to write to it. It cannot be compared.
type selfFilling struct {
	http.ResponseWriter
	calls map[string]int
}

func (w selfFilling) ReadFrom(r io.Reader) (int64, error) {
	w.calls["ReadFrom"]++
	return r.(io.WriterTo).WriteTo(w)
}

func TestCopyCallsReadFromOnce(t *testing.T) {
	recorder := httptest.NewRecorder()
	dst := selfFilling{recorder, map[string]int{}}
	must(iopool.Copy(dst, onlyReader{strings.NewReader("data")}))
	if wantBytes(t, "copy", recorder.Body.Bytes(), []byte("data")); dst.calls["ReadFrom"] != 1 {
		t.Errorf("ReadFrom was called %d times", dst.calls["ReadFrom"])
	}
}
