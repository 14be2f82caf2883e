package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"runtime"
	"time"

	"github.com/repool/repool/poolstats"
)

// childVariable is set for the servers that the comparison starts.
const childVariable = "REPOOL_DEMO_CHILD"

// serve runs one variant until ctx ends. Its first line of output ends with its URL.
func serve(ctx context.Context, addr string, v variant, stdout io.Writer) error {
	mux := routes(v)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	if os.Getenv(childVariable) != "" {
		server.ReadHeaderTimeout = 0 // the spike's connections are opened long before it
		mux.HandleFunc("GET /debug/usage", serveUsage)
		var cancel func()
		ctx, cancel = context.WithCancel(ctx)
		go func() {
			defer cancel()
			_, _ = io.Copy(io.Discard, os.Stdin) // ends when the parent does, however it dies
		}()
	}

	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, "serving the %s variant at http://%s\n", v.name, listener.Addr())
	fmt.Fprintln(stdout, "POST / quotes an order and GET / a sample one; POST /rules evaluates a rule; see also /debug/pools and /debug/pprof/")

	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func routes(v variant) *http.ServeMux {
	sample := newOrder(rand.New(rand.NewPCG(1, 1)), 40)
	mux := http.NewServeMux()
	mux.Handle("POST /{$}", v.quote)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		r.Body = io.NopCloser(bytes.NewReader(sample))
		v.quote(w, r)
	})
	mux.Handle("POST /rules", v.rule)
	mux.Handle("/debug/pools", poolstats.Handler())
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/cmdline", pprof.Cmdline)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}

// usage is a server's use of memory since it started.
type usage struct {
	Bytes, Allocs uint64
	Collections   uint32
	Pause         time.Duration
	PeakHeap      uint64
	Heap          uint64
}

// serveUsage answers with the usage, after one collection if the query says gc.
func serveUsage(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("gc") {
		runtime.GC()
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	_ = json.NewEncoder(w).Encode(usage{
		Bytes: m.TotalAlloc, Allocs: m.Mallocs, Collections: m.NumGC, Pause: time.Duration(m.PauseTotalNs),
		PeakHeap: m.HeapSys, // the runtime's estimate of the largest that the heap has been
		Heap:     m.HeapAlloc,
	})
}
