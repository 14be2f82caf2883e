package resource_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/resource"
)

const ms = time.Millisecond

var errDown = errors.New("server is down")

type (
	config = resource.Config[*conn]
	lease  = resource.Lease[*conn]
)

// A conn is a fake resource. Its id is the rank of the call of Open, from 1.
type conn struct {
	id       int
	closes   atomic.Int32
	pings    atomic.Int32
	hijacked bool
}

// hooks are what a test adds to the fake callbacks. Each may be nil.
type hooks struct {
	open  func(ctx context.Context, id int) error
	ping  func(ctx context.Context, c *conn) error // nil: the pool has no Ping
	close func(c *conn) error
}

// A rig is a pool of conns in a synctest bubble.
type rig struct {
	*resource.Pool[*conn]
	*testing.T
	start time.Time
	end   chan struct{} // closed when the test's body returns

	mu                 sync.Mutex
	calls              int // of Open
	opening, mostAtOne int
	conns              []*conn
}

// run runs body in a bubble. Afterwards it ends every hang, closes the pool and
// checks that each resource was closed once. setUp may be nil.
func run(t *testing.T, cfg config, setUp func(*rig) hooks, body func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, start: time.Now(), end: make(chan struct{})}
		var h hooks
		if setUp != nil {
			h = setUp(r)
		}
		r.install(&cfg, h)
		var err error
		if r.Pool, err = resource.New(cfg); err != nil {
			t.Fatal(err)
		}
		body(r)
		close(r.end)
		if err := r.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
		for _, c := range r.conns {
			if n := c.closes.Load(); c.hijacked && n != 0 || !c.hijacked && n != 1 {
				t.Errorf("conn %d (hijacked: %v) was closed %d times", c.id, c.hijacked, n)
			}
		}
	})
}

func (r *rig) install(cfg *config, h hooks) {
	cfg.Open = func(ctx context.Context) (*conn, error) {
		r.mu.Lock()
		r.calls++
		r.opening++
		r.mostAtOne = max(r.mostAtOne, r.opening)
		c := &conn{id: r.calls}
		r.mu.Unlock()
		var err error
		if h.open != nil {
			err = h.open(ctx, c.id)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.opening--
		if err != nil {
			return nil, err
		}
		r.conns = append(r.conns, c)
		return c, nil
	}
	cfg.Close = func(c *conn) error {
		c.closes.Add(1)
		if h.close != nil {
			return h.close(c)
		}
		return nil
	}
	if h.ping != nil {
		cfg.Ping = func(ctx context.Context, c *conn) error {
			c.pings.Add(1)
			return h.ping(ctx, c)
		}
	}
}

// with is a setUp for hooks that do not need the rig.
func with(h hooks) func(*rig) hooks { return func(*rig) hooks { return h } }

func slowOpen(d time.Duration) func(*rig) hooks {
	return with(hooks{open: func(context.Context, int) error { time.Sleep(d); return nil }})
}

var goodPing = with(hooks{ping: func(context.Context, *conn) error { return nil }})

// hang blocks until the test's body returns, whatever any context says.
func (r *rig) hang() error { <-r.end; return nil }

// sleep advances the clock and lets the pool come to rest.
func sleep(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) openCalls() int {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.calls
}

func (r *rig) acquire() lease {
	r.Helper()
	return r.acquireWithin(time.Hour)
}

func (r *rig) acquireWithin(d time.Duration) lease {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), d+1)
	defer cancel()
	l, err := r.Acquire(ctx)
	if err != nil {
		r.Fatal(err)
	}
	return l
}

// fill leaves n resources idle and returns them, the one released last last.
func (r *rig) fill(n int) []*conn {
	r.Helper()
	leases, conns := make([]lease, n), make([]*conn, n)
	for i := range n {
		leases[i] = r.acquire()
		conns[i] = leases[i].Value() //repool:ignore tests count what happens to them
	}
	for _, l := range leases {
		l.Release()
	}
	return conns
}

// A call is an Acquire on a goroutine of its own.
type call struct {
	cancel context.CancelFunc
	done   chan struct{}
	lease  lease
	err    error
}

// ask starts an Acquire and lets it get as far as it can.
func (r *rig) ask() *call {
	ctx, cancel := context.WithCancel(r.Context())
	c := &call{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.lease, c.err = r.Acquire(ctx)
	}()
	synctest.Wait()
	return c
}

func (c *call) returned() bool {
	synctest.Wait()
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

func (r *rig) served(c *call) lease {
	r.Helper()
	if !c.returned() || c.err != nil {
		r.Fatalf("a waiter was not served: %+v", r.Stats())
	}
	return c.lease
}

func (r *rig) failed(c *call, want error) {
	r.Helper()
	if !c.returned() {
		r.Fatalf("a waiter is still in line, want %v", want)
	}
	wantIs(r.T, c.err, want)
}

// counts is the current counts of Stats.
type counts struct{ idle, inUse, opening, pinging, closing, waiting int }

func (r *rig) want(want counts) {
	r.Helper()
	synctest.Wait()
	s := r.Stats()
	got := counts{s.Idle, s.InUse, s.Opening, s.Pinging, s.Closing, s.Waiting}
	if got != want || s.Open != s.Idle+s.InUse+s.Pinging+s.Closing {
		r.Fatalf("at %v: %+v with Open %d, want %+v", time.Since(r.start), got, s.Open, want)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func wantIs(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// panicText returns the string with which f panics, or "".
func panicText(f func()) (text string) {
	defer func() { text, _ = recover().(string) }()
	f()
	return ""
}

// intPool returns a pool on the real clock.
func intPool(t testing.TB, cfg resource.Config[*int]) *resource.Pool[*int] {
	cfg.Open = func(context.Context) (*int, error) { return new(int), nil }
	p := must(resource.New(cfg))
	t.Cleanup(func() { p.Close() })
	return p
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
