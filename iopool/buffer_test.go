package iopool_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/repool/repool/iopool"
)

func bufferOf(data []byte) *iopool.Buffer {
	b := new(iopool.Buffer)
	must(b.Write(data))
	return b
}

// scribble overwrites whatever storage for n bytes is idle.
func scribble(n int) {
	for range 3 {
		defer bufferOf(bytes.Repeat([]byte{'#'}, n)).Close()
	}
}

// The model of a Buffer is a slice, and that of a body is a bytes.Reader.
func TestBufferAgainstAModel(t *testing.T) {
	wantLent := watch(t)
	type body struct {
		io.ReadCloser
		model *bytes.Reader // nil once closed
	}
	type request struct {
		*http.Request
		model []byte
	}
	for seed := range uint64(60) {
		rng := seeded(seed)
		var (
			b        iopool.Buffer
			model    []byte
			closed   bool
			open     int
			bodies   []*body
			requests []request
		)
		opened := func(r io.ReadCloser, data []byte) {
			if len(data) > 0 {
				bodies, open = append(bodies, &body{r, bytes.NewReader(data)}), open+1
			} else if r != http.NoBody {
				t.Errorf("an empty body is a %T", r)
			}
		}
		errIf := func(failing bool) error { return map[bool]error{true: iopool.ErrClosed}[failing] }
		for step := range 40 {
			what := fmt.Sprintf("seed %d, step %d", seed, step)
			switch op := rng.IntN(16); {
			case op < 4:
				p := sample(rng, anySize(rng, 12))
				if op == 0 && !closed {
					p = b.Bytes()
				}
				if !closed {
					model = append(model, p...)
				}
				wantErr(t, what, second(b.Write(p)), errIf(closed))
			case op < 6:
				req, err := b.NewRequest(t.Context(), http.MethodPost, "http://localhost/")
				if wantErr(t, what, err, errIf(closed)); err == nil {
					requests = append(requests, request{req, model})
					if opened(req.Body, model); req.ContentLength != int64(len(model)) {
						t.Errorf("%s: ContentLength is %d, want %d", what, req.ContentLength, len(model))
					}
				}
			case op < 7 && len(requests) > 0:
				req := requests[rng.IntN(len(requests))]
				r, err := req.GetBody()
				if wantErr(t, what, err, errIf(closed && open == 0)); err == nil {
					opened(r, req.model)
				}
			case op < 11 && len(bodies) > 0:
				r, n := bodies[rng.IntN(len(bodies))], int64(1+anySize(rng, 13))
				got, err := io.ReadAll(io.LimitReader(r, n))
				if wantErr(t, what, err, errIf(r.model == nil)); err == nil {
					wantBytes(t, what, got, must(io.ReadAll(io.LimitReader(r.model, n))))
				}
			case op < 15 && len(bodies) > 0:
				r := bodies[rng.IntN(len(bodies))]
				if r.Close(); r.model != nil {
					r.model, open = nil, open-1
				}
			case op == 15:
				b.Close()
				closed = true
			}
			scribble(len(model))
			if len(model) > 0 && (!closed || open > 0) {
				wantLent(1)
			} else {
				wantLent(0)
			}
			if !closed {
				wantBytes(t, what, b.Bytes(), model)
			} else if b.Bytes() != nil || b.Len() != 0 {
				t.Errorf("%s: a closed Buffer shows %d bytes", what, b.Len())
			}
		}
		b.Close()
		for _, r := range bodies {
			r.Close()
		}
	}
}

