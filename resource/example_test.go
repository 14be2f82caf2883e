package resource_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"time"

	"github.com/repool/repool/resource"
)

// A session stands for anything that is costly to open.
type session struct{ user string }

func (s *session) Close() error { return nil }

func login(context.Context) (*session, error) { return &session{user: "app"}, nil }

func sessions(n int) *resource.Pool[*session] {
	pool, err := resource.New(resource.Config[*session]{Name: "sessions", Open: login, Max: n})
	if err != nil {
		log.Fatal(err)
	}
	return pool
}

func ExampleNew() {
	pool, err := resource.New(resource.Config[*session]{
		Name:           "sessions",
		Open:           login,
		Max:            16,
		MinIdle:        2,
		AcquireTimeout: 5 * time.Second,
		IdleTimeout:    5 * time.Minute,
		MaxLifetime:    time.Hour,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	err = pool.Do(context.Background(), func(s *session) error {
		fmt.Println("logged in as", s.user)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: logged in as app
}

func ExamplePool_Ready() {
	pool, err := resource.New(resource.Config[*session]{Open: login, Max: 16, MinIdle: 4})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := pool.Ready(ctx); err != nil {
		log.Fatal(err) // a wrong address or password shows here
	}
	fmt.Println("idle:", pool.Stats().Idle)
	// Output: idle: 4
}

func ExamplePool_Acquire() {
	pool := sessions(4)
	defer pool.Close()

	lease, err := pool.Acquire(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer lease.Release()
	fmt.Println(lease.Value().user)
	// Output: app
}

func ExamplePool_TryAcquire() {
	pool := sessions(4)
	defer pool.Close()

	lease, ok := pool.TryAcquire()
	defer lease.Release() // does nothing if ok is false
	if !ok {
		fmt.Println("none is idle: skip the optional work")
	}
	// Output: none is idle: skip the optional work
}

func ExamplePool_Do() {
	pool := sessions(4)
	defer pool.Close()

	err := pool.Do(context.Background(), func(*session) error { return io.ErrUnexpectedEOF })
	fmt.Println(err, "- discarded:", pool.Stats().Discards)
	// Output: unexpected EOF - discarded: 1
}

func ExampleKeep() {
	pool := sessions(4)
	defer pool.Close()

	errNoKey := errors.New("no such key")
	err := pool.Do(context.Background(), func(*session) error {
		return resource.Keep(errNoKey) // the reply was read in full
	})
	fmt.Println(err, "- idle:", pool.Stats().Idle)
	// Output: no such key - idle: 1
}

func ExampleLease_Discard() {
	pool := sessions(4)
	defer pool.Close()

	lease, err := pool.Acquire(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer lease.Release() // does nothing after Discard

	if lease.Value().user != "admin" {
		lease.Discard()
	}
	fmt.Println("in use:", pool.Stats().InUse)
	// Output: in use: 0
}

func ExampleLease_Hijack() {
	pool := sessions(4)
	defer pool.Close()

	lease, err := pool.Acquire(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	subscriber := lease.Hijack() // it will stream events for hours
	defer subscriber.Close()
	fmt.Println("open in the pool:", pool.Stats().Open)
	// Output: open in the pool: 0
}

func ExamplePool_Retire() {
	users := make(chan string, 1)
	pool, err := resource.New(resource.Config[*session]{
		Max:  4,
		Open: func(context.Context) (*session, error) { return &session{user: <-users}, nil },
	})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	for _, user := range []string{"blue", "green"} {
		users <- user // the credentials change
		pool.Retire()
		if err := pool.Do(context.Background(), func(s *session) error { fmt.Println(s.user); return nil }); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// blue
	// green
}

func ExamplePool_Resize() {
	pool := sessions(4)
	defer pool.Close()

	if err := pool.Resize(32); err != nil {
		log.Fatal(err)
	}
	fmt.Println(pool.Stats().Max)
	// Output: 32
}

func ExamplePool_Stats() {
	pool := sessions(4)
	defer pool.Close()

	for range 100 {
		if err := pool.Do(context.Background(), func(*session) error { return nil }); err != nil {
			log.Fatal(err)
		}
	}
	s := pool.Stats()
	fmt.Printf("%d acquires, %d waited, %d opened\n", s.Acquires, s.Waits, s.Opens)
	// Output: 100 acquires, 1 waited, 1 opened
}

func ExamplePool_Shutdown() {
	pool := sessions(4)

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if err := pool.Shutdown(ctx); err != nil {
		log.Printf("%d leases are still out", pool.Stats().InUse)
	}
	_, err := pool.Acquire(ctx)
	fmt.Println(err)
	// Output: resource: pool is closed
}

func ExamplePingConn() {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	pool, err := resource.New(resource.Config[net.Conn]{
		Open: func(ctx context.Context) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", server.Addr().String())
		},
		Ping:      resource.PingConn,
		Heartbeat: 30 * time.Second,
		Max:       8,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	// The pool calls it as needed. It also works by itself:
	fmt.Println(pool.Do(context.Background(), func(c net.Conn) error {
		return resource.PingConn(context.Background(), c)
	}))
	// Output: <nil>
}
