package netprobe

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

var longAgo = time.Unix(1, 0)

func want(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// firstError checks until the news has reached the client.
func firstError(check func() error) error {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// bothWays runs test with the check of a Probe that has seen one use, and with Quiet.
func bothWays(t *testing.T, test func(t *testing.T, client, server, transport net.Conn, check func() error)) {
	t.Run("Probe", func(t *testing.T) {
		eachKind(t, func(t *testing.T, client, server, transport net.Conn) {
			p := Watch(client, new(Trials))
			want(t, p.AfterUse(), nil)
			test(t, client, server, transport, func() error { return p.BeforeUse(t.Context()) })
		})
	})
	t.Run("Quiet", func(t *testing.T) {
		eachKind(t, func(t *testing.T, client, server, transport net.Conn) {
			test(t, client, server, transport, func() error { return Quiet(t.Context(), client) })
		})
	})
}

func TestSoundConnectionStaysUsable(t *testing.T) {
	bothWays(t, func(t *testing.T, client, server, _ net.Conn, check func() error) {
		for range 3 {
			want(t, check(), nil)
			exchange(t, client, server)
		}
	})
}

func TestLateReply(t *testing.T) {
	bothWays(t, func(t *testing.T, _, server, _ net.Conn, check func() error) {
		send(server, "x")
		want(t, firstError(check), ErrUnread)
	})
}

func TestHalfReadReply(t *testing.T) {
	bothWays(t, func(t *testing.T, client, server, _ net.Conn, check func() error) {
		send(server, "ab")
		receive(t, client, "a") // a layer with a buffer now holds the rest
		want(t, firstError(check), ErrUnread)
	})
}

func TestPeerClosed(t *testing.T) {
	bothWays(t, func(t *testing.T, _, server, transport net.Conn, check func() error) {
		if _, ok := transport.(*net.TCPConn); !ok {
			server = transport // TLS would wait for its farewell to be read
		}
		server.Close()
		want(t, firstError(check), io.EOF)
	})
}

func TestPeerReset(t *testing.T) {
	bothWays(t, func(t *testing.T, _, _, transport net.Conn, check func() error) {
		if socket, ok := transport.(*net.TCPConn); ok {
			want(t, socket.SetLinger(0), nil)
		}
		transport.Close()
		if err := firstError(check); err == nil || errors.Is(err, ErrUnread) {
			t.Errorf("got %v, want a reset", err)
		}
	})
}

func TestClosedHere(t *testing.T) {
	bothWays(t, func(t *testing.T, client, server, _ net.Conn, check func() error) {
		go func() { _, _ = io.Copy(io.Discard, server) }()
		client.Close()
		if check() == nil {
			t.Error("a closed connection passed")
		}
	})
}

func TestDeadlineThatPassedInUse(t *testing.T) {
	eachKind(t, func(t *testing.T, client, _, _ net.Conn) {
		p := Watch(client, new(Trials))
		want(t, client.SetReadDeadline(longAgo), nil)
		want(t, p.AfterUse(), os.ErrDeadlineExceeded)
	})
}

func TestOldDeadlineIsNoFaultToQuiet(t *testing.T) {
	eachKind(t, func(t *testing.T, client, _, _ net.Conn) {
		want(t, errors.Join(client.SetDeadline(longAgo), Quiet(t.Context(), client)), nil)
	})
}

func TestDeadlinesAreCleared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := pipePair(t)
		client = seal(client)
		want(t, client.SetDeadline(time.Now().Add(time.Second)), nil)
		p := Watch(client, new(Trials))
		for range 2 {
			time.Sleep(time.Hour)
			want(t, p.BeforeUse(t.Context()), nil)
			exchange(t, client, server)
			want(t, client.SetDeadline(time.Now().Add(time.Second)), nil)
			want(t, p.AfterUse(), nil)
		}
	})
}

