package alarm

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// owner guards a Clock as a pool does, and records its rings.
type owner struct {
	mu    sync.Mutex
	clock Clock
	rang  []Time
}

func newOwner() *owner {
	o := new(owner)
	o.clock.Init(func() { o.with(func(c *Clock) { o.rang = append(o.rang, c.Rang()) }) })
	return o
}

func (o *owner) with(f func(*Clock)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	f(&o.clock)
}

func (o *owner) wantRings(t *testing.T, want ...Time) {
	t.Helper()
	time.Sleep(time.Hour)
	o.with(func(*Clock) {
		if !slices.Equal(o.rang, want) {
			t.Errorf("rang at %v, want %v", o.rang, want)
		}
	})
}

func TestQuietClockIsExactAndSetsNoTimer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOwner()
		for i := range 10 * burst {
			o.with(func(c *Clock) {
				if now, want := c.Now(), Time(i)*time.Millisecond; now != want || c.Lag() != 0 {
					t.Fatalf("Now = %v with lag %v, want exactly %v", now, c.Lag(), want)
				}
			})
			time.Sleep(time.Millisecond)
		}
		o.wantRings(t)
	})
}

func TestBusyClockHoldsStillWithinItsLag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOwner()
		const readings = 5000
		held := 0
		for range readings {
			o.with(func(c *Clock) {
				behind := c.Exact() - c.Now()
				if behind < 0 || behind > c.Lag() {
					t.Fatalf("Now is %v behind, with lag %v", behind, c.Lag())
				}
				if behind > 0 {
					held++
				}
			})
			time.Sleep(10 * time.Microsecond)
		}
		if held < readings*3/4 {
			t.Errorf("only %d of %d readings spared the system clock", held, readings)
		}
	})
}

func TestRingsOnceAtTheEarliestDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOwner()
		o.with(func(c *Clock) {
			c.RingBy(Never)
			c.RingBy(3 * time.Second)
			c.RingBy(time.Second)
			c.RingBy(2 * time.Second)
		})
		o.wantRings(t, time.Second)
		o.with(func(c *Clock) { c.RingBy(0) })
		o.wantRings(t, time.Second, time.Hour)
	})
}

func TestStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOwner()
		o.with(func(c *Clock) {
			c.RingBy(2 * time.Second)
			c.RingBy(time.Second)
			if !c.Stop() {
				t.Error("Stop reports a ring under way")
			}
			c.RingBy(time.Millisecond)
		})
		o.wantRings(t)
	})
}

func TestStopSeesARingUnderWay(t *testing.T) {
	var c Clock
	ringing := make(chan struct{})
	c.Init(func() { close(ringing) })
	c.RingBy(0)
	<-ringing
	if c.Stop() {
		t.Error("Stop reports quiet before Rang")
	}
	if c.Rang(); !c.Stop() {
		t.Error("Stop reports a ring under way after Rang")
	}
}
