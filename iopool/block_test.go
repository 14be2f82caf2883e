package iopool_test

import (
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/repool/repool/iopool"
)

const mib = 1 << 20

func zeros(size int) io.Reader {
	return io.LimitReader(readFunc(func(p []byte) (int, error) { return len(p), nil }), int64(size))
}

// inputUses are the calls whose storage grows with their input.
var inputUses = map[string]func(text string){
	"ReadAll":    func(text string) { must(iopool.ReadAll(zeros(len(text)), 1<<30)) },
	"too large":  func(text string) { _, _ = iopool.ReadAll(zeros(len(text)), int64(len(text)-1)) },
	"ReadBuffer": func(text string) { must(iopool.ReadBuffer(zeros(len(text)), 1<<30)).Close() },
	"Copy":       func(text string) { must(iopool.Copy(onlyWriter{io.Discard}, strings.NewReader(text))) },
	"Buffer": func(text string) {
		var b iopool.Buffer
		defer b.Close()
		must(iopool.Copy(&b, zeros(len(text))))
	},
}

func liveHeap() int {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestOneLargeInputLeavesLittleBehind(t *testing.T) {
	if !countsAllocs {
		t.Skip("this build is slow with large inputs")
	}
	watch(t)
	text := strings.Repeat("x", 65*mib)
	for name, use := range inputUses {
		iopool.ForgetBlocks()
		before := liveHeap()
		use(text)
		if held := liveHeap() - before; held > 20*mib {
			t.Errorf("%s: %d MiB are held", name, held/mib)
		}
	}
	runtime.KeepAlive(text)
}

func TestSteadyLargeInputsReuseStorage(t *testing.T) {
	if !countsAllocs {
		t.Skip("this build is slow with large inputs")
	}
	watch(t)
	defer iopool.ForgetBlocks()
	text := strings.Repeat("x", 18*mib)
	for name, use := range inputUses {
		want := uint64(mib)
		if name == "ReadAll" {
			want += uint64(len(text))
		}
		if _, size := allocated(func() { use(text) }); size > want {
			t.Errorf("%s allocates %d MiB each time", name, size/mib)
		}
	}
}
