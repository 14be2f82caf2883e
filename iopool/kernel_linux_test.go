package iopool_test

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/repool/repool/iopool"
)

// pair returns the two ends of a connection or a pipe.
func pair(t *testing.T, kind string) (near, far io.ReadWriteCloser) {
	switch kind {
	case "pipe":
		r, w, err := os.Pipe()
		near, far = must(r, err), w
	default:
		address := "127.0.0.1:0"
		if kind == "unix" {
			address = "" // the kernel picks an abstract name
		}
		l := must(net.Listen(kind, address))
		defer l.Close()
		near = must(net.Dial(kind, l.Addr().String()))
		far = must(l.Accept())
	}
	t.Cleanup(func() { near.Close(); far.Close() })
	return near, far
}

func tempFile(t *testing.T, data []byte, flag int) *os.File {
	name := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	f := must(os.OpenFile(name, flag, 0))
	t.Cleanup(func() { f.Close() })
	return f
}

type (
	embedsFile struct{ *os.File }
	embedsTCP  struct{ *net.TCPConn }
)

// source returns a reader of data, which fits in the kernel's buffers.
func source(t *testing.T, kind string, data []byte) io.Reader {
	switch wrapper, inner, _ := strings.Cut(kind, " "); wrapper {
	case "limited":
		return io.LimitReader(source(t, inner, append(slices.Clip(data), "more"...)), int64(len(data)))
	case "bufio":
		return bufio.NewReader(source(t, inner, data))
	case "multi":
		return io.MultiReader(bytes.NewReader(data[:10]), source(t, inner, data[10:]))
	case "nopcloser":
		return io.NopCloser(source(t, inner, data))
	case "pooled":
		r := iopool.NewBufioReader(source(t, inner, data), 4096)
		t.Cleanup(func() { r.Close() })
		return r
	case "embedded":
		if inner == "tcp" {
			return embedsTCP{source(t, inner, data).(*net.TCPConn)}
		}
		return embedsFile{source(t, inner, data).(*os.File)}
	case "plain":
		return onlyReader{bytes.NewReader(data)}
	case "file":
		f := tempFile(t, append([]byte("skipped"), data...), os.O_RDONLY)
		must(f.Seek(int64(len("skipped")), io.SeekStart))
		return f
	}
	r, w := pair(t, kind)
	must(w.Write(data))
	w.Close()
	return r
}

// destination returns a writer, and a function that ends it and returns what it got.
func destination(t *testing.T, kind string) (io.Writer, func() []byte) {
	switch wrapper, inner, _ := strings.Cut(kind, " "); wrapper {
	case "bufio":
		w, got := destination(t, inner)
		b := bufio.NewWriter(w)
		return b, func() []byte { b.Flush(); return got() }
	case "embedded":
		w, got := destination(t, inner)
		return embedsTCP{w.(*net.TCPConn)}, got
	case "plain", "buffer":
		b := bytes.NewBuffer(make([]byte, 0, 64<<10))
		if kind == "plain" {
			return onlyWriter{b}, b.Bytes
		}
		return b, b.Bytes
	case "file", "append":
		f := tempFile(t, nil, map[string]int{"file": os.O_WRONLY, "append": os.O_WRONLY | os.O_APPEND}[kind])
		return f, func() []byte { return must(os.ReadFile(f.Name())) }
	}
	r, w := pair(t, kind)
	return w, func() []byte { w.Close(); return must(io.ReadAll(r)) }
}

