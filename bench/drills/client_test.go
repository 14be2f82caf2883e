package drills

import (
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
	open    atomic.Int32 // from the start of a dial to the end of Close
	tokens  atomic.Int64
	replies atomic.Int64
	faults  atomic.Int64
}

func newClient(t *testing.T, addr string) *client {
	c := &client{t: t}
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
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
			if err != nil {
				c.open.Add(-1)
				return nil, err
			}
			// Like a login, this makes Open depend on the server and not on the proxy alone.
			if err := c.echo(ctx, conn); err != nil {
				_ = hangUp(conn)
				return nil, err
			}
			return conn, nil
		},
		Close:          hangUp,
		Ping:           resource.PingConn,
		Max:            poolMax,
		MinIdle:        2,
		AcquireTimeout: 500 * time.Millisecond,
		OpenTimeout:    500 * time.Millisecond,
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

func (c *client) request(timeout time.Duration) error {
	return c.Do(c.t.Context(), func(conn net.Conn) error {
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
				if began := epoch.Load(); c.request(replyTimeout) == nil {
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
