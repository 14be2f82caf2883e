package workers

import (
	"math"
	"sync"
	"time"
)

var shared = sync.OnceValue(func() *Pool {
	return newPool(Config{Max: math.MaxInt, Queue: Unlimited})
})

// Go runs task as a go statement would, but on a goroutine of a shared pool with
// no limit, whose stack may already have grown. The task has no profiler labels.
// A panic in it crashes the program, and Go itself panics if task is nil.
//
// The pool's goroutines exit after 10 idle seconds, and a task must not leave
// one locked to its thread. In a [testing/synctest] bubble, Go is a plain go
// statement.
func Go(task func()) {
	if task == nil {
		panic(errNilTask)
	}
	if inBubble() {
		go task()
		return
	}
	_ = shared().Go(task) // never full and never closed
}

// inBubble relies on time.Now having no monotonic reading in a synctest bubble.
// Round(0) strips that reading, and == sees the difference.
func inBubble() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal would not see it
}