// A copy that takes no pooled buffer and allocates none was done by the kernel.
func TestCopyKeepsTheKernelsHelp(t *testing.T) {
	data := sample(seeded(1), 20<<10)
	const smallBytes = 4 << 10
	// measure returns the least that a few copies allocate, and whether they used the pool.
	measure := func(t *testing.T, from, to string, copyFunc func(io.Writer, io.Reader) (int64, error)) (least uint64, pooled bool) {
		least = 1 << 63
		gets := stats("iopool.copy").Gets
		for try := 0; try < 4 && least > 0; try++ {
			src := source(t, from, data)
			dst, got := destination(t, to)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			n, err := copyFunc(dst, src)
			runtime.ReadMemStats(&after)
			if n != int64(len(data)) || err != nil {
				t.Fatalf("copied %d bytes, %v", n, err)
			}
			wantBytes(t, "copy", got(), data)
			least = min(least, after.TotalAlloc-before.TotalAlloc)
		}
		return least, stats("iopool.copy").Gets > gets
	}
	sources := []string{"file", "pipe", "tcp", "unix", "plain", "limited file", "limited tcp", "limited pipe",
		"bufio file", "bufio tcp", "bufio plain", "pooled tcp", "pooled pipe", "embedded file", "embedded tcp", "nopcloser file",
		"multi file", "multi tcp", "multi plain"}
	for _, from := range sources {
		for _, to := range []string{"file", "append", "pipe", "tcp", "unix", "plain", "buffer", "bufio tcp", "embedded tcp"} {
			t.Run(from+" to "+to, func(t *testing.T) {
				watch(t)
				ours, pooled := measure(t, from, to, iopool.Copy)
				if !countsAllocs {
					return
				}
				if ours > smallBytes {
					t.Errorf("Copy allocates %d bytes", ours)
				}
				if bare := !strings.Contains(from+to, " "); bare && pooled && ours > 0 {
					t.Errorf("Copy allocates %d bytes beside its pooled buffer", ours)
				}
				// The ends that have a buffer of their own need no help to allocate nothing.
				if from == "bufio plain" || strings.HasPrefix(from, "pooled") || to == "buffer" {
					return
				}
				if std, _ := measure(t, from, to, io.Copy); std <= smallBytes && pooled {
					t.Error("Copy uses a buffer where io.Copy needs none")
				}
			})
		}
	}
}

func TestCopyFilesThatTheKernelRefuses(t *testing.T) {
	for _, name := range []string{"/proc/version", tempFile(t, nil, os.O_RDONLY).Name()} {
		want, err := os.ReadFile(name)
		if err != nil {
			t.Skip(err)
		}
		src := must(os.Open(name))
		defer src.Close()
		dst := tempFile(t, nil, os.O_WRONLY)
		wantAllocs(t, 0, 0, func() {
			must(src.Seek(0, io.SeekStart))
			must(dst.Seek(0, io.SeekStart))
			must(iopool.Copy(dst, src))
		})
		wantBytes(t, name, must(os.ReadFile(dst.Name())), want)
	}
}

func TestCopyBetweenFileSystems(t *testing.T) {
	dst, err := os.CreateTemp("/dev/shm", "iopool")
	if err != nil {
		t.Skip(err)
	}
	defer os.Remove(dst.Name())
	defer dst.Close()
	data := sample(seeded(1), 100<<10)
	src := tempFile(t, data, os.O_RDONLY)
	wantAllocs(t, 4, 256, func() {
		must(src.Seek(0, io.SeekStart))
		must(dst.Seek(0, io.SeekStart))
		must(iopool.Copy(dst, src))
	})
	wantBytes(t, "copy", must(os.ReadFile(dst.Name())), data)
}

func TestCopyWithClosedFiles(t *testing.T) {
	closed, open := tempFile(t, []byte("data"), os.O_RDWR), tempFile(t, []byte("data"), os.O_RDWR)
	closed.Close()
	wantErr(t, "from it", second(iopool.Copy(open, closed)), os.ErrClosed)
	wantErr(t, "to it", second(iopool.Copy(closed, open)), os.ErrClosed)
	wantErr(t, "from nil", second(iopool.Copy(open, (*os.File)(nil))), os.ErrInvalid)
}

// With a Content-Length, a ResponseWriter hands the copy to its connection.
func TestCopyToAResponse(t *testing.T) {
	data := sample(seeded(1), 20<<10)
	for kind, wantPooled := range map[string]bool{"file": false, "plain": true, "pipe": true} {
		src, done := source(t, kind, data), make(chan error, 1)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(len(data)))
			done <- second(iopool.Copy(w, src))
		}))
		gets := stats("iopool.copy").Gets
		resp, err := server.Client().Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		wantBytes(t, kind, must(io.ReadAll(resp.Body)), data)
		resp.Body.Close()
		wantErr(t, kind, <-done, nil)
		if pooled := stats("iopool.copy").Gets > gets; pooled != wantPooled {
			t.Errorf("%s: used a pooled buffer: %v, want %v", kind, pooled, wantPooled)
		}
		server.Close()
	}
}
