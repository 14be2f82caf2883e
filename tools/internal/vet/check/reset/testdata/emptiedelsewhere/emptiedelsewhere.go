// Package emptiedelsewhere leaves it to a function value to empty a buffer.
package emptiedelsewhere

import (
	"bytes"
	"sync"
)

type keeper[T any] struct {
	pool  sync.Pool
	clean func(T)
}

func (k *keeper[T]) get() T {
	v := k.pool.Get().(T)
	k.clean(v)
	return v
}

var bodies = keeper[*bytes.Buffer]{sync.Pool{New: func() any { return new(bytes.Buffer) }}, (*bytes.Buffer).Reset}

func Length(text string) int {
	b := bodies.get()
	defer bodies.pool.Put(b)
	b.WriteString(text)
	return b.Len()
}
