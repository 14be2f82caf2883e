package resource_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/repool/repool/resource"
)

var seeds = flag.Uint64("seeds", 30, "how many seeds the model and chaos tests try")

const chaosMax = 8

// chaos keeps its own books on a pool whose callbacks are slow, fail and hang.
type chaos struct {
	*rig
	calm atomic.Bool // the callbacks behave

	mu      sync.Mutex
	rng     *rand.Rand
	places  int            // Opens begun and not yet failed, closed or hijacked
	busy    map[*conn]bool // lent, being pinged, or closed
	broken  map[*conn]bool // failed a Ping
	retired int            // no conn up to this id may be lent
	leases  uint64
}

func (c *chaos) with(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

func (c *chaos) intN(n int) (i int) {
	c.with(func() { i = c.rng.IntN(n) })
	return i
}

func (c *chaos) upTo(millis int) time.Duration { return time.Duration(c.intN(millis)) * ms }

// misbehave is the body of every callback.
func (c *chaos) misbehave(ctx context.Context) error {
	if c.calm.Load() {
		return nil
	}
	switch c.intN(12) {
	case 0:
		return errDown
	case 1:
		time.Sleep(c.upTo(6000)) // past its timeout
	case 2:
		if ctx.Done() != nil {
			<-ctx.Done()
			return errDown
		}
	case 3, 4, 5, 6:
		time.Sleep(c.upTo(100))
	}
	return nil
}

func (c *chaos) seize(x *conn, by string) {
	c.with(func() {
		if c.busy[x] || c.broken[x] && by != "Close" {
			c.Errorf("%s got conn %d, which is busy, closed or broken", by, x.id)
		}
		c.busy[x] = true
	})
}

func (c *chaos) hooks() hooks {
	return hooks{
		open: func(ctx context.Context, _ int) error {
			c.with(func() {
				if c.places++; c.places > chaosMax {
					c.Errorf("%d places are taken", c.places)
				}
			})
			err := c.misbehave(ctx)
			if err != nil {
				c.with(func() { c.places-- })
			}
			return err
		},
		ping: func(ctx context.Context, x *conn) error {
			c.seize(x, "Ping")
			err := c.misbehave(ctx)
			c.with(func() { c.busy[x], c.broken[x] = false, err != nil })
			return err
		},
		close: func(x *conn) error {
			c.seize(x, "Close")
			defer c.with(func() { c.places-- })
			return c.misbehave(context.Background())
		},
	}
}

func (c *chaos) request() {
	var retired int
	c.with(func() { retired = c.retired })
	ctx, cancel := context.WithTimeout(c.Context(), c.upTo(3000))
	defer cancel()
	l, err := c.Acquire(ctx)
	if deadline, _ := ctx.Deadline(); time.Now().After(deadline) {
		c.Errorf("Acquire returned %v late", time.Since(deadline))
	}
	if err != nil {
		if !errors.Is(err, errDown) && !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, resource.ErrClosed) {
			c.Errorf("Acquire: %v", err)
		}
		return
	}
	defer l.Release()
	x := l.Value()
	if x.id <= retired {
		c.Errorf("conn %d was lent after Retire", x.id)
	}
	c.seize(x, "Acquire")
	time.Sleep(c.upTo(200))
	c.with(func() { c.busy[x] = false; c.leases++ })
	switch c.intN(20) {
	case 0, 1:
		l.Discard()
	case 2:
		c.with(func() { c.places-- })
		l.Hijack().hijacked = true
	}
}

func (c *chaos) meddle() {
	switch c.intN(40) {
	case 0:
		begun := c.openCalls()
		c.Retire()
		c.with(func() { c.retired = begun })
	case 1, 2:
		equal(c, "Resize", c.Resize(1+c.intN(chaosMax)), nil)
	case 3, 4, 5:
		if l, ok := c.TryAcquire(); ok {
			c.seize(l.Value(), "TryAcquire")
			c.with(func() { c.busy[l.Value()] = false; c.leases++ })
			l.Release()
		}
	case 6:
		ctx, cancel := context.WithTimeout(c.Context(), 3*time.Second)
		defer cancel()
		if err := c.Ready(ctx); err != nil && !errors.Is(err, errDown) && !errors.Is(err, context.DeadlineExceeded) {
			c.Errorf("Ready: %v", err)
		}
	}
	sleep(c.upTo(300))
	s := c.Stats()
	c.with(func() { equal(c, "Open + Opening", s.Open+s.Opening, c.places) })
	if s.Waiting > 0 && (s.Idle > 0 && s.Pinging == 0 || s.Open+s.Opening < s.Max && s.Opening+s.Pinging == 0) {
		c.Errorf("callers wait while the pool could act: %+v", s)
	}
}

func TestChaos(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := &chaos{rng: rand.New(rand.NewPCG(seed, 1)), busy: map[*conn]bool{}, broken: map[*conn]bool{}}
			cfg := config{
				Max: chaosMax, MinIdle: c.intN(4), AcquireTimeout: c.upTo(2) * 1500,
				OpenTimeout: 4 * time.Second, PingTimeout: time.Second,
				IdleTimeout: c.upTo(3) * 2000, MaxLifetime: c.upTo(3) * 5000, Heartbeat: c.upTo(3) * 700,
			}
			run(t, cfg, func(r *rig) hooks { c.rig = r; return c.hooks() }, func(*rig) { c.storm(cfg, seed%2 == 0) })
			equal(t, "places after Close", c.places, 0)
			equal(t, "Acquires", c.Stats().Acquires, c.leases)
		})
	}
}

func (c *chaos) storm(cfg config, shutDownMidway bool) {
	var clients sync.WaitGroup
	defer clients.Wait()
	for range 1 + c.intN(16) {
		clients.Go(func() {
			for time.Since(c.start) < 30*time.Second {
				c.request()
				time.Sleep(ms + c.upTo(2)*time.Duration(c.intN(2500)))
			}
		})
	}
	for time.Since(c.start) < 25*time.Second {
		c.meddle()
	}
	if shutDownMidway {
		equal(c, "Close", c.Close(), nil)
		return
	}

	// Once the callbacks behave, the pool has all its places again.
	clients.Wait()
	c.calm.Store(true)
	equal(c, "Resize", c.Resize(chaosMax), nil)
	sleep(2*time.Minute + 20*time.Second) // TryAcquire is expected no longer
	if s := c.Stats(); s.Idle < cfg.MinIdle || cfg.IdleTimeout > 0 && s.Idle > cfg.MinIdle {
		c.Errorf("at rest with MinIdle %d: %+v", cfg.MinIdle, s)
	}
	for range chaosMax {
		defer c.acquireWithin(0).Release()
		c.with(func() { c.leases++ })
	}
}
