package drills

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/repool/repool/resource"
)

const (
	poolMax      = 8
	callers      = 32
	replyTimeout = 150 * time.Millisecond
)

// A client is a pool of connections to redis that keeps its own count of them.
type client struct {
	*resource.Pool[net.Conn]
	t       *testing.T
	borrow  borrowing
	open    atomic.Int32 // from the start of a dial to the end of Close
	tokens  atomic.Int64
	replies atomic.Int64
	faults  atomic.Int64
}

// A borrowing is one way to run f with a connection.
type borrowing func(ctx context.Context, pool *resource.Pool[net.Conn], f func(net.Conn) error) error

var borrowings = map[string]borrowing{
	"Do": func(ctx context.Context, pool *resource.Pool[net.Conn], f func(net.Conn) error) error {
		return pool.Do(ctx, f)
	},
	// This one tells the pool of no error.
	"Release": func(ctx context.Context, pool *resource.Pool[net.Conn], f func(net.Conn) error) error {
		lease, err := pool.Acquire(ctx)
		if err != nil {
			return err
		}
		defer lease.Release()
		return f(lease.Value())
	},
}

type dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// newClient sets no timeout and no Ping.
func newClient(t *testing.T, d dialer, addr string, borrow borrowing) *client {
	c := &client{t: t, borrow: borrow}
	hangUp := func(conn net.Conn) error {
		defer c.open.Add(-1)
		return conn.Close()
	}
	var err error
	c.Pool, err = resource.New(resource.Config[net.Conn]{
		Open: func(ctx context.Context) (net.Conn, error) {
			if n := c.open.Add(1); n > poolMax {
				t.Errorf("%d connections are open", n)
			}
			conn, err := d.DialContext(ctx, "tcp", addr)
			if err != nil {
				c.open.Add(-1)
				return nil, err
			}
			// Like a login, this makes Open depend on the server and not on the proxy alone.
			stop := context.AfterFunc(ctx, func() { conn.Close() })
			if err := c.echo(ctx, conn); !stop() || err != nil {
				_ = hangUp(conn)
				return nil, cmp.Or(ctx.Err(), err)
			}
			return conn, nil
		},
		Close:   hangUp,
		Max:     poolMax,
		MinIdle: 2,
	})
	check(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

// echo sends a token that is used once, and fails the test if another comes back.
// After an error it leaves the connection open, with any late reply still to
// come: keeping that from the next caller is the pool's job.
func (c *client) echo(ctx context.Context, conn net.Conn) error {
	deadline, _ := ctx.Deadline()
	if err := conn.SetDeadline(deadline); err != nil {
		return err
	}
	token := fmt.Sprint("token-", c.tokens.Add(1))
	reply, err := redis.String(redis.NewConn(borrowed{conn}, 0, 0).Do("ECHO", token))
	if err == nil && reply != token {
		c.t.Errorf("sent %q and got %q", token, reply)
	}
	return err
}

// borrowed stops redigo from closing a connection or clearing its deadline.
type borrowed struct{ net.Conn }

func (borrowed) Close() error                     { return nil }
func (borrowed) SetReadDeadline(time.Time) error  { return nil }
func (borrowed) SetWriteDeadline(time.Time) error { return nil }

// request waits for a connection for as long as ctx allows.
func (c *client) request(ctx context.Context, timeout time.Duration) error {
	return c.borrow(ctx, c.Pool, func(conn net.Conn) error {
		ctx, cancel := context.WithTimeout(c.t.Context(), timeout)
		defer cancel()
		return c.echo(ctx, conn)
	})
}

// load runs the callers until stop is called. Each call of serving starts a new
// watch, which is true once every caller has had a reply to a later request.
func (c *client) load() (serving func() func() bool, stop func()) {
	var epoch atomic.Int32
	var servedIn [callers]atomic.Int32
	var wg sync.WaitGroup
	ctx, cancel := context.WithCancel(c.t.Context())
	for i := range callers {
		wg.Go(func() {
			for ctx.Err() == nil {
				if began := epoch.Load(); c.request(ctx, replyTimeout) == nil {
					c.replies.Add(1)
					servedIn[i].Store(began)
				} else {
					c.faults.Add(1)
				}
				time.Sleep(time.Millisecond)
			}
		})
	}
	serving = func() func() bool {
		now := epoch.Add(1)
		return func() bool {
			for i := range servedIn {
				if servedIn[i].Load() < now {
					return false
				}
			}
			return true
		}
	}
	return serving, func() { cancel(); wg.Wait() }
}
