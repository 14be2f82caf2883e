package resource

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// ErrClosed is returned once [Pool.Shutdown] or [Pool.Close] has been called.
var ErrClosed = errors.New("resource: pool is closed")

// errGoexit is the result of a callback that ended its goroutine.
var errGoexit = errors.New("the callback called runtime.Goexit")

// label names a pool in messages.
func label[T any](name string) string {
	if name == "" {
		return fmt.Sprintf("the pool of %v", reflect.TypeFor[T]())
	}
	return fmt.Sprintf("pool %q", name)
}

// A waitError is the state of the pool when an Acquire gave up. It is put into
// words only on demand, and so never under the pool's lock.
type waitError struct {
	cause  error
	label  string
	waited time.Duration

	max, inUse, opening, pinging, closing, waiting int

	openErr    error
	openErrAge time.Duration
}

func (e *waitError) Unwrap() error { return e.cause }

func (e *waitError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "resource: %v after %v in line for %s: %d in use, %d opening, ",
		e.cause, e.waited.Round(time.Millisecond), e.label, e.inUse, e.opening)
	if e.pinging > 0 {
		fmt.Fprintf(&b, "%d being pinged, ", e.pinging)
	}
	if e.closing > 0 {
		fmt.Fprintf(&b, "%d closing, ", e.closing)
	}
	fmt.Fprintf(&b, "%d waiting, Max %d", e.waiting, e.max)
	if e.openErr != nil {
		fmt.Fprintf(&b, "; last Open error, %v ago: %v", e.openErrAge.Round(time.Millisecond), e.openErr)
	}
	return b.String()
}
