// Package apart sets pools up, and fills them, away from where it gets from them.
package apart

import "sync"

type classes struct{ pools []sync.Pool }

func New(sizes []int) *classes {
	pools := make([]sync.Pool, len(sizes))
	for i, size := range sizes {
		pools[i].New = func() any { return make([]byte, size) }
	}
	return &classes{pools: pools}
}

func (c *classes) SetUpInALocalVariable(class int) *[]byte {
	return c.pools[class].Get().(*[]byte) // want wrong-shape
}

type (
	chunk struct{ n int }
	file  struct{ name string }
)

var chunks sync.Pool

func Chunk() *chunk {
	if v := chunks.Get(); v != nil {
		return v.(*chunk)
	}
	return new(chunk)
}

func FromTheWrongPool() *file {
	if v := chunks.Get(); v != nil {
		return v.(*file)
	}
	return new(file)
}

func (c *chunk) Free() { chunks.Put(c) } // want wrong-shape

type window struct{ cells []int }

var windows = sync.Pool{New: func() any { return new(window) }}

func AsEmptyAsANewOne(i int, loaded bool) int {
	w := windows.Get().(*window)
	if !loaded {
		w.cells = make([]int, 8)
	}
	n := w.cells[i]
	w.cells = w.cells[:i]
	windows.Put(w)
	return n
}
