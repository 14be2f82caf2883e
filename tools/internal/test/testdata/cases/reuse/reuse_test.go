// These tests need pools to reuse values.
package reuse

import (
	"sync"
	"testing"
)

var pool = sync.Pool{New: func() any { return new([64]int) }}

func TestAllocations(t *testing.T) {
	if n := testing.AllocsPerRun(100, func() { pool.Put(pool.Get()) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestSameValue(t *testing.T) {
	p := pool.Get().(*[64]int)
	for range 100 {
		if pool.Put(p); pool.Get() == p {
			return
		}
	}
	t.Errorf("%v never came back", p)
}

// Without reuse, this one ends the process.
func TestValueComesBack(t *testing.T) {
	var pool sync.Pool
	for range 100 { // some are certain to be within reach of Get
		pool.Put(new(int))
	}
	*pool.Get().(*int)++
}

func TestAfterTheCrash(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	p := pool.Get().(*[64]int)
	pool.Put(p)
	p[3]++ // want use-after-put
}
