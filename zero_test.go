package repool_test

import (
	"bytes"
	"runtime"
	"slices"
	"testing"
	"unsafe"
	"weak"

	"github.com/repool/repool"
	"github.com/repool/repool/internal/engine"
)

// zeroesExactly checks that Put zeroes all of an S, and nothing beside it.
func zeroesExactly[S any](t *testing.T) {
	t.Helper()
	pool := repool.Pool[*S]{Unchecked: true} // it reads values after their Put
	for range 40 {                           // the first Puts take other paths
		pool.Get()
		between := new(struct {
			before [64]byte
			value  S
			after  [64]byte
		})
		size := int(unsafe.Sizeof(between.value))
		all := unsafe.Slice(&between.before[0], 128+size)
		for i := range all {
			all[i] = 1
		}
		pool.Put(&between.value)
		if ones := bytes.Repeat([]byte{1}, 64); !bytes.Equal(all, slices.Concat(ones, make([]byte, size), ones)) {
			t.Fatalf("zeroing %d bytes left %v", size, all)
		}
	}
}

func TestZeroingOfEverySize(t *testing.T) {
	for _, test := range []func(*testing.T){
		zeroesExactly[[1]byte], zeroesExactly[[7]byte], zeroesExactly[[8]byte], zeroesExactly[[9]byte],
		zeroesExactly[[16]byte], zeroesExactly[[17]byte], zeroesExactly[[32]byte], zeroesExactly[[33]byte],
		zeroesExactly[[64]byte], zeroesExactly[[65]byte], zeroesExactly[[128]byte], zeroesExactly[[129]byte],
		zeroesExactly[[256]byte], zeroesExactly[[257]byte],
	} {
		test(t)
	}
}

// Zeroing must tell the collector about the pointers that it overwrites, and
// must not show it the other words.
func TestZeroingWhileCollecting(t *testing.T) {
	type mixed struct {
		junk uintptr
		p    *[32]int
	}
	var pool repool.Pool[*mixed]
	done := make(chan struct{})
	go func() {
		defer close(done)
		for range 20 {
			runtime.GC()
		}
	}()
	var kept [64]*[32]int
	for i := 0; ; i++ {
		m := pool.Get()
		m.junk, m.p = 0xdeaddead, &[32]int{31: i}
		if old := kept[i%64]; old != nil && old[31] != i-64 {
			t.Fatalf("a live object was overwritten: %d, want %d", old[31], i-64)
		}
		kept[i%64] = m.p
		pool.Put(m)
		select {
		case <-done:
			return
		default:
		}
	}
}

// A pointer moves from a value to a stack that the collector has already scanned. If Put
// then zeroes it unseen, what it points to is freed.
func TestZeroingHidesNoPointer(t *testing.T) {
	if !engine.Inline {
		t.Skip("this build zeroes with reflect")
	}
	type holder struct{ p *[4]int }
	var pool repool.Pool[*holder]
	const moved, stride = 2000, 50
	for range 5 {
		holders := make([]*holder, moved*stride) // so many that marking them takes a while
		refs := make([]weak.Pointer[[4]int], moved)
		for i := range holders {
			if holders[i] = (&holder{new([4]int)}); i%stride == 0 {
				refs[i/stride] = weak.Make(holders[i].p)
			}
		}
		runtime.GC()
		collected := make(chan struct{})
		go func() { runtime.GC(); close(collected) }()
		var onStack [moved]*[4]int
		for i := moved - 1; i >= 0; i-- {
			onStack[i] = holders[i*stride].p
			pool.Put(holders[i*stride])
			pool.Get()
			runtime.Gosched()
		}
		<-collected
		for i := range onStack {
			if refs[i].Value() != onStack[i] {
				t.Fatal("a value was freed while a stack pointed to it")
			}
		}
	}
}
