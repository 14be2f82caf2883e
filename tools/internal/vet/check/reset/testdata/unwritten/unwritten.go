// Package unwritten never empties a buffer, and writes to none that is pooled.
package unwritten

import (
	"bytes"
	"sync"
)

var scratch = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func Room() int {
	b := scratch.Get().(*bytes.Buffer)
	defer scratch.Put(b)
	return b.Cap()
}

func Greeting(name string) string {
	var b bytes.Buffer
	b.WriteString(name)
	return b.String()
}
