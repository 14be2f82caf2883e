package repool_test

import (
	"testing"

	"github.com/repool/repool"
)

// These are for profiling. The bench module compares the pools with their peers.

func BenchmarkPool(b *testing.B) {
	reset := func(o *object) { o.id = 0 }
	for _, tc := range []struct {
		name string
		pool *repool.Pool[*object]
	}{
		{"Dirty", &repool.Pool[*object]{Dirty: true}},
		{"Reset", &repool.Pool[*object]{Reset: reset}},
		{"Zeroed", &repool.Pool[*object]{}},
		{"MaxBytes", &repool.Pool[*object]{Reset: reset, Size: (*object).size, MaxBytes: 1 << 20}},
	} {
		b.Run(tc.name, func(b *testing.B) {
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					tc.pool.Put(tc.pool.Get())
				}
			})
		})
	}
}

func BenchmarkPoolBatch(b *testing.B) {
	pool := repool.Pool[*[8 << 10]byte]{Dirty: true}
	b.RunParallel(func(pb *testing.PB) {
		var held [256]*[8 << 10]byte
		for pb.Next() {
			for i := range held {
				held[i] = pool.Get()
			}
			for _, v := range &held {
				pool.Put(v)
			}
		}
	})
}

func BenchmarkSlicePool(b *testing.B) {
	pool := repool.SlicePool[byte]{Dirty: true}
	b.RunParallel(func(pb *testing.PB) {
		for i := 0; pb.Next(); i++ {
			pool.Put(pool.Get(64 << (i % 10)))
		}
	})
}

func BenchmarkBufferPool(b *testing.B) {
	var pool repool.BufferPool
	payload := make([]byte, 1000)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			buf := pool.Get()
			buf.Write(payload)
			pool.Put(buf)
		}
	})
}
