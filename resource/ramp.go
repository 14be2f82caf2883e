package resource

import (
	"math/rand/v2"
	"time"

	"github.com/repool/repool/internal/alarm"
)

const (
	// The window is how many Opens may be young at once. It starts small, so that
	// a short burst is served by the resources at hand, and doubles with each
	// round of Opens that leaves demand unmet. Its limit is half the pool's size,
	// kept between lowLimit and highLimit.
	startWindow = 4
	lowLimit    = 16
	highLimit   = 256

	// An Open or Ping is young until it has taken twice as long as recent Opens,
	// and at least minPatience. After hungFactor times that, an Open is taken
	// for hung.
	minPatience = 250 * time.Millisecond
	hungFactor  = 10

	// While Opens fail, MinIdle tries again after a pause that doubles.
	minBackoff = 100 * time.Millisecond
	maxBackoff = 5 * time.Second
)

// A ramp decides how fast a pool opens resources.
type ramp struct {
	window   int
	patience time.Duration
	latest   time.Duration // how long the last Open that worked took
	backoff  time.Duration // 0 unless the last Open failed
	retryAt  alarm.Time
}

func newRamp() ramp { return ramp{window: startWindow, patience: minPatience} }

// succeeded records an Open that worked, in a pool that now has size resources.
func (r *ramp) succeeded(took time.Duration, size int) {
	r.window = min(r.window+1, max(size/2, lowLimit), highLimit)
	// Patience at most doubles, so that one freak does not hide the next hang.
	r.patience = max(minPatience, 2*min(took, r.patience))
	r.latest, r.backoff = took, 0
}

func (r *ramp) failed(now alarm.Time) {
	r.rest()
	if r.backoff == 0 || now >= r.retryAt { // Opens that fail together count once
		r.backoff = min(max(2*r.backoff, minBackoff), maxBackoff)
		r.retryAt = now + r.backoff - rand.N(r.backoff/4)
	}
}

// rest makes the next burst start slowly again.
func (r *ramp) rest() { r.window = startWindow }
