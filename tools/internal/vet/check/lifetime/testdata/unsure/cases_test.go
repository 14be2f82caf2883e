package unsure

import (
	"sync"
	"testing"
)

var sink *Item

func BenchmarkSink(b *testing.B) {
	it := Take()
	sink = it
	Give(it)
}

func TestLooksAtTheReuse(t *testing.T) {
	it := Take()
	items.Put(it)
	if items.Get() == any(it) {
		it.N = 1
	}
}

func TestHasAPoolOfItsOwn(t *testing.T) {
	it := Take()
	GiveTo(new(sync.Pool), it)
	it.N = 1
}

func TestLooksAtWhatWasPut(t *testing.T) {
	a, b := Take(), Take()
	Give(a)
	t.Log(a)
	Give(b)
	look2(b)
}

func TestHasAFaultOfItsOwn(t *testing.T) {
	it := Take()
	items.Put(it)
	it.N = 1 // want use-after-put
}
