package resource_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/resource"
)

// An echoServer sends each line back, but a line that says "late" only when told to.
type echoServer struct {
	*testing.T
	tcp      bool // and not net.Pipe
	greeting string
	late     chan struct{}

	mu               sync.Mutex
	clients, servers []net.Conn
}

type wrappedConn struct{ net.Conn }

func (s *echoServer) dial(context.Context) (net.Conn, error) {
	client, server := net.Pipe()
	if s.tcp {
		l := must(net.Listen("tcp", "127.0.0.1:0"))
		defer l.Close()
		client, server = must(net.Dial("tcp", l.Addr().String())), must(l.Accept())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients, s.servers = append(s.clients, client), append(s.servers, server)
	go func() {
		defer server.Close()
		if s.greeting != "" {
			fmt.Fprint(server, s.greeting)
		}
		for lines := bufio.NewScanner(server); lines.Scan(); {
			if lines.Text() == "late" {
				<-s.late
			}
			fmt.Fprintln(server, lines.Text())
		}
	}()
	return client, nil
}

// awaitNews returns once every client has something to read, or has been closed.
func (s *echoServer) awaitNews() {
	if !s.tcp {
		synctest.Wait()
		return
	}
	for _, client := range s.clients {
		for resource.PingConn(s.Context(), client) == nil {
			time.Sleep(ms)
		}
	}
}

func (s *echoServer) restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, server := range s.servers {
		server.Close()
	}
	s.awaitNews()
}

// A connPool is a pool of connections to an echoServer.
type connPool struct {
	*resource.Pool[net.Conn]
	*echoServer
}

func (s *echoServer) pool(cfg resource.Config[net.Conn]) connPool {
	s.late = make(chan struct{})
	if cfg.Open == nil {
		cfg.Open = s.dial
	}
	p := must(resource.New(cfg))
	s.Cleanup(func() { close(s.late); p.Close() })
	return connPool{p, s}
}

// inMemory runs body in a bubble, on net.Pipes.
func inMemory(t *testing.T, cfg resource.Config[net.Conn], body func(connPool)) {
	synctest.Test(t, func(t *testing.T) { body((&echoServer{T: t}).pool(cfg)) })
}

// eachConn runs body on sockets and in memory, with and without a wrapper and PingConn.
func eachConn(t *testing.T, size int, body func(connPool)) {
	for i := range 8 {
		tcp, wrapped, ping := i&1 != 0, i&2 != 0, i&4 != 0
		test := func(t *testing.T) {
			s := &echoServer{T: t, tcp: tcp}
			cfg := resource.Config[net.Conn]{Max: size}
			if wrapped {
				cfg.Open = func(ctx context.Context) (net.Conn, error) { return wrappedConn{must(s.dial(ctx))}, nil }
			}
			if ping {
				cfg.Ping = resource.PingConn
			}
			body(s.pool(cfg))
		}
		t.Run(fmt.Sprintf("tcp=%v,wrapped=%v,ping=%v", tcp, wrapped, ping), func(t *testing.T) {
			if tcp {
				test(t)
			} else {
				synctest.Test(t, test)
			}
		})
	}
}

// with runs f in a lease that ends with Release, whatever happens.
func (p connPool) with(f func(net.Conn)) {
	l := must(p.Acquire(p.Context()))
	defer l.Release()
	f(l.Value())
}

func (p connPool) expect(c net.Conn, want string) {
	p.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(c, got); err != nil || string(got) != want {
		p.Errorf("read %q, %v; want %q", got, err, want)
	}
}

func (p connPool) echo(line string) {
	p.with(func(c net.Conn) {
		fmt.Fprintln(c, line)
		p.expect(c, line+"\n")
	})
}

func (p connPool) fill(n int) {
	for range n {
		defer must(p.Acquire(p.Context())).Release() //repool:ignore all n must be lent at once
	}
}

func TestSoundConnIsReused(t *testing.T) {
	eachConn(t, 1, func(p connPool) {
		for range 20 {
			p.echo("hello")
		}
		p.with(func(c net.Conn) {
			if c != p.clients[0] && c != (wrappedConn{p.clients[0]}) {
				p.Errorf("got a %T, not what Open returned", c)
			}
		})
		equal(p, "Opens", p.Stats().Opens, 1)
	})
}

func TestLateReplyReachesNoOtherCaller(t *testing.T) {
	eachConn(t, 1, func(p connPool) {
		p.with(func(c net.Conn) {
			fmt.Fprintln(c, "late")
			equal(p, "SetReadDeadline", c.SetReadDeadline(time.Now().Add(ms)), nil)
			_, err := c.Read(make([]byte, 5))
			wantIs(p, err, os.ErrDeadlineExceeded)
		})
		equal(p, "Discards", p.Stats().Discards, 1)
		p.late <- struct{}{}
		p.echo("mine")
	})
}

func TestUnreadReplyReachesNoOtherCaller(t *testing.T) {
	eachConn(t, 1, func(p connPool) {
		p.with(func(c net.Conn) { fmt.Fprintln(c, "late") })
		p.late <- struct{}{}
		p.awaitNews()
		p.echo("mine")
		s := p.Stats()
		equal(p, "Acquires, Discards", [2]uint64{s.Acquires, s.Discards}, [2]uint64{2, 1})
	})
}

