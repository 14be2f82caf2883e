package drills

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/gomodule/redigo/redis"
	"github.com/rs/zerolog"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lacking skips the test, except in CI.
func lacking(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must have %s", what)
	}
	t.Skipf("needs %s", what)
}

// A server is a redis-server that keeps its address across restarts.
type server struct {
	t     *testing.T
	addr  string
	flags func(port string) []string
	stop  func() // kills it and waits
}

func plainPort(port string) []string { return []string{"--port", port} }

// newServer starts a server on a free port. If that fails, it returns the log.
func newServer(t *testing.T, flags func(port string) []string) (_ *server, log string) {
	if _, err := exec.LookPath("redis-server"); err != nil {
		lacking(t, "redis-server on PATH")
	}
	for range 3 { // another program may take the port first
		l, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		s := &server{t: t, addr: l.Addr().String(), flags: flags}
		check(t, l.Close())
		if log = s.launch(); log == "" {
			return s, ""
		}
	}
	return nil, log
}

// launch returns "" once the server accepts connections, or its log if it exits.
func (s *server) launch() string {
	_, port, _ := net.SplitHostPort(s.addr)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	cmd := exec.CommandContext(ctx, "redis-server",
		append(s.flags(port), "--bind", "127.0.0.1", "--save", "", "--dir", s.t.TempDir())...)
	out, err := cmd.StdoutPipe()
	check(s.t, err)
	cmd.Stderr = cmd.Stdout
	check(s.t, cmd.Start())
	s.stop = func() {
		cancel()
		_ = cmd.Wait() // reports the kill
	}
	s.t.Cleanup(s.stop)

	log := []string{"redis-server exited:"}
	for lines := bufio.NewScanner(out); lines.Scan(); log = append(log, lines.Text()) {
		if strings.Contains(lines.Text(), "Ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return ""
		}
	}
	s.stop()
	return strings.Join(log, "\n")
}

func (s *server) restart() {
	var log string
	if !within(10*time.Second, func() bool { log = s.launch(); return log == "" }) {
		s.t.Fatal(log)
	}
}

// clients returns how many connections the server has, besides the one that asks.
func (s *server) clients() int {
	c, err := redis.Dial("tcp", s.addr)
	check(s.t, err)
	defer c.Close()
	list, err := redis.String(c.Do("CLIENT", "LIST"))
	check(s.t, err)
	return strings.Count(list, "\n") - 1
}

func newProxy(t *testing.T, s *server) *toxiproxy.Proxy {
	api := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	p := toxiproxy.NewProxy(api, "redis", "127.0.0.1:0", s.addr)
	check(t, p.Start())
	t.Cleanup(p.Stop)
	return p
}

// within reports whether done becomes true in time. It counts its own pauses and
// not the clock, so that time for which a loaded machine withheld the processor
// is not held against the pool.
func within(limit time.Duration, done func() bool) bool {
	const pause = 5 * time.Millisecond
	for spent := time.Duration(0); !done(); spent += pause {
		if spent >= limit {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
