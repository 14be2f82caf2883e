package resource_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// A network drops packets until a given time. A call that began meanwhile hangs
// until its context ends or, if it is resent, until the network is back.
type network struct {
	rig     *rig
	latency time.Duration
	back    time.Time // guarded by rig.mu, like resent
	resent  bool
}

func (n *network) drop(d time.Duration, resent bool) time.Time {
	n.rig.mu.Lock()
	defer n.rig.mu.Unlock()
	n.back, n.resent = time.Now().Add(d), resent
	return n.back
}

func (n *network) reach(ctx context.Context) error {
	n.rig.mu.Lock()
	delay, resent := max(time.Until(n.back), 0), n.resent
	n.rig.mu.Unlock()
	if delay > 0 && !resent {
		delay = time.Hour
	}
	select {
	case <-time.After(delay + n.latency):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// request is a Do that gives up after patience, and once lent, after a second.
func (n *network) request(patience time.Duration) error {
	ctx, cancel := context.WithTimeout(n.rig.Context(), patience)
	defer cancel()
	return n.rig.Do(ctx, func(*conn) error {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		return n.reach(ctx)
	})
}

func TestServiceReturnsAfterEachOfSeveralOutages(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { sufferOutages(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func sufferOutages(t *testing.T, random *rand.Rand) {
	cfg := config{Max: []int{2, 3, 4, 8, 40}[random.IntN(5)]}
	cfg.MinIdle = random.IntN(2) * random.IntN(cfg.Max+1)
	pings := random.IntN(2) == 0
	if pings && random.IntN(2) == 0 {
		cfg.Heartbeat = 2 * time.Second
	}
	n := &network{latency: time.Duration(1+random.IntN(150)) * ms}
	callers, patience := 1+random.IntN(6), []time.Duration{time.Second, time.Minute}[random.IntN(2)]
	name := fmt.Sprintf("Max %d, MinIdle %d, Ping %v, Heartbeat %v, latency %v, %d callers who wait %v",
		cfg.Max, cfg.MinIdle, pings, cfg.Heartbeat, n.latency, callers, patience)
	run(t, cfg, func(r *rig) hooks {
		n.rig = r
		h := hooks{open: func(ctx context.Context, _ int) error { return n.reach(ctx) }}
		if pings {
			h.ping = func(ctx context.Context, _ *conn) error { return n.reach(ctx) }
		}
		return h
	}, func(r *rig) {
		r.fill(cfg.Max)
		for outage := range 4 {
			sleep(time.Duration(random.IntN(5000)) * ms)
			back := n.drop(time.Duration(random.IntN(45_000))*ms, random.IntN(2) == 0)
			served := make(chan time.Duration)
			for range callers {
				go func() {
					for n.request(patience) != nil {
						time.Sleep(50 * ms)
					}
					served <- time.Since(back)
				}()
			}
			if lag := <-served; lag > 3*time.Second {
				r.Errorf("%s: service returned %v after outage %d", name, lag, outage)
			}
			for range callers - 1 {
				<-served
			}
		}
	})
}

func TestServiceReturnsWhenAnOutageCatchesManyOpens(t *testing.T) {
	const size, early, back = 60, 25, 5 * time.Second
	run(t, config{Max: size}, func(r *rig) hooks {
		return hooks{open: func(ctx context.Context, id int) error {
			switch {
			case id == early+1:
				time.Sleep(time.Second)
				return errDown
			case id > early && time.Since(r.start) < back:
				<-ctx.Done()
			}
			time.Sleep(100 * ms)
			return ctx.Err()
		}}
	}, func(r *rig) {
		for range size {
			go func() { _ = r.Do(r.Context(), func(*conn) error { return r.hang() }) }()
		}
		sleep(back + 3*time.Second)
		equal(r, "Waiting", r.Stats().Waiting, 0)
	})
}
