package workers

import (
	"errors"
	"fmt"
)

var (
	// ErrFull is what [Pool.TryGo] returns when the queue has no room.
	ErrFull = errors.New("workers: the queue is full")

	// ErrClosed refuses a task because the pool is shutting down, or has.
	ErrClosed = errors.New("workers: the pool is closed")

	// ErrGoexit is the error of a task in a group, future or Map that called
	// runtime.Goexit, as testing's Fatal and Skip do. A group from [WithContext]
	// takes that for success, as errgroup does.
	ErrGoexit = errors.New("workers: the task called runtime.Goexit")

	errNilTask    = errors.New("workers: the task is nil; pass the function to run")
	errNilContext = errors.New("workers: the context is nil; pass context.Background() if there is none")
	errNilInput   = errors.New("workers: the input is nil; pass the sequence or channel to read")
	errNoPool     = errors.New("workers: the pool is nil or was not made by New")
	errOwnTask    = errors.New("workers: the shutdown has begun, but one of the pool's own tasks cannot wait for it to end; " +
		"to wait, call Close from outside the pool")
)

// A PanicError is a task's panic. It goes to [Config.OnPanic], and is also the
// error of a task in a group, future or Map.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // the task's stack at the panic, as debug.Stack formats it
}

// Error describes the panic in one line, without the stack.
func (e *PanicError) Error() string { return fmt.Sprintf("workers: task panicked: %v", e.Value) }

// Unwrap returns Value if it is an error, and otherwise nil.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}
