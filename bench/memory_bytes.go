package main

import (
	"bytes"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/bytedance/gopkg/lang/mcache"
	"github.com/valyala/bytebufferpool"

	"github.com/repool/repool"
	"github.com/repool/repool/bench/internal/paired"
)

// sliceSizes are spread evenly over the doublings from 64 B to 32 KiB.
var sliceSizes = func() (sizes [1024]int) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range sizes {
		sizes[i] = int(64 * math.Exp2(9*rng.Float64()))
	}
	return sizes
}()

func sliceLoop(ours *repool.SlicePool[byte]) paired.Side {
	return parallel("repool", 0, func(n int) {
		for i := range uint(n) {
			s := ours.Get(sliceSizes[i%1024])
			s[0] = 1
			ours.Put(s)
		}
	})
}

func dirtySlices() []paired.Side {
	return []paired.Side{
		sliceLoop(&repool.SlicePool[byte]{Dirty: true}),
		parallel("mcache", 1.2, func(n int) {
			for i := range uint(n) {
				s := mcache.Malloc(sliceSizes[i%1024])
				s[0] = 1
				mcache.Free(s)
			}
		}),
	}
}

func zeroedSlices() []paired.Side {
	return []paired.Side{
		sliceLoop(new(repool.SlicePool[byte])),
		makingGarbage(parallel("make", 5, func(n int) {
			for i := range uint(n) {
				s := make([]byte, sliceSizes[i%1024]) // on the heap, since its size varies
				s[0] = 1
			}
		})),
	}
}

// bufferPayload is of another size than the buffers, or the first side's would lie
// next to it, where one core's prefetches would disturb the other's writes.
func bufferPayload() []byte { return bytes.Repeat([]byte("0123456789"), 400)[:1200] }

// newStdBuffers gives each buffer a cache line, as repool does.
func newStdBuffers() *sync.Pool {
	return &sync.Pool{New: func() any {
		return &new(struct {
			bytes.Buffer
			_ [24]byte
		}).Buffer
	}}
}

func bufferLoop(ours *repool.BufferPool, payload []byte) paired.Side {
	return parallel("repool", 0, func(n int) {
		for range n {
			b := ours.Get()
			b.Write(payload)
			ours.Put(b)
		}
	})
}

func dirtyBuffer() []paired.Side {
	std, valyala, payload := newStdBuffers(), new(bytebufferpool.Pool), bufferPayload()
	return []paired.Side{
		bufferLoop(&repool.BufferPool{Dirty: true}, payload),
		parallel("sync.Pool", 1.05, func(n int) {
			for range n {
				b := std.Get().(*bytes.Buffer)
				b.Write(payload)
				b.Reset()
				std.Put(b) //repool:ignore the peer is timed without a cap
			}
		}),
		parallel("bytebufferpool", 1.15, func(n int) {
			for range n {
				b := valyala.Get()
				_, _ = b.Write(payload)
				valyala.Put(b)
			}
		}),
	}
}

func cleanBuffer() []paired.Side {
	std, valyala, payload := newStdBuffers(), new(bytebufferpool.Pool), bufferPayload()
	return []paired.Side{
		bufferLoop(new(repool.BufferPool), payload),
		parallel("sync.Pool", 1, func(n int) {
			for range n {
				b := std.Get().(*bytes.Buffer)
				b.Write(payload)
				b.Reset()
				clear(b.AvailableBuffer()[:b.Cap()])
				std.Put(b) //repool:ignore the peer is timed without a cap
			}
		}),
		parallel("bytebufferpool", 1, func(n int) { // as it comes, zeroing nothing
			for range n {
				b := valyala.Get()
				_, _ = b.Write(payload)
				valyala.Put(b)
			}
		}),
	}
}