func TestPingDoesNotTakeAnUnreadReplyForItsOwn(t *testing.T) {
	ping := func(_ context.Context, c net.Conn) error {
		go fmt.Fprintln(c, "late") // a pipe has no buffer
		_, err := io.ReadFull(c, make([]byte, len("late\n")))
		return err
	}
	inMemory(t, resource.Config[net.Conn]{Max: 1, Ping: ping}, func(p connPool) {
		p.with(func(c net.Conn) { fmt.Fprintln(c, "left") })
		sleep(2 * time.Second)
		p.with(func(c net.Conn) { equal(p, "the connection is lent again", c == p.clients[0], false) })
	})
}

func TestRestartFailsNoRequest(t *testing.T) {
	eachConn(t, 8, func(p connPool) {
		p.fill(8)
		p.restart()
		if l, ok := p.TryAcquire(); ok {
			p.Error("TryAcquire lent a dead connection")
			l.Release()
		}
		p.fill(8)
		p.restart()
		for range 8 {
			p.echo("hello")
		}
	})
}

func TestWaiterKeepsItsTurnAfterADeadConn(t *testing.T) {
	inMemory(t, resource.Config[net.Conn]{Max: 1}, func(p connPool) {
		var callers sync.WaitGroup
		var turn atomic.Int32
		p.with(func(c net.Conn) {
			for i := range int32(3) {
				callers.Go(func() {
					p.with(func(c net.Conn) {
						equal(p, "turn", turn.Add(1), i+1)
						fmt.Fprintln(c, i)
						p.expect(c, fmt.Sprint(i)) // and leaves the end of the line
						synctest.Wait()
					})
				})
				sleep(time.Second)
			}
			fmt.Fprintln(c, "unread")
			synctest.Wait()
		})
		callers.Wait()
		s := p.Stats()
		equal(p, "Acquires, Waits, Discards", [3]uint64{s.Acquires, s.Waits, s.Discards}, [3]uint64{4, 4, 3})
		equal(p, "WaitTime", s.WaitTime, 6*time.Second)
	})
}

func TestGreetingReachesTheFirstCaller(t *testing.T) {
	for _, minIdle := range []int{0, 1} {
		synctest.Test(t, func(t *testing.T) {
			p := (&echoServer{T: t, greeting: "welcome"}).pool(resource.Config[net.Conn]{
				Max: 1, MinIdle: minIdle, Ping: resource.PingConn, Heartbeat: time.Minute,
			})
			sleep(time.Hour)
			p.with(func(c net.Conn) { p.expect(c, "welcome") })
			p.echo("hello")
			equal(p, "Opens", p.Stats().Opens, 1)
		})
	}
}

func TestDeadlineThatPassesWhileIdle(t *testing.T) {
	soon := func(_ context.Context, c net.Conn) error { return c.SetDeadline(time.Now().Add(time.Second)) }
	for _, ping := range []func(context.Context, net.Conn) error{nil, soon} {
		inMemory(t, resource.Config[net.Conn]{Max: 1, Ping: ping}, func(p connPool) {
			p.with(func(c net.Conn) { equal(p, "SetDeadline", soon(p.Context(), c), nil) })
			sleep(time.Hour)
			p.with(func(net.Conn) { sleep(time.Hour) })
			p.echo("hello")
			equal(p, "Opens", p.Stats().Opens, 1)
		})
	}
}

func TestServerThatHangsUpIsNotDialledInALoop(t *testing.T) {
	inMemory(t, resource.Config[net.Conn]{Max: 1, Open: func(context.Context) (net.Conn, error) {
		client, server := net.Pipe()
		return client, server.Close()
	}}, func(p connPool) {
		wantIs(p, p.Do(p.Context(), func(c net.Conn) error { _, err := c.Read(nil); return err }), io.EOF)
		equal(p, "Opens", p.Stats().Opens, 1)
	})
}

// TestConnStress has callers time out at random, and never discard.
func TestConnStress(t *testing.T) {
	for _, tcp := range []bool{false, true} {
		p := (&echoServer{T: t, tcp: tcp}).pool(resource.Config[net.Conn]{
			Max: 3, MinIdle: 1, Ping: resource.PingConn, Heartbeat: ms,
		})
		var callers sync.WaitGroup
		for g := range 8 {
			callers.Go(func() {
				for i := range 100 {
					p.with(func(c net.Conn) {
						line := fmt.Sprintf("%d.%03d\n", g, i)
						timeout := time.Minute
						if i%4 == 0 {
							timeout = time.Duration(i) * time.Microsecond
						}
						fmt.Fprint(c, line)
						equal(t, "SetReadDeadline", c.SetReadDeadline(time.Now().Add(timeout)), nil)
						reply := make([]byte, len(line))
						if _, err := io.ReadFull(c, reply); !errors.Is(err, os.ErrDeadlineExceeded) {
							equal(t, "reply", string(reply), line)
						}
					})
				}
			})
		}
		callers.Wait()
		equal(t, "Acquires", p.Stats().Acquires, 800)
	}
}
