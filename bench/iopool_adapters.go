package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/mem"

	"github.com/repool/repool/bench/internal/paired"
	"github.com/repool/repool/iopool"
	"github.com/repool/repool/poolstats"
)

// roundTrip sends req and reads all of the response.
func roundTrip(client *http.Client, req *http.Request) {
	resp, err := client.Do(req)
	if err != nil {
		panic(err)
	}
	defer resp.Body.Close()
	if orPanic(io.Copy(io.Discard, resp.Body)); resp.StatusCode != http.StatusOK {
		panic(resp.Status)
	}
}

func reverseProxy(r *report) {
	page := make([]byte, 4<<10)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		_, _ = w.Write(page)
	}))
	defer backend.Close()
	var sides []paired.Side
	for i, pool := range []httputil.BufferPool{iopool.ProxyBuffers(), nil} {
		proxy := httputil.NewSingleHostReverseProxy(orPanic(url.Parse(backend.URL)))
		proxy.Transport, proxy.BufferPool = backend.Client().Transport, pool
		front := httptest.NewServer(proxy)
		defer front.Close()
		req := orPanic(http.NewRequest(http.MethodGet, front.URL, nil))
		sides = append(sides, repeat([]string{"iopool", "no pool"}[i], 0, func() { roundTrip(front.Client(), req) }))
	}
	results := r.compare(sides...)
	saved := 100 - 100*results[0].Bytes/results[1].Bytes
	r.check("bytes a request", fmt.Sprintf("%.1f%% fewer", saved), "70%", saved >= 70)
}

func postBody(r *report) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer server.Close()
	piece := make([]byte, 4<<10)
	fill := func(w io.Writer) {
		for range 64 {
			orPanic(w.Write(piece))
		}
	}
	r.compare(
		repeat("iopool", 0, func() {
			var body iopool.Buffer
			defer body.Close()
			fill(&body)
			roundTrip(server.Client(), orPanic(body.NewRequest(context.Background(), http.MethodPost, server.URL)))
		}),
		repeat("bytes.Buffer", 0, func() {
			var body bytes.Buffer
			fill(&body)
			roundTrip(server.Client(), orPanic(http.NewRequest(http.MethodPost, server.URL, &body)))
		}))
}

// spreadSizes returns n sizes from 1<<low to 1<<high, as many in each doubling.
func spreadSizes(n int, low, high float64) []int {
	rng := rand.New(rand.NewPCG(3, 4))
	sizes := make([]int, n)
	for i := range sizes {
		sizes[i] = int(math.Exp2(low + (high-low)*rng.Float64()))
	}
	return sizes
}

// Both pools zero their buffers, and gRPC calls both through its interface.
func grpcMixed(r *report, low, high float64) {
	sizes := spreadSizes(64, low, high)
	side := func(name string, target float64, pool mem.BufferPool) paired.Side {
		return paired.Side{Name: name, Target: target, Run: paired.On(runtime.GOMAXPROCS(0), func(n int) {
			for i := range n {
				pool.Put(pool.Get(sizes[i%len(sizes)]))
			}
		})}
	}
	r.compare(side("iopool", 0, iopool.GRPCBuffers()), side("gRPC's pool", 1, mem.DefaultBufferPool()))
}

// grpcSpike forces one collection, to measure. A second would empty gRPC's pool of
// all that small messages do not use, but pooled traffic rarely causes one.
func grpcSpike(r *report) {
	const later = 3 * time.Second
	use := func(pool mem.BufferPool, sizes []int) {
		var out [64]*[]byte
		for i, size := range sizes {
			out[i] = pool.Get(size)
		}
		for _, b := range out {
			pool.Put(b)
		}
	}
	large, small := spreadSizes(64, 16, 22), spreadSizes(64, 10, 14)
	held := func(pool mem.BufferPool, after time.Duration) float64 {
		before := int64(settledHeap()) - idleBytes("")
		use(pool, large)
		for start := time.Now(); time.Since(start) < after; time.Sleep(time.Millisecond) {
			use(pool, small)
		}
		runtime.GC()
		others := idleBytes("")
		if _, ours := pool.(iopool.GRPCBufferPool); ours {
			others -= idleBytes("iopool.grpc")
		}
		return float64(int64(readMemStats().HeapAlloc)-others-before) / (1 << 20)
	}
	for _, after := range []time.Duration{0, later} {
		ours, theirs := held(iopool.GRPCBuffers(), after), held(mem.DefaultBufferPool(), after)
		r.check(fmt.Sprint("after ", after), fmt.Sprintf("%.1f MiB", ours), fmt.Sprintf("under gRPC's %.1f MiB", theirs), ours < theirs)
	}
}

// idleBytes sums the named pools whose names begin with prefix. What earlier
// workloads left there expires during a scenario, and must not count for it.
func idleBytes(prefix string) (sum int64) {
	for _, p := range poolstats.Read().Memory {
		if strings.HasPrefix(p.Name, prefix) {
			sum += p.Stats.IdleBytes
		}
	}
	return sum
}