func TestGreetingWaitsForTheFirstUser(t *testing.T) {
	eachKind(t, func(t *testing.T, client, server, _ net.Conn) {
		p := Watch(client, new(Trials))
		unused := WithHistory(t.Context(), History{Trials: new(Trials), Unused: true})
		send(server, "hello")
		for range 3 {
			time.Sleep(time.Millisecond)
			want(t, errors.Join(p.BeforeUse(t.Context()), Quiet(unused, client)), nil)
		}
		receive(t, client, "hello")
	})
}

func TestEndBehindAGreeting(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux is asked")
	}
	client, server := tcpPair(t)
	p := Watch(client, new(Trials))
	must(io.WriteString(server, "hello"))
	server.Close()
	want(t, firstError(func() error { return p.BeforeUse(t.Context()) }), io.EOF)
}

func TestWriteDeadline(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux is asked")
	}
	client, _ := tcpPair(t)
	p := Watch(client, new(Trials))
	want(t, client.SetWriteDeadline(longAgo), nil)
	want(t, p.AfterUse(), nil) // nothing was cut short

	for written := 0; written == 0; { // the server reads nothing
		want(t, client.SetWriteDeadline(time.Now().Add(20*time.Millisecond)), nil)
		written, _ = client.Write(make([]byte, 32<<20))
	}
	want(t, p.AfterUse(), os.ErrDeadlineExceeded)
}

func TestFailedTLSWriteIsFinal(t *testing.T) {
	rawClient, rawServer := tcpPair(t)
	client, _, _ := secure(t, rawClient, rawServer, tls.VersionTLS12)
	p := Watch(client, new(Trials))
	want(t, client.SetWriteDeadline(longAgo), nil)
	_, err := client.Write([]byte("x"))
	want(t, err, os.ErrDeadlineExceeded)
	want(t, client.SetWriteDeadline(time.Time{}), nil)
	want(t, p.AfterUse(), os.ErrDeadlineExceeded)
}

func TestSessionTicketIsNoReply(t *testing.T) {
	rawClient, rawServer := tcpPair(t)
	client, _, cache := secure(t, rawClient, rawServer, tls.VersionTLS13)
	if cache.Load() != 0 {
		t.Fatal("the handshake took in the ticket, which leaves nothing to test")
	}
	for start := time.Now(); cache.Load() == 0; {
		if err := Quiet(t.Context(), client); err != nil || time.Since(start) > time.Minute {
			t.Fatalf("no ticket was taken in: %v", err)
		}
	}
}

func TestNoHandshakeIsStarted(t *testing.T) {
	for _, hide := range []bool{false, true} {
		raw, server := tcpPair(t)
		var client net.Conn = tls.Client(raw, &tls.Config{ServerName: "test"})
		if hide {
			client = &framed{Conn: client, scratch: make([]byte, 64)}
		}
		p := Watch(client, new(Trials))
		want(t, errors.Join(Quiet(t.Context(), client), p.AfterUse(), p.BeforeUse(t.Context())), nil)
		raw.Close()
		if sent := must(io.ReadAll(server)); len(sent) > 0 {
			t.Errorf("the probe sent %d bytes", len(sent))
		}
	}
}

func TestLayersAddedAtFirstUse(t *testing.T) {
	raw, server := tcpPair(t)
	client := new(buffered)
	p := Watch(client, new(Trials))
	client.Conn, client.in = raw, bufio.NewReader(raw)
	send(server, "ab")
	receive(t, client, "a")
	want(t, p.AfterUse(), ErrUnread)
}

func TestWrapperWithoutDeadlines(t *testing.T) {
	for _, pair := range []func(*testing.T) (_, _ net.Conn){tcpPair, pipePair} {
		raw, server := pair(t)
		for _, client := range []net.Conn{refuses{raw}, ignores{raw}, seal(refuses{raw})} {
			p := Watch(client, new(Trials))
			want(t, errors.Join(Quiet(t.Context(), client), p.AfterUse(), p.BeforeUse(t.Context())), nil)
			exchange(t, client, server)
		}
		server.Close()
		for _, client := range []net.Conn{refuses{raw}, ignores{raw}} {
			want(t, firstError(func() error { return Quiet(t.Context(), client) }), io.EOF)
		}
	}
}

