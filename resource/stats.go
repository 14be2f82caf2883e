package resource

import (
	"time"

	"github.com/repool/repool/internal/alarm"
	"github.com/repool/repool/internal/registry"
)

// Stats is a consistent snapshot of a [Pool].
type Stats struct {
	Max     int // the limit on Open plus Opening
	Open    int // resources that exist: Idle + InUse + Pinging + Closing
	Idle    int
	InUse   int
	Pinging int // calls of Ping under way
	Closing int // calls of Close under way
	Opening int // calls of Open under way
	Waiting int // callers in line

	// OldestLease is how long the oldest lease has been held, to within a few
	// hundredths of a second; 0 if there is none.
	OldestLease time.Duration

	Acquires    uint64        // leases begun, by Acquire, TryAcquire and Do
	Waits       uint64        // Acquires that got in line, whatever came of it
	Timeouts    uint64        // waits ended by the context or by AcquireTimeout
	WaitTime    time.Duration // the sum of all waits that have ended
	Opens       uint64        // Opens that succeeded
	OpenErrors  uint64        // Opens that failed, except those that the pool cancelled
	PingErrors  uint64        // Pings that failed or hung, except those that Retire or Shutdown cancelled
	Discards    uint64        // resources found broken by Discard, Do, Reusable or the checks of a net.Conn
	ClosedIdle  uint64        // resources closed by IdleTimeout
	ClosedOld   uint64        // resources closed by MaxLifetime
	Closes      uint64        // Closes that returned
	CloseErrors uint64        // those of them that failed

	// LastOpenError is the latest of OpenErrors. A later success does not clear it.
	LastOpenError error
}

// totals is the counters that the fast path does not touch.
type totals struct {
	waits, timeouts       uint64
	waitTime              time.Duration
	opens, openErrors     uint64
	pingErrors, discards  uint64
	closedIdle, closedOld uint64
	closes, closeErrors   uint64
	lastOpenError         error
	lastOpenErrorAt       alarm.Time
}

// Stats returns the pool's current counts and its totals since [New].
func (p *Pool[T]) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.clock.Exact()
	oldest, acquires := now, p.acquires
	for _, e := range p.live {
		if e.lent {
			oldest = min(oldest, e.lentAt)
		}
		if e.probing.Load() {
			acquires--
		}
	}
	return Stats{
		Max:           p.max,
		Open:          len(p.live) + p.closing,
		Idle:          len(p.idle),
		InUse:         p.inUse(),
		Pinging:       p.pinging,
		Closing:       p.closing,
		Opening:       p.opening,
		Waiting:       p.queue.Len(),
		OldestLease:   now - oldest,
		Acquires:      acquires,
		Waits:         p.totals.waits,
		Timeouts:      p.totals.timeouts,
		WaitTime:      p.totals.waitTime,
		Opens:         p.totals.opens,
		OpenErrors:    p.totals.openErrors,
		PingErrors:    p.totals.pingErrors,
		Discards:      p.totals.discards,
		ClosedIdle:    p.totals.closedIdle,
		ClosedOld:     p.totals.closedOld,
		Closes:        p.totals.closes,
		CloseErrors:   p.totals.closeErrors,
		LastOpenError: p.totals.lastOpenError,
	}
}

// inUse needs p.mu.
func (p *Pool[T]) inUse() int { return len(p.live) - len(p.idle) - p.pinging }

// sample is what the registry reads.
func (p *Pool[T]) sample() registry.ResourceStats {
	s := p.Stats()
	return registry.ResourceStats{
		Max:           s.Max,
		MinIdle:       p.cfg.MinIdle,
		Open:          s.Open,
		Idle:          s.Idle,
		InUse:         s.InUse,
		Opening:       s.Opening,
		Waiting:       s.Waiting,
		OldestLease:   s.OldestLease,
		LastOpenError: s.LastOpenError,
		Acquires:      s.Acquires,
		Waits:         s.Waits,
		Timeouts:      s.Timeouts,
		Opens:         s.Opens,
		OpenErrors:    s.OpenErrors,
		WaitTime:      s.WaitTime,
		ClosedIdle:    s.ClosedIdle,
		ClosedOld:     s.ClosedOld,
		Discards:      s.Discards,
		PingErrors:    s.PingErrors,
	}
}
