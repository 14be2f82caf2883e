package iopool_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing/iotest"

	"github.com/repool/repool/iopool"
)

func ExampleCopy() {
	src := io.LimitReader(strings.NewReader("hello, world"), 5)
	if _, err := iopool.Copy(os.Stdout, src); err != nil {
		log.Fatal(err)
	}
	// Output: hello
}

func ExampleReadAll() {
	data, err := iopool.ReadAll(strings.NewReader("short"), 10)
	fmt.Println(string(data), err)

	_, err = iopool.ReadAll(strings.NewReader("rather too long"), 10)
	fmt.Println(errors.Is(err, iopool.ErrTooLarge), err)
	// Output:
	// short <nil>
	// true iopool: input is too large: the limit is 10 bytes
}

func ExampleReadBuffer() {
	buf, err := iopool.ReadBuffer(strings.NewReader(`{"Item":"tea"}`), 1<<20)
	if err != nil {
		log.Fatal(err)
	}
	defer buf.Close()

	var order struct{ Item string }
	err = json.Unmarshal(buf.Bytes(), &order) // copies what it keeps
	fmt.Println(order.Item, err)
	// Output: tea <nil>
}

func ExampleBuffer_NewRequest() {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = iopool.Copy(w, r.Body) }))
	defer echo.Close()

	var body iopool.Buffer
	defer body.Close() // safe even if the transport is still sending
	if err := json.NewEncoder(&body).Encode([]int{1, 2, 3}); err != nil {
		log.Fatal(err)
	}
	req, err := body.NewRequest(context.Background(), http.MethodPost, echo.URL)
	if err != nil {
		log.Fatal(err)
	}
	resp, err := echo.Client().Do(req)
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	_, _ = iopool.Copy(os.Stdout, resp.Body)
	// Output: [1,2,3]
}

func ExampleNewBufioReader() {
	r := iopool.NewBufioReader(strings.NewReader("GET /menu HTTP/1.0\r\n\r\n"), 4096)
	defer r.Close()
	req, err := http.ReadRequest(r.Reader) // takes a *bufio.Reader
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(req.URL)
	// Output: /menu
}

func ExampleNewBufioWriter() {
	w := iopool.NewBufioWriter(os.Stdout, 4096)
	fmt.Fprintln(w, "Close flushes")
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: Close flushes
}

func ExampleBufioWriter_Abort() {
	w := iopool.NewBufioWriter(os.Stdout, 4096)
	fmt.Fprintln(w, "half an answer")
	w.Abort()
	fmt.Println(w.Close())
	// Output: iopool: use after Close
}

func ExampleGzipWriter_Abort() {
	pack := func(w io.Writer, src io.Reader) error {
		zw, err := iopool.NewGzipWriter(w, gzip.BestSpeed)
		if err != nil {
			return err
		}
		defer zw.Abort() // does nothing after Close
		if _, err := iopool.Copy(zw, src); err != nil {
			return err
		}
		return zw.Close()
	}
	var packed bytes.Buffer
	err := pack(&packed, iotest.ErrReader(errors.New("no data")))
	fmt.Println(err, packed.Len()) // and no valid, empty stream
	// Output: no data 0
}

func ExampleNewGzipWriter() {
	var packed bytes.Buffer
	zw, err := iopool.NewGzipWriter(&packed, gzip.BestSpeed)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprint(zw, "hello")
	fmt.Println(zw.Close()) // reports a failed Write too

	_, err = fmt.Fprint(zw, "too late")
	fmt.Println(err)
	// Output:
	// <nil>
	// iopool: use after Close
}

func ExampleNewGzipReader() {
	var packed bytes.Buffer
	zw := gzip.NewWriter(&packed)
	zw.Name = "greeting.txt"
	fmt.Fprint(zw, "hello")
	zw.Close()

	zr, err := iopool.NewGzipReader(&packed)
	if err != nil {
		log.Fatal(err)
	}
	defer zr.Close()
	text, err := iopool.ReadAll(zr, 1<<20) // the limit stops a compression bomb
	fmt.Println(zr.Name, string(text), err)
	// Output: greeting.txt hello <nil>
}

func ExampleNewZlibWriter() {
	var packed bytes.Buffer
	zw, err := iopool.NewZlibWriter(&packed, zlib.DefaultCompression)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprint(zw, strings.Repeat("hello ", 1000))
	fmt.Println(zw.Close(), packed.Len() < 100)
	// Output: <nil> true
}

func ExampleNewZlibReader() {
	var packed bytes.Buffer
	zw := zlib.NewWriter(&packed)
	fmt.Fprint(zw, "hello")
	zw.Close()

	zr, err := iopool.NewZlibReader(&packed)
	if err != nil {
		log.Fatal(err)
	}
	defer zr.Close()
	text, err := iopool.ReadAll(zr, 1<<20)
	fmt.Println(string(text), err)
	// Output: hello <nil>
}

func ExampleNewFlateWriter() {
	var packed bytes.Buffer
	zw, err := iopool.NewFlateWriter(&packed, flate.BestSpeed)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprint(zw, strings.Repeat("hello ", 1000))
	fmt.Println(zw.Close(), packed.Len() < 100)
	// Output: <nil> true
}

func ExampleNewFlateReader() {
	const packed = "\x01\x05\x00\xfa\xffhello" // one stored block
	zr := iopool.NewFlateReader(strings.NewReader(packed))
	defer zr.Close()
	text, err := iopool.ReadAll(zr, 1<<20)
	fmt.Println(string(text), err)
	// Output: hello <nil>
}

func ExampleProxyBuffers() {
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	defer backend.Close()
	target, err := url.Parse(backend.URL)
	if err != nil {
		log.Fatal(err)
	}

	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.BufferPool = iopool.ProxyBuffers()

	resp := httptest.NewRecorder()
	proxy.ServeHTTP(resp, httptest.NewRequest(http.MethodGet, "/", nil))
	fmt.Println(resp.Body)
	// Output: hello
}

// Hand the pool to gRPC from an init function:
//
//	experimental.SetDefaultBufferPool(iopool.GRPCBuffers())
func ExampleGRPCBuffers() {
	pool := iopool.GRPCBuffers()
	b := pool.Get(33 << 10)
	fmt.Println(len(*b), cap(*b) <= 66<<10)
	pool.Put(b)
	// Output: 33792 true
}

// Hand the pool to gorilla/websocket:
//
//	websocket.Upgrader{WriteBufferSize: 8192, WriteBufferPool: iopool.WebSocketBuffers(8192)}
func ExampleWebSocketBuffers() {
	pool := iopool.WebSocketBuffers(8192)
	fmt.Println(pool == iopool.WebSocketBuffers(8192), pool.Get())
	// Output: true <nil>
}
