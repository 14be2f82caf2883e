package shop

import (
	"fmt"
	"os"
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

func BenchmarkChatters(b *testing.B) {
	b.Run("Within", func(b *testing.B) {
		fmt.Print("a word")
		for range b.N * 100 {
			streams()
		}
	})
}

func BenchmarkHangs(b *testing.B) {
	os.MkdirTemp("", "left")
	for {
		runtime.Gosched()
	}
}

func TestMustNotRun(t *testing.T) { t.Fatal("a test ran") }
