// Package names has functions whose names suggest what they do not do.
package names

import (
	"log"
	"sync"
)

var counts = sync.Pool{New: func() any { return new(int) }}

func PanicCount() {}

func stop() { log.Fatal("stopped") }

func GoesOn() int {
	n := counts.Get().(*int)
	*n = 1
	counts.Put(n)
	PanicCount()
	return *n // want use-after-put
}

func Stops(fail bool) {
	n := counts.Get().(*int)
	if fail {
		counts.Put(n)
		stop()
	}
	counts.Put(n)
}

func initials() {
	var pool sync.Pool // want ineffective
	pool.Put(pool.Get())
}

func init() {
	var pool sync.Pool
	pool.Put(pool.Get())
}

type Form interface{ Submit(func()) }

func NoGoroutine(f Form) {
	n := counts.Get().(*int)
	defer counts.Put(n)
	f.Submit(func() { *n = 1 })
}