func TestBadRequestHoldsNothing(t *testing.T) {
	watch(t)
	b := bufferOf([]byte("data"))
	defer b.Close()
	if _, err := b.NewRequest(t.Context(), "BAD METHOD", "http://localhost/"); err == nil {
		t.Error("no error")
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// post sends data from a Buffer, which it closes when Do has returned.
func post(t *testing.T, client *http.Client, url string, data []byte) (answer string) {
	b := bufferOf(data)
	req := must(b.NewRequest(t.Context(), http.MethodPost, url))
	req.Header.Set("Idempotency-Key", "1") // allows retries
	resp, err := client.Do(req)
	b.Close()
	scribble(len(data))
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	return string(must(io.ReadAll(resp.Body)))
}

func TestBodyIsReadAfterDoReturns(t *testing.T) {
	wantLent := watch(t)
	var late []io.ReadCloser
	client := &http.Client{Transport: transportFunc(func(req *http.Request) (*http.Response, error) {
		if req.URL.Path == "/moved" {
			return &http.Response{StatusCode: http.StatusTemporaryRedirect, Header: http.Header{"Location": {"/"}}, Body: http.NoBody}, req.Body.Close()
		}
		late = append(late, req.Body)
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
	})}
	data := sample(seeded(1), 10_000)
	post(t, client, "http://localhost/", data)
	post(t, client, "http://localhost/moved", data)
	wantLent(2)
	for _, body := range late {
		wantBytes(t, "body", must(io.ReadAll(body)), data)
		body.Close()
	}
}

func TestBodyIsClosedDuringARead(t *testing.T) {
	watch(t)
	data := sample(seeded(1), 50_000)
	for range 100 {
		b := bufferOf(data)
		body := must(b.NewRequest(t.Context(), http.MethodPost, "http://localhost/")).Body
		var wg sync.WaitGroup
		for range 2 {
			wg.Go(func() { b.Close(); body.Close(); scribble(len(data)) })
		}
		got, _ := io.ReadAll(body)
		wg.Wait()
		wantBytes(t, "body", got, data[:len(got)])
	}
}

// closings wraps a transport, to wait until it has closed every request body.
type closings struct {
	http.RoundTripper
	open sync.WaitGroup
}

func (c *closings) RoundTrip(req *http.Request) (*http.Response, error) {
	wrapped := *req
	wrapped.Body = c.track(req.Body)
	wrapped.GetBody = func() (io.ReadCloser, error) { return c.track(must(req.GetBody())), nil }
	return c.RoundTripper.RoundTrip(&wrapped)
}

func (c *closings) track(body io.ReadCloser) io.ReadCloser {
	c.open.Add(1)
	done := sync.OnceFunc(c.open.Done)
	return struct {
		io.Reader
		io.Closer
	}{body, closeFunc(func() error { defer done(); return body.Close() })}
}

type closeFunc func() error

func (f closeFunc) Close() error { return f() }

func TestBodyOverRealTransports(t *testing.T) {
	for _, major := range []int{1, 2} {
		t.Run(fmt.Sprint("HTTP/", major), func(t *testing.T) {
			watch(t)
			var hangUp atomic.Bool
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/early" { // answer first, and read afterwards
					rc := http.NewResponseController(w)
					wantErr(t, "answering early", errors.Join(rc.EnableFullDuplex(), rc.Flush()), nil)
				}
				sum := sha256.Sum256(must(io.ReadAll(r.Body)))
				switch {
				case hangUp.Swap(false):
					panic(http.ErrAbortHandler)
				case r.URL.Path == "/307":
					http.Redirect(w, r, "/308", http.StatusTemporaryRedirect)
				case r.URL.Path == "/308":
					http.Redirect(w, r, "/early", http.StatusPermanentRedirect)
				default:
					fmt.Fprintf(w, "%d %x", r.ProtoMajor, sum)
				}
			}))
			server.EnableHTTP2 = major == 2
			server.StartTLS()
			defer server.Close()
			transport := &closings{RoundTripper: server.Client().Transport}
			defer transport.open.Wait()
			send := func(path string, data []byte) {
				want := fmt.Sprintf("%d %x", major, sha256.Sum256(data))
				if got := post(t, &http.Client{Transport: transport}, server.URL+path, data); got != want {
					t.Errorf("%s with %d bytes: the answer is %q, want %q", path, len(data), got, want)
				}
			}

			send("/", []byte("leaves a connection idle"))
			if major == 1 { // which retries when a reused connection is dropped
				hangUp.Store(true)
				send("/", []byte("sent twice"))
			}
			var wg sync.WaitGroup
			for seed := range uint64(2) {
				wg.Go(func() {
					data := bytes.Repeat(sample(seeded(seed), 1<<10), 2<<10) // more than the transport can buffer
					for _, path := range []string{"/", "/early", "/307"} {
						send(path, data[:1+seed])
						send(path, data)
					}
				})
			}
			wg.Wait()
		})
	}
}

func TestBufferAllocatesOnlyItself(t *testing.T) {
	data := sample(seeded(1), 3000)
	wantAllocs(t, 1, 64, func() {
		var b iopool.Buffer
		defer b.Close()
		for range 10 {
			must(b.Write(data))
			must(b.WriteString("text"))
		}
	})
}
