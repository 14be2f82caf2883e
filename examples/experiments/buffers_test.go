package experiments

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/repool/repool"
)

// Write 1,000 or 10,000 bytes to a bytes.Buffer.
func BenchmarkBuffer(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		data := make([]byte, size)
		b.Run(fmt.Sprintf("size=%d/NoPool", size), func(b *testing.B) {
			for b.Loop() {
				var buf bytes.Buffer
				buf.Write(data)
			}
		})
		textbook := sync.Pool{New: func() any { return new(bytes.Buffer) }}
		b.Run(fmt.Sprintf("size=%d/SyncPool", size), func(b *testing.B) {
			for b.Loop() {
				buf := textbook.Get().(*bytes.Buffer)
				buf.Write(data)
				buf.Reset()
				clear(buf.AvailableBuffer()[:buf.Cap()])
				textbook.Put(buf) //repool:ignore the textbook form has no cap
			}
		})
		var pool repool.BufferPool
		b.Run(fmt.Sprintf("size=%d/Repool", size), func(b *testing.B) {
			for b.Loop() {
				buf := pool.Get()
				buf.Write(data)
				pool.Put(buf)
			}
		})
	}
}

// Build a string of 1,000 bytes, one byte at a time.
func BenchmarkString(b *testing.B) {
	const length = 1000
	b.Run("NoPool", func(b *testing.B) {
		for b.Loop() {
			s := ""
			for range length {
				s += "x"
			}
			escape(s)
		}
	})
	b.Run("Builder", func(b *testing.B) {
		for b.Loop() {
			var s strings.Builder
			for range length {
				s.WriteString("x")
			}
			escape(s.String())
		}
	})
	var pool repool.BufferPool
	b.Run("Repool", func(b *testing.B) {
		for b.Loop() {
			buf := pool.Get()
			for range length {
				buf.WriteString("x")
			}
			escape(buf.String())
			pool.Put(buf)
		}
	})
}
