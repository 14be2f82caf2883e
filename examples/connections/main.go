// Connections shows a pool of TCP connections recovering when its server drops
// them all. It runs that server itself, on loopback.
//
//	go run ./examples/connections
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/repool/repool/resource"
)

// A conn is a connection and its read buffer. As it is a net.Conn, the pool closes
// it, and checks both parts between leases.
type conn struct {
	net.Conn
	replies *bufio.Reader
}

func newPool(addr string) (*resource.Pool[*conn], error) {
	return resource.New(resource.Config[*conn]{
		Name: "shout",
		Open: func(ctx context.Context) (*conn, error) {
			c, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
			if err != nil {
				return nil, err
			}
			return &conn{c, bufio.NewReader(c)}, nil
		},
		Max:         8,
		MinIdle:     2,
		IdleTimeout: time.Minute,
	})
}

// shout sends a line and returns the reply. After an error, Do closes the
// connection, so a late reply never reaches another caller.
func shout(ctx context.Context, pool *resource.Pool[*conn], line string) (reply string, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	err = pool.Do(ctx, func(c *conn) error {
		deadline, _ := ctx.Deadline()
		if err := c.SetDeadline(deadline); err != nil {
			return err
		}
		if _, err := fmt.Fprintln(c, line); err != nil {
			return err
		}
		reply, err = c.replies.ReadString('\n')
		return err
	})
	return strings.TrimSuffix(reply, "\n"), err
}

// round makes 1,000 requests from 50 goroutines and checks each reply.
func round(pool *resource.Pool[*conn]) error {
	errs := make([]error, 50)
	var wg sync.WaitGroup
	for g := range errs {
		wg.Go(func() {
			for i := 0; i < 20 && errs[g] == nil; i++ {
				line := fmt.Sprintf("request %d.%d", g, i)
				reply, err := shout(context.Background(), pool, line)
				if err == nil && reply != strings.ToUpper(line) {
					err = fmt.Errorf("sent %q and got %q", line, reply)
				}
				errs[g] = err
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

func run(out io.Writer) error {
	srv, err := startServer()
	if err != nil {
		return err
	}
	defer srv.stop()
	pool, err := newPool(srv.listener.Addr().String())
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := pool.Ready(context.Background()); err != nil {
		return err
	}

	if err := round(pool); err != nil {
		return err
	}
	s := pool.Stats()
	fmt.Fprintf(out, "%d requests shared %d connections.\n", s.Acquires, s.Opens)

	srv.dropConnections()
	fmt.Fprintln(out, "The server dropped them all.")
	time.Sleep(100 * time.Millisecond) // as long as a quick restart takes

	if err := round(pool); err != nil {
		return err
	}
	t := pool.Stats()
	fmt.Fprintf(out, "%d more requests, and none failed: the pool found %d dead connections and opened %d.\n",
		t.Acquires-s.Acquires, t.Discards, t.Opens-s.Opens)
	return nil
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
