package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/valyala/bytebufferpool"

	"github.com/repool/repool"
	"github.com/repool/repool/bench/internal/paired"
)

var retentionScenarios = []workload{
	{"retention/spike", "64 buffers grow to 4 MiB once, then hold 1 KiB each; heap after three idle timeouts", afterSpike},
	{"retention/rare", "100 clients with bodies of 2 KiB, one in 500 of 8 MiB; live heap", rareLarge},
	{"retention/bursts", "bursts of 1,000 values, three collections apart; hit rate", betweenBursts},
	{"retention/large", "every use fills a buffer with 1 MiB and drains it; bytes allocated a use", steadyLarge},
}

// scenarioTimeout is the IdleTimeout of these scenarios, short to save time.
const scenarioTimeout = 300 * time.Millisecond

// A bufferSource is a repool.BufferPool or its textbook counterpart.
type bufferSource interface {
	Get() *bytes.Buffer
	Put(*bytes.Buffer)
}

type textbookBuffers struct{ pool sync.Pool }

func (t *textbookBuffers) Get() *bytes.Buffer {
	if b, ok := t.pool.Get().(*bytes.Buffer); ok {
		return b
	}
	return new(bytes.Buffer)
}

func (t *textbookBuffers) Put(b *bytes.Buffer) {
	b.Reset()
	t.pool.Put(b) //repool:ignore the missing cap is what is measured
}

func readMemStats() (m runtime.MemStats) {
	runtime.ReadMemStats(&m)
	return m
}

func afterSpike(r *report) {
	held := func(pool bufferSource) float64 {
		payload := make([]byte, 4<<20)
		use := func(size int) {
			var buffers [64]*bytes.Buffer
			for i := range buffers {
				buffers[i] = pool.Get()
				buffers[i].Write(payload[:size])
			}
			for _, b := range buffers {
				pool.Put(b)
			}
		}
		before := settledHeap()
		use(4 << 20)
		for start := time.Now(); time.Since(start) < 3*scenarioTimeout; {
			use(1 << 10)
		}
		runtime.GC()
		after := readMemStats().HeapAlloc
		runtime.KeepAlive(pool)
		runtime.KeepAlive(payload)
		return (float64(after) - float64(before)) / (1 << 20)
	}
	ours := held(&repool.BufferPool{IdleTimeout: scenarioTimeout})
	r.check("repool", fmt.Sprintf("%.2f MiB", ours), "under 2 MiB", ours < 2)
	r.note("sync.Pool", fmt.Sprintf("%.2f MiB", held(new(textbookBuffers))))
}

// rareLive returns the median live heap, in MiB, while clients share a pool.
func rareLive[B io.Writer](get func() B, put func(B)) float64 {
	body, rng := bytes.Repeat([]byte("x"), 8<<20), rand.New(rand.NewPCG(3, 3))
	before := settledHeap()
	var samples []float64
	for round := range 400 {
		clients := make([]B, 100)
		for i := range clients {
			clients[i] = get()
			size := 2 << 10
			if rng.IntN(500) == 0 {
				size = len(body)
			}
			_, _ = clients[i].Write(body[:size])
		}
		for _, i := range rng.Perm(len(clients)) {
			put(clients[i])
		}
		if round >= 200 && round%20 == 0 {
			runtime.GC()
			samples = append(samples, (float64(readMemStats().HeapAlloc)-float64(before))/(1<<20))
		}
	}
	runtime.KeepAlive(body)
	return paired.Median(samples)
}

func rareLarge(r *report) {
	pool, std, valyala := new(repool.BufferPool), new(textbookBuffers), new(bytebufferpool.Pool)
	ours := rareLive(pool.Get, pool.Put)
	r.check("repool", fmt.Sprintf("%.1f MiB", ours), "under 64 MiB", ours < 64)
	r.note("sync.Pool", fmt.Sprintf("%.1f MiB", rareLive(std.Get, std.Put)))
	r.note("bytebufferpool", fmt.Sprintf("%.1f MiB", rareLive(valyala.Get, valyala.Put)))
}

// settledHeap collects until what earlier workloads left in their pools is
// gone, so that its going cannot hide what a scenario holds.
func settledHeap() uint64 {
	for last, same := uint64(0), 0; ; {
		runtime.GC()
		now := readMemStats().HeapAlloc
		if same++; now+64<<10 < last {
			same = 0
		}
		if last = now; same > 16 { // syncx gives memory back over eight collections
			return now
		}
	}
}

func betweenBursts(r *report) {
	const bursts, size = 20, 1000
	made := 0
	hitRate := func(get func() *page, put func(*page)) float64 {
		for burst := range bursts + 1 {
			if burst == 1 {
				made = 0 // the first burst fills the pool
			}
			var held [size]*page
			for i := range held {
				held[i] = get()
			}
			for _, p := range held {
				put(p)
			}
			for range 3 {
				runtime.GC()
			}
		}
		return 100 - 100*float64(made)/(bursts*size)
	}
	count := func() *page { made++; return new(page) }

	ours := &repool.Pool[*page]{New: count, Dirty: true}
	rate := hitRate(ours.Get, ours.Put)
	r.check("repool", fmt.Sprintf("%.1f%%", rate), "95%", rate >= 95)

	std := &sync.Pool{New: func() any { return count() }}
	rate = hitRate(func() *page { return std.Get().(*page) }, func(p *page) { std.Put(p) })
	r.note("sync.Pool", fmt.Sprintf("%.1f%%", rate))
}

func steadyLarge(r *report) {
	payload := make([]byte, 1<<20)
	share := func(pool bufferSource) float64 {
		before, uses := readMemStats().TotalAlloc, 0
		for start := time.Now(); time.Since(start) < 3*scenarioTimeout; uses++ {
			b := pool.Get()
			b.Write(payload)
			_, _ = b.WriteTo(io.Discard)
			pool.Put(b)
		}
		return 100 * float64(readMemStats().TotalAlloc-before) / float64(uses) / float64(len(payload))
	}
	ours := share(&repool.BufferPool{IdleTimeout: scenarioTimeout})
	r.check("repool", fmt.Sprintf("%.3f%% of it", ours), "under 5%", ours < 5)
	r.note("sync.Pool", fmt.Sprintf("%.3f%% of it", share(new(textbookBuffers))))
}
