// Package dep is a dependency with a fault of its own.
package dep

import "sync"

var counters = sync.Pool{New: func() any { return new(int) }}

// Count returns n.
func Count(n int) int {
	c := counters.Get().(*int)
	*c = n
	counters.Put(c)
	return *c // want use-after-put
}
