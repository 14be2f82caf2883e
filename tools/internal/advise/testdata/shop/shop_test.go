package shop

import (
	"runtime"
	"testing"
)

func init() { runtime.MemProfileRate = 32 << 10 } // so that a few rounds show every line

func BenchmarkAll(b *testing.B) {
	for b.Loop() {
		for range 100 {
			objects()
			slicesAndMaps(100_000)
			buffers()
			streams()
		}
	}
}

func BenchmarkFails(b *testing.B) { b.Fatal("out of stock") }

func BenchmarkHangs(*testing.B) {
	for {
		runtime.Gosched()
	}
}

func TestMustNotRun(t *testing.T) { t.Fatal("a test ran") }