func TestHarmfulReadIsTriedOnce(t *testing.T) {
	for _, c := range []struct {
		failure error
		spoil   func(net.Conn) net.Conn
	}{
		{errStuck, func(c net.Conn) net.Conn { return ignores{c} }},
		{errHarmed, func(c net.Conn) net.Conn { return &fragile{Conn: c} }},
		{errHarmed, func(c net.Conn) net.Conn { return closesAtTimeout{c} }},
	} {
		synctest.Test(t, func(t *testing.T) {
			trials := new(Trials)
			first, _ := pipePair(t)
			want(t, Watch(seal(c.spoil(first)), trials).AfterUse(), c.failure)

			second, server := pipePair(t)
			second = seal(c.spoil(second))
			p := Watch(second, trials)
			want(t, errors.Join(p.AfterUse(), p.BeforeUse(t.Context())), nil)
			exchange(t, second, server)
		})
	}
}

func TestQuietHeedsItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := pipePair(t)
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		start := time.Now()
		want(t, Quiet(ctx, seal(ignores{client})), context.DeadlineExceeded)
		if took := time.Since(start); took != 100*time.Millisecond {
			t.Errorf("it took %v", took)
		}
		want(t, Quiet(ctx, client), context.DeadlineExceeded)
	})
}

// readInBackground returns once a goroutine is reading conn, which is on socket.
func readInBackground(t *testing.T, conn, socket net.Conn) <-chan error {
	calls := callsOn(rawConn(socket))
	if !calls.known() {
		t.Fatal("this Go release hides whether a Read is under way; update callsOn")
	}
	result := make(chan error, 1)
	go func() { _, err := conn.Read(make([]byte, 1)); result <- err }()
	for !calls.pending(reading) {
		runtime.Gosched()
	}
	return result
}

func TestAbandonedRead(t *testing.T) {
	client, _ := tcpPair(t)
	p := Watch(client, new(Trials))
	readInBackground(t, client, client)
	want(t, p.AfterUse(), ErrBusy)
}

func TestOwnReaderIsLeftAlone(t *testing.T) {
	check := func(t *testing.T, client, server net.Conn, read <-chan error) {
		p := Watch(client, new(Trials))
		want(t, errors.Join(p.AfterUse(), p.BeforeUse(t.Context()), Quiet(t.Context(), client)), nil)
		send(server, "x")
		want(t, <-read, nil)
	}
	client, server := tcpPair(t)
	check(t, embeds{client}, server, readInBackground(t, client, client))

	type withReader struct {
		net.Conn
		replies chan error
	}
	client, server = pipePair(t)
	c := withReader{client, make(chan error)}
	go func() { _, err := c.Read(make([]byte, 1)); c.replies <- err }()
	check(t, c, server, c.replies)
}

func TestPipeDeadlineIsKnown(t *testing.T) {
	client, _ := pipePair(t)
	if _, known := pipeDeadlinePassed(client); !known {
		t.Error("this Go release hides the deadline of a net.Pipe; update pipeDeadlinePassed")
	}
}

func TestUnusualShapes(t *testing.T) {
	type fromIOPipe struct {
		net.Conn
		out io.ReadCloser
	}
	type pair struct {
		net.Conn
		peer net.Conn
	}
	client, server := pipePair(t)
	out, _ := io.Pipe()
	for _, conn := range []net.Conn{embeds{}, (*net.TCPConn)(nil), fromIOPipe{client, out}} {
		p := Watch(conn, new(Trials))
		want(t, errors.Join(p.AfterUse(), p.BeforeUse(t.Context()), Quiet(t.Context(), conn)), nil)
		if p.bottom != nil {
			t.Errorf("a %T is asked", conn)
		}
	}
	loop := &pair{Conn: client}
	loop.peer = loop
	for _, conn := range []net.Conn{loop, &pair{client, server}} {
		if got := layersOf(conn).bottom; got != conn {
			t.Errorf("the bottom is a %T", got)
		}
	}
}
