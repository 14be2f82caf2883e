// Package poolcore is what every memory pool does at its first use: it checks the
// fields that all of them have, prepares a store, and publishes the pool's state.
package poolcore

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/internal/registry"
)

const defaultIdleTimeout = 5 * time.Second

// Settings are the fields that the pools share.
type Settings struct {
	Kind        string // such as "Pool"
	TypeArg     string // such as "*main.T"; empty if the pool is not generic
	ValueType   string // of what Get returns
	Name        string
	MaxSize     int
	MaxBytes    int64
	IdleTimeout time.Duration
}

func (s *Settings) poolType() string {
	if s.TypeArg == "" {
		return s.Kind
	}
	return s.Kind + "[" + s.TypeArg + "]"
}

// Refuse panics, naming the pool and what is wrong with it.
func (s *Settings) Refuse(format string, args ...any) {
	pool := s.poolType()
	if s.Name != "" {
		pool = fmt.Sprintf("%s %q", pool, s.Name)
	}
	panic("repool: " + pool + ": " + fmt.Sprintf(format, args...))
}

// A Core is the part of a pool's state that the pools share. Like the rest of that
// state it is written once, before it is published, and read only by go:norace
// functions; see package race.
type Core[T any] struct {
	Watch   check.Watch // empty unless "repool test" made the build
	MaxSize int         // math.MaxInt if there is none
	What    string      // names a value in checked mode's reports
	Store   engine.Store[T]
}

// Init checks the settings, adds them to config and prepares the store.
func (c *Core[T]) Init(s *Settings, config engine.Config) {
	if s.MaxSize < 0 {
		s.Refuse("MaxSize is %d; set it to the size of the largest value to keep, or to 0 for no cap", s.MaxSize)
	}
	if s.MaxBytes < 0 {
		s.Refuse("MaxBytes is %d; set it to the most idle bytes to keep, or to 0 for no limit", s.MaxBytes)
	}
	c.MaxSize = cmp.Or(s.MaxSize, math.MaxInt)
	if check.Enabled {
		c.What = "a " + s.ValueType + " of a " + s.poolType()
		if s.Name != "" {
			c.What = fmt.Sprintf("a %s of pool %q", s.ValueType, s.Name)
		}
	}
	if check.Watched {
		c.Watch.Init(strings.TrimSuffix(fmt.Sprintf("%s %q", s.poolType(), s.Name), ` ""`))
	}
	config.MaxBytes, config.IdleTimeout = s.MaxBytes, cmp.Or(s.IdleTimeout, defaultIdleTimeout)
	c.Store.Init(config)
}

// Load returns a pool's state, or nil before its first use.
func Load[S any](l *atomic.Pointer[S]) *S {
	race.Disable()
	s := l.Load()
	race.Enable()
	return s
}

// Publish installs state, which contains c, unless another goroutine was first.
func Publish[S, T any](l *atomic.Pointer[S], state *S, c *Core[T], name string) (first bool) {
	race.Disable()
	first = l.CompareAndSwap(nil, state)
	race.Enable()
	if first && name != "" {
		race.Apart(func() { registry.Add(&registry.Memory, name, &c.Store, (*engine.Store[T]).Stats) })
	}
	return first
}
