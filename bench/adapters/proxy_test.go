package adapters

import (
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/repool/repool/iopool"
	"github.com/repool/repool/pooltest"
)

// echo answers with the request's body, compressed.
func echo(w http.ResponseWriter, r *http.Request) error {
	in, err := iopool.ReadBuffer(r.Body, 2<<20)
	if err != nil {
		return err
	}
	defer in.Close()
	w.Header().Set("Content-Encoding", "gzip")
	zw, err := iopool.NewGzipWriter(w, gzip.NoCompression)
	if err != nil {
		return err
	}
	_, err = zw.Write(in.Bytes())
	return errors.Join(err, zw.Close())
}

func TestReverseProxy(t *testing.T) {
	wantReuse(t, "iopool.proxy")
	pooltest.Verify(t)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := echo(w, r); err != nil {
			t.Error(err)
		}
	}))
	defer backend.Close()
	target, err := url.Parse(backend.URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, proxy.BufferPool = backend.Client().Transport, iopool.ProxyBuffers()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Or the answer closes the request's body before the proxy has seen its end.
		if err := http.NewResponseController(w).EnableFullDuplex(); err != nil {
			t.Error(err)
		}
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()

	users(t, func() func([]byte) ([]byte, error) {
		return func(data []byte) ([]byte, error) {
			var body iopool.Buffer
			defer body.Close()
			_, _ = body.Write(data)
			req, err := body.NewRequest(t.Context(), http.MethodPost, front.URL)
			if err != nil {
				return nil, err
			}
			resp, err := front.Client().Do(req)
			if err != nil {
				return nil, err
			}
			defer resp.Body.Close()
			return iopool.ReadAll(resp.Body, 2<<20)
		}
	})
}
