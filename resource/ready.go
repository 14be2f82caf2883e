package resource

import (
	"context"
	"fmt"
	"slices"
)

// Ready waits until MinIdle resources are idle, or as many as Max allows. Call it
// at startup, to learn of a wrong address or password before the first request
// does. With a MinIdle of 0 it has nothing to wait for.
//
// If an Open fails meanwhile, the error wraps Open's; the pool goes on trying, and
// Ready may be called again. If ctx ends first the error wraps ctx.Err(). After
// [Pool.Shutdown] it is [ErrClosed].
func (p *Pool[T]) Ready(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	answer := make(chan error, 1)
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return ErrClosed
	}
	now := p.clock.Exact()
	p.readyCalls = append(p.readyCalls, answer)
	p.ramp.retryAt = now // a caller does not sit through the pause after a failure
	p.dispatch(now)
	p.mu.Unlock()

	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
	}
	p.mu.Lock()
	i := slices.Index(p.readyCalls, answer)
	if i < 0 {
		p.mu.Unlock()
		return <-answer
	}
	p.readyCalls = slices.Delete(p.readyCalls, i, i+1)
	idle, opening := len(p.idle), p.opening
	p.mu.Unlock()
	return fmt.Errorf("resource: %w before %s was ready: %d idle, %d opening, MinIdle %d",
		ctx.Err(), p.label, idle, opening, p.cfg.MinIdle)
}

// The methods below need p.mu.

// filled reports whether MinIdle is met. A resource that is away for a Ping counts.
func (p *Pool[T]) filled() bool {
	return len(p.idle)+p.pinging >= p.cfg.MinIdle || len(p.live) >= p.max
}

func (p *Pool[T]) answerReady(err error) {
	for _, answer := range p.readyCalls {
		answer <- err
	}
	p.readyCalls = nil
}
