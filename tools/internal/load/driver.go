package load

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// A quota says when a round ends: at whichever limit comes first. Zero is no limit.
type quota struct {
	requests int64
	time     time.Duration
}

// grace is how long requests in flight may go on after an interrupt.
const grace = time.Second

// A driver sends rounds of requests to one side, and keeps its
// connections between them. It runs one round at a time.
type driver struct {
	client  *client
	traffic *traffic
	rate    float64       // a second; 0: each worker sends as soon as it can
	turns   atomic.Int64  // how many requests have been picked
	busy    chan struct{} // one element for each worker in use

	mu   sync.Mutex
	idle []*worker // guarded by mu; a stack, so that a light load needs few connections
}

func newDriver(c *client, t *traffic, rate float64, connections int) *driver {
	return &driver{client: c, traffic: t, rate: rate, busy: make(chan struct{}, connections)}
}

// next returns the request whose turn it is.
func (d *driver) next() *request {
	return d.traffic.requests[(d.turns.Add(1)-1)%int64(len(d.traffic.requests))]
}

type sendFunc func(w *worker, r *request, due time.Time)

// round sends requests until the quota is used or ctx ends, and waits for
// their answers.
func (d *driver) round(ctx context.Context, q quota, rec *recorder) roundResult {
	inFlight, release := withGrace(ctx, grace)
	defer release()
	send := func(w *worker, r *request, due time.Time) {
		status, err := w.send(inFlight, r)
		if err != nil && inFlight.Err() != nil {
			rec.count(&rec.abandoned)
			return
		}
		rec.record(due, outcome{r.kind, status, causeOf(status, err)})
	}

	start := rec.beginRound()
	if d.rate == 0 {
		d.saturate(ctx, q, start, send)
		return rec.endRound(0)
	}
	sent := d.pace(ctx, d.scheduled(q), start, rec, send)
	return rec.endRound(d.due(sent))
}

// saturate keeps every worker sending.
func (d *driver) saturate(ctx context.Context, q quota, start time.Time, send sendFunc) {
	var tickets atomic.Int64
	var wg sync.WaitGroup
	for range cap(d.busy) {
		d.busy <- struct{}{}
		w := d.take()
		wg.Go(func() {
			defer d.give(w)
			for ctx.Err() == nil {
				now, ticket := time.Now(), tickets.Add(1)
				if q.requests > 0 && ticket > q.requests || q.time > 0 && ticket > 1 && now.Sub(start) >= q.time {
					return
				}
				send(w, d.next(), now)
			}
		})
	}
	wg.Wait()
}

// lateAfter is the delay past which the generator counts itself late.
const lateAfter = 10 * time.Millisecond

// pace sends n requests, each when it is due, and returns how many it got to.
// A request that cannot go out in time keeps its due time, so the wait is part
// of its latency. One that has waited a whole timeout fails unsent, which
// bounds the backlog of a target that cannot keep up.
func (d *driver) pace(ctx context.Context, n int64, start time.Time, rec *recorder, send sendFunc) int64 {
	alarm := newAlarm()
	defer alarm.close()
	var wg sync.WaitGroup
	defer wg.Wait()

	var freedAt time.Time // when the last wait for a worker ended
	for i := range n {
		due := start.Add(d.due(i))
		if !alarm.sleepUntil(ctx, due) {
			return i
		}
		r := d.next()
		patience := d.client.timeout - time.Since(due)
		if patience <= 0 && (due.Before(freedAt) || time.Since(due) > grace) {
			rec.record(due, outcome{kind: r.kind, cause: causeUnsent})
			continue
		}
		select {
		case d.busy <- struct{}{}:
		default:
			got := d.await(ctx, patience)
			freedAt = time.Now()
			if !got {
				if ctx.Err() != nil {
					return i
				}
				rec.record(due, outcome{kind: r.kind, cause: causeUnsent})
				continue
			}
		}
		w, waited := d.take(), due.Before(freedAt)
		wg.Go(func() {
			defer d.give(w)
			if waited {
				rec.count(&rec.waited)
			} else if time.Since(due) > lateAfter {
				rec.count(&rec.late)
			}
			send(w, r, due)
		})
	}
	return n
}

// await waits for a place in d.busy, and reports whether it got one.
func (d *driver) await(ctx context.Context, patience time.Duration) bool {
	select {
	case d.busy <- struct{}{}:
		return true
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return false
}

// due returns when request i, from 0, is due after the start of its round.
func (d *driver) due(i int64) time.Duration {
	return time.Duration(float64(i) * float64(time.Second) / d.rate)
}

// scheduled returns how many requests fall due within a quota.
func (d *driver) scheduled(q quota) int64 {
	if q.time == 0 {
		return q.requests
	}
	n := max(1, int64(q.time.Seconds()*d.rate+0.5))
	if q.requests > 0 {
		return min(n, q.requests)
	}
	return n
}

// take returns a worker to a caller who has a place in d.busy.
func (d *driver) take() *worker {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := len(d.idle) - 1
	if last < 0 {
		return newWorker(d.client)
	}
	w := d.idle[last]
	d.idle = d.idle[:last]
	return w
}

// give takes back a worker and frees its place.
func (d *driver) give(w *worker) {
	d.mu.Lock()
	d.idle = append(d.idle, w)
	d.mu.Unlock()
	<-d.busy
}

// close closes every connection. No round may be running.
func (d *driver) close() {
	for _, w := range d.idle {
		for o := range w.conns {
			w.hangUp(o)
		}
	}
	d.client.elsewhere.CloseIdleConnections()
}
