package load

import (
	"context"
	"time"
)

// fineSleep is the last part of a sleep, which an interrupt does not cut short.
const fineSleep = 2 * time.Millisecond

// sleepUntil waits until t, and reports whether ctx is still alive.
func (a alarm) sleepUntil(ctx context.Context, t time.Time) bool {
	if coarse := time.Until(t) - fineSleep; coarse > 0 {
		select {
		case <-time.After(coarse):
		case <-ctx.Done():
			return false
		}
	}
	if rest := time.Until(t); rest > 0 {
		a.sleep(rest)
	}
	return ctx.Err() == nil
}
