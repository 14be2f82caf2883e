package classes

import (
	"hash"
	"sync"
)

var small = sync.Pool{New: func() any { return new(make([]byte, 512)) }}

func Get(n int) *[]byte {
	if n > 512 {
		return new(make([]byte, n))
	}
	p := small.Get().(*[]byte)
	*p = (*p)[:n]
	return p
}

func Put(p *[]byte) {
	if len(*p) == 512 {
		small.Put(p) // want ineffective
	}
}

var sums = sync.Pool{New: func() any { return new([32]byte) }}

func AnArrayHasRoom(h hash.Hash) string {
	sum := sums.Get().(*[32]byte)
	defer sums.Put(sum)
	return string(h.Sum(sum[:0]))
}
