package resource

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/repool/repool/internal/alarm"
)

// Config describes a [Pool]. Open and Max are required.
//
// The callbacks may run concurrently, but never two on one resource, and never
// under the pool's lock. Open, Ping and Close run on goroutines of the pool, so
// a panic in them crashes the program. One that never returns keeps its place
// under Max and holds up nothing else but [Pool.Shutdown].
type Config[T any] struct {
	// Name lists the pool in poolstats and appears in its errors.
	Name string

	// Open makes a resource. Its context belongs to the pool: it carries nothing
	// of any caller's, and ends after OpenTimeout, when the pool no longer wants
	// the result, or when Open returns. The resource must not depend on it.
	Open func(context.Context) (T, error)

	// Close ends a resource. If it is nil, the pool calls the resource's Close
	// method, if any, which may take a context and may return an error. That
	// context ends after OpenTimeout. [New] refuses a nil Close if T has no such
	// method and yet holds something that has one, such as a net.Conn in a field.
	Close func(T) error

	// Ping checks a resource at each Heartbeat, and before lending one that has
	// gone over a second without use or a check, or that was idle when another
	// was found broken. An error closes the resource.
	Ping func(context.Context, T) error

	// Reusable is asked by [Lease.Release], on its caller's goroutine. False
	// closes the resource, as [Lease.Discard] does.
	Reusable func(T) bool

	// Max is the most resources at once: opening, idle, lent or closing.
	Max int

	// MinIdle is how many idle resources to keep ready, as far as Max allows.
	// They are opened in the background and spared by IdleTimeout.
	MinIdle int

	// AcquireTimeout limits the wait in [Pool.Acquire]. 0 leaves that to the
	// caller's context.
	AcquireTimeout time.Duration

	// OpenTimeout limits the context of Open. 0 means 30 seconds.
	OpenTimeout time.Duration

	// PingTimeout limits the context of Ping. 0 means 5 seconds.
	PingTimeout time.Duration

	// IdleTimeout closes a resource that has not been lent for this long.
	// 0 means never.
	IdleTimeout time.Duration

	// MaxLifetime closes a resource at this age, less a random part of up to 10%,
	// or when it comes back if it is lent then. If MinIdle needs the resource and
	// Max has room, its successor opens first. 0 means never.
	MaxLifetime time.Duration

	// Heartbeat is how often an idle resource is pinged, which does not count as
	// use. 0 means never. It needs Ping.
	Heartbeat time.Duration
}

func (c *Config[T]) validate() error {
	switch {
	case c.Open == nil:
		return errors.New("resource: Open is nil; set it to a function that makes a resource")
	case c.Max < 1:
		return badMax(c.Max)
	case c.MinIdle < 0 || c.MinIdle > c.Max:
		return fmt.Errorf("resource: MinIdle is %d; set it between 0 and Max, which is %d", c.MinIdle, c.Max)
	case c.Heartbeat > 0 && c.Ping == nil:
		return errors.New("resource: Heartbeat is set but Ping is nil; set Ping to a function that checks a resource")
	}
	for _, d := range c.durations() {
		if *d.value < 0 {
			return fmt.Errorf("resource: %s is %v; set it to a positive duration, or to 0 for %s", d.name, *d.value, d.zeroText)
		}
	}
	if c.Close == nil {
		return checkClosable[T]()
	}
	return nil
}

func badMax(n int) error {
	return fmt.Errorf("resource: Max is %d; set it to the most resources that may be open at once", n)
}

// setDefaults also brings every duration into the range of the pool's clock, so
// that a deadline is always a plain sum.
func (c *Config[T]) setDefaults() {
	for _, d := range c.durations() {
		if *d.value == 0 {
			*d.value = d.zero
		}
		*d.value = min(*d.value, alarm.Never)
	}
	if c.Close == nil {
		timeout := c.OpenTimeout
		c.Close = func(v T) error { return closeByMethod(v, timeout) }
	}
}

type durationField struct {
	name     string
	value    *time.Duration
	zero     time.Duration // what 0 stands for
	zeroText string
}

func (c *Config[T]) durations() []durationField {
	return []durationField{
		{"AcquireTimeout", &c.AcquireTimeout, alarm.Never, "no limit but the context's"},
		{"OpenTimeout", &c.OpenTimeout, 30 * time.Second, "30s"},
		{"PingTimeout", &c.PingTimeout, 5 * time.Second, "5s"},
		{"IdleTimeout", &c.IdleTimeout, alarm.Never, "no limit"},
		{"MaxLifetime", &c.MaxLifetime, alarm.Never, "no limit"},
		{"Heartbeat", &c.Heartbeat, alarm.Never, "none"},
	}
}
