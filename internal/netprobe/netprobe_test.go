package netprobe

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func tcpPair(t *testing.T) (client, server net.Conn) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	client = must(net.Dial("tcp", l.Addr().String()))
	server = must(l.Accept())
	t.Cleanup(func() { client.Close(); server.Close() })
	return client, server
}

// opaque hides a connection's socket.
type opaque struct{ net.Conn }

// tickets counts the session tickets that a client takes in.
type tickets struct{ atomic.Int32 }

func (*tickets) Get(string) (*tls.ClientSessionState, bool) { return nil, false }
func (c *tickets) Put(string, *tls.ClientSessionState)      { c.Add(1) }

// secure completes a handshake. In TLS 1.3 the server asks for a client
// certificate, which makes it send its ticket after the client has finished.
func secure(t *testing.T, client, server net.Conn, version uint16) (_, _ *tls.Conn, _ *tickets) {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{DNSNames: []string{"test"}, NotAfter: time.Now().Add(time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	roots := x509.NewCertPool()
	roots.AddCert(must(x509.ParseCertificate(der)))

	cache := new(tickets)
	c := tls.Client(client, &tls.Config{ServerName: "test", RootCAs: roots, ClientSessionCache: cache, MaxVersion: version})
	s := tls.Server(server, &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}},
		ClientAuth:   tls.RequestClientCert,
	})
	errs := make(chan error)
	go func() { errs <- s.Handshake() }()
	if err := errors.Join(c.Handshake(), <-errs); err != nil {
		t.Fatal(err)
	}
	return c, s, cache
}

// eachKind runs test on each kind of connection. socket is the server's.
func eachKind(t *testing.T, test func(t *testing.T, client, server net.Conn, socket *net.TCPConn)) {
	for _, kind := range []struct {
		name    string
		hide    bool
		version uint16
	}{
		{"TCP", false, 0}, {"opaque", true, 0},
		{"TLS 1.2", false, tls.VersionTLS12}, {"TLS 1.3", false, tls.VersionTLS13}, {"TLS on opaque", true, tls.VersionTLS13},
	} {
		t.Run(kind.name, func(t *testing.T) {
			client, server := tcpPair(t)
			socket := server.(*net.TCPConn)
			if kind.hide {
				client = opaque{client}
			}
			if kind.version != 0 {
				client, server, _ = secure(t, client, server, kind.version)
			}
			test(t, client, server, socket)
		})
	}
}

// firstError probes until the news has crossed the loopback interface.
func firstError(t *testing.T, conn net.Conn) error {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
		if err := Quiet(t.Context(), conn); err != nil {
			return err
		}
	}
	return nil
}

func TestSoundConnectionStaysUsable(t *testing.T) {
	eachKind(t, func(t *testing.T, client, server net.Conn, _ *net.TCPConn) {
		for range 3 {
			if err := Quiet(t.Context(), client); err != nil {
				t.Fatal(err)
			}
			for _, way := range [][2]net.Conn{{client, server}, {server, client}} {
				must(way[0].Write([]byte("hello")))
				got := make([]byte, 5)
				if _, err := io.ReadFull(way[1], got); err != nil || string(got) != "hello" {
					t.Fatalf("after a probe, read %q, %v", got, err)
				}
			}
		}
	})
}

func TestOldDeadlineIsNoFault(t *testing.T) {
	eachKind(t, func(t *testing.T, client, server net.Conn, _ *net.TCPConn) {
		if err := errors.Join(client.SetDeadline(time.Unix(1, 0)), Quiet(t.Context(), client)); err != nil {
			t.Fatal(err)
		}
		must(server.Write([]byte("x")))
		if err := firstError(t, client); !errors.Is(err, ErrUnread) {
			t.Errorf("got %v, want %v", err, ErrUnread)
		}
	})
}

func TestHalfReadReply(t *testing.T) {
	eachKind(t, func(t *testing.T, client, server net.Conn, _ *net.TCPConn) {
		must(server.Write([]byte("ab")))
		must(client.Read(make([]byte, 1))) // TLS now holds the rest, and the socket is empty
		if err := firstError(t, client); !errors.Is(err, ErrUnread) {
			t.Errorf("got %v, want %v", err, ErrUnread)
		}
	})
}

func TestPeerClosed(t *testing.T) {
	eachKind(t, func(t *testing.T, client, server net.Conn, _ *net.TCPConn) {
		server.Close()
		if err := firstError(t, client); !errors.Is(err, io.EOF) {
			t.Errorf("got %v, want EOF", err)
		}
	})
}

func TestPeerReset(t *testing.T) {
	eachKind(t, func(t *testing.T, client, _ net.Conn, socket *net.TCPConn) {
		if err := errors.Join(socket.SetLinger(0), socket.Close()); err != nil {
			t.Fatal(err)
		}
		if err := firstError(t, client); err == nil || errors.Is(err, ErrUnread) {
			t.Errorf("got %v, want a reset", err)
		}
	})
}

func TestClosedHere(t *testing.T) {
	eachKind(t, func(t *testing.T, client, _ net.Conn, _ *net.TCPConn) {
		client.Close()
		if err := Quiet(t.Context(), client); !errors.Is(err, net.ErrClosed) {
			t.Errorf("got %v, want %v", err, net.ErrClosed)
		}
	})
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
	client, server := tcpPair(t)
	if err := Quiet(t.Context(), tls.Client(client, &tls.Config{ServerName: "test"})); err != nil {
		t.Fatal(err)
	}
	client.Close()
	if sent := must(io.ReadAll(server)); len(sent) > 0 {
		t.Errorf("the probe sent %d bytes", len(sent))
	}
}

func TestDoneContext(t *testing.T) {
	client, _ := tcpPair(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Quiet(ctx, client); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}
