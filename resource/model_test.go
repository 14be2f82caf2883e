package resource_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const modelIdleTimeout = 10 * time.Second

// A model is what a pool does if its callbacks take no time. It runs beside a
// real pool and says which caller must get which resource.
type model struct {
	*rig
	max     int
	idle    []modelConn // the last is lent first
	lent    []modelConn
	waiting []*call
	seen    map[*conn]bool
	stale   []lease
}

type modelConn struct {
	*conn
	lease    lease
	retired  bool
	released time.Time
}

// settle serves waiters for as long as there is a resource or a place.
func (m *model) settle() {
	for len(m.waiting) > 0 && (len(m.idle) > 0 || len(m.lent) < m.max) {
		m.lend(m.served(m.waiting[0]))
		m.waiting = m.waiting[1:]
	}
	m.want(counts{idle: len(m.idle), inUse: len(m.lent), waiting: len(m.waiting)})
	for _, c := range slices.Concat(m.idle, m.lent) {
		equal(m, "closes of a conn in the pool", c.closes.Load(), 0)
	}
}

func (m *model) lend(l lease) {
	c := l.Value()
	if top := len(m.idle) - 1; top >= 0 {
		equal(m, "id", c.id, m.idle[top].id)
		m.idle = m.idle[:top]
	} else if m.seen[c] {
		m.Fatalf("got conn %d, want a new one", c.id)
	}
	m.seen[c] = true
	m.lent = append(m.lent, modelConn{conn: c, lease: l})
}

func takeAny[T any](rng *rand.Rand, s *[]T) T {
	i := rng.IntN(len(*s))
	v := (*s)[i]
	*s = slices.Delete(*s, i, i+1)
	return v
}

func (m *model) step(rng *rand.Rand) {
	switch op := rng.IntN(20); {
	case op < 6:
		m.waiting = append(m.waiting, m.ask())
	case op < 7:
		l, ok := m.TryAcquire()
		if equal(m, "TryAcquire", ok, len(m.idle) > 0); ok {
			m.lend(l)
		}
	case op < 14 && len(m.lent) > 0:
		m.endLease(takeAny(rng, &m.lent), op)
	case op == 14 && len(m.waiting) > 0:
		c := takeAny(rng, &m.waiting)
		c.cancel()
		m.failed(c, context.Canceled)
	case op == 15 && len(m.stale) > 0:
		l := takeAny(rng, &m.stale)
		l.Release()
		l.Discard()
	case op == 16:
		m.max = 1 + rng.IntN(6)
		equal(m, "Resize", m.Resize(m.max), nil)
		m.idle = m.idle[min(len(m.idle), max(len(m.idle)+len(m.lent)-m.max, 0)):]
	case op == 17 && rng.IntN(3) == 0:
		m.Retire()
		m.idle = nil
		for i := range m.lent {
			m.lent[i].retired = true
		}
	case op > 17:
		sleep(3 * time.Second) // never lands near the coarse edge of the timeout
		m.idle = slices.DeleteFunc(m.idle, func(c modelConn) bool { return time.Since(c.released) > modelIdleTimeout })
	}
}

func (m *model) endLease(c modelConn, op int) {
	m.stale = append(m.stale, c.lease)
	switch op {
	case 7:
		c.lease.Discard()
	case 8:
		c.lease.Hijack().hijacked = true
	default:
		c.lease.Release()
		if !c.retired && len(m.idle)+len(m.lent) < m.max {
			m.idle = append(m.idle, modelConn{conn: c.conn, released: time.Now()})
		}
	}
}

func TestAgainstModel(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			run(t, config{Max: 3, IdleTimeout: modelIdleTimeout}, nil, func(r *rig) {
				rng := rand.New(rand.NewPCG(seed, 0))
				m := &model{rig: r, max: 3, seen: map[*conn]bool{}}
				for range 400 {
					m.step(rng)
					m.settle()
				}
				for len(m.lent) > 0 {
					m.endLease(takeAny(rng, &m.lent), 0)
					m.settle()
				}
			})
		})
	}
}
