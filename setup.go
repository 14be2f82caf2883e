package repool

import (
	"cmp"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/internal/registry"
)

const defaultIdleTimeout = 5 * time.Second

// settings are the fields that the three pools share.
type settings struct {
	poolType    string // such as "Pool[*main.T]"
	valueType   string
	name        string
	maxSize     int
	maxBytes    int64
	idleTimeout time.Duration
}

// refuse panics, naming the pool and what is wrong with it.
func (s settings) refuse(format string, args ...any) {
	pool := s.poolType
	if s.name != "" {
		pool = fmt.Sprintf("%s %q", pool, s.name)
	}
	panic("repool: " + pool + ": " + fmt.Sprintf(format, args...))
}

// A core is the part of a pool's state that the three pools share. Like the
// rest of that state it is written once, before it is published, and read only
// by go:norace functions; see package race.
type core[T any] struct {
	maxSize     int // math.MaxInt if there is none
	idleTimeout time.Duration
	what        string // names a value in checked mode's reports
	store       engine.Store[T]
}

// init checks the settings, adds them to config and prepares the store.
func (c *core[T]) init(s settings, bins []engine.Bin[T], config engine.Config) {
	if s.maxSize < 0 {
		s.refuse("MaxSize is %d; set it to the size of the largest value to keep, or to 0 for no cap", s.maxSize)
	}
	if s.maxBytes < 0 {
		s.refuse("MaxBytes is %d; set it to the most idle bytes to keep, or to 0 for no limit", s.maxBytes)
	}
	c.maxSize = cmp.Or(s.maxSize, math.MaxInt)
	c.idleTimeout = cmp.Or(s.idleTimeout, defaultIdleTimeout)
	c.what = "a " + s.valueType + " of a " + s.poolType
	if s.name != "" {
		c.what = fmt.Sprintf("a %s of pool %q", s.valueType, s.name)
	}
	config.MaxBytes, config.IdleTimeout = s.maxBytes, c.idleTimeout
	c.store.Init(bins, config)
}

// load returns a pool's state, or nil before its first use.
func load[S any](l *atomic.Pointer[S]) *S {
	race.Disable()
	s := l.Load()
	race.Enable()
	return s
}

// publish installs state, which contains c, unless another goroutine was first.
func publish[S, T any](l *atomic.Pointer[S], state *S, c *core[T], name string) (first bool) {
	race.Disable()
	first = l.CompareAndSwap(nil, state)
	race.Enable()
	if first && name != "" {
		race.Apart(func() { registry.Add(&registry.Memory, name, &c.store, (*engine.Store[T]).Stats) })
	}
	return first
}
