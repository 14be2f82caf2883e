//go:build repoolcheck

package resource

import (
	"sync/atomic"

	"github.com/repool/repool/internal/stack"
)

// history records where a lease was taken and where it ended. The copies of one
// lease share it, so it stays true however often the resource is lent again.
type history struct{ *record }

type record struct {
	taken stack.Trace
	ended atomic.Pointer[ending] // set once, before the lease ends
}

type ending struct {
	method string
	at     stack.Trace
}

func newHistory() history { return history{&record{taken: stack.Capture()}} }

// end records the first call that ends the lease.
func (h history) end(method string) {
	if h.ended.Load() == nil {
		h.ended.CompareAndSwap(nil, &ending{method, stack.Capture()})
	}
}

func (h history) String() string {
	end := h.ended.Load()
	return "\n\ntaken at:\n" + h.taken.String() + "\nended by " + end.method + " at:\n" + end.at.String()
}
