package workers

import (
	"fmt"
	"math"
	"time"
)

// Special values of [Config.Queue].
const (
	// NoQueue accepts a task only when it can start at once.
	NoQueue = -1
	// Unlimited lets any number of tasks wait.
	Unlimited = math.MaxInt
)

const (
	defaultQueue       = 16384
	defaultIdleTimeout = 10 * time.Second
)

// Config describes a [Pool]. Only Max is required.
type Config struct {
	// Name lists the pool in poolstats until it has shut down.
	Name string

	// Max is the most tasks that run at once. A lasting backlog grows the pool
	// to Max, so for CPU-bound work set it to runtime.GOMAXPROCS(0).
	Max int

	// Queue is the most tasks that wait for a place: a positive number,
	// [NoQueue] or [Unlimited]. Zero means 16,384. It reserves no memory. Tasks
	// of groups, futures and Map wait outside this limit, and Go and Submit
	// let the pool's own tasks go past it.
	Queue int

	// IdleTimeout is how long a worker waits for a task before it exits. Zero
	// means 10 seconds; a negative value, until the pool shuts down.
	IdleTimeout time.Duration

	// OnPanic is called when a task panics, on the task's goroutine and before
	// the task counts as finished. Calls may overlap. If it is nil, a panic
	// crashes the program at once, as it does under a go statement.
	OnPanic func(*PanicError)
}

func (c Config) check() error {
	if err := checkMax(c.Max); err != nil {
		return err
	}
	if c.Queue < NoQueue {
		return fmt.Errorf("workers: Queue is %d; set it to the most tasks that may wait, "+
			"to NoQueue or Unlimited, or to 0 for %d", c.Queue, defaultQueue)
	}
	return nil
}

func checkMax(n int) error {
	if n < 1 {
		return fmt.Errorf("workers: Max is %d; set it to the most tasks that may run at once", n)
	}
	return nil
}

// queueLimit returns how many tasks may wait.
func (c Config) queueLimit() int {
	switch c.Queue {
	case 0:
		return defaultQueue
	case NoQueue:
		return 0
	}
	return c.Queue
}
