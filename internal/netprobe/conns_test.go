package netprobe

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/textproto"
	"os"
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

// embeds has the methods of a net.Conn and no others.
type embeds struct{ net.Conn }

// signals has channels, none of which brings it bytes.
type signals struct {
	net.Conn
	Closed chan bool
	Slots  chan int
	Log    chan<- string
}

// refuses takes no deadlines, like a channel of an SSH connection.
type refuses struct{ net.Conn }

func (refuses) SetDeadline(time.Time) error     { return errors.ErrUnsupported }
func (refuses) SetReadDeadline(time.Time) error { return errors.ErrUnsupported }

// ignores takes deadlines and does nothing with them.
type ignores struct{ net.Conn }

func (ignores) SetDeadline(time.Time) error     { return nil }
func (ignores) SetReadDeadline(time.Time) error { return nil }

// sealed keeps its connection where no search of its fields finds it.
type sealed struct{ conn func() net.Conn }

func seal(c net.Conn) net.Conn { return &sealed{func() net.Conn { return c }} }

func (s *sealed) Read(b []byte) (int, error)         { return s.conn().Read(b) }
func (s *sealed) Write(b []byte) (int, error)        { return s.conn().Write(b) }
func (s *sealed) Close() error                       { return s.conn().Close() }
func (s *sealed) LocalAddr() net.Addr                { return s.conn().LocalAddr() }
func (s *sealed) RemoteAddr() net.Addr               { return s.conn().RemoteAddr() }
func (s *sealed) SetDeadline(t time.Time) error      { return s.conn().SetDeadline(t) }
func (s *sealed) SetReadDeadline(t time.Time) error  { return s.conn().SetReadDeadline(t) }
func (s *sealed) SetWriteDeadline(t time.Time) error { return s.conn().SetWriteDeadline(t) }

// buffered reads through a bufio.Reader in an unexported field.
type buffered struct {
	net.Conn
	in io.Reader
}

func (b buffered) Read(p []byte) (int, error) { return b.in.Read(p) }

// textual reads through package textproto.
type textual struct {
	net.Conn
	text *textproto.Conn
}

func (c textual) Read(p []byte) (int, error) { return c.text.R.Read(p) }

// framed reads all that has come, and keeps what its caller has no room for.
type framed struct {
	net.Conn
	scratch, rest []byte
}

func (f *framed) Read(p []byte) (int, error) {
	if len(f.rest) == 0 {
		n, err := f.Conn.Read(f.scratch)
		if err != nil {
			return 0, err
		}
		f.rest = f.scratch[:n]
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

// fragile never recovers from an error, like a WebSocket.
type fragile struct {
	net.Conn
	err error
}

func (f *fragile) Read(p []byte) (n int, err error) {
	if f.err == nil {
		n, f.err = f.Conn.Read(p)
	}
	return n, f.err
}

// closesAtTimeout is like another kind of WebSocket.
type closesAtTimeout struct{ net.Conn }

func (c closesAtTimeout) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, errors.Join(net.ErrClosed, c.Close())
	}
	return n, err
}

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
		Certificates:           []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}},
		ClientAuth:             tls.RequestClientCert,
		SessionTicketsDisabled: client.LocalAddr().Network() == "pipe", // it has no room for one
	})
	errs := make(chan error)
	go func() { errs <- s.Handshake() }()
	if err := errors.Join(c.Handshake(), <-errs); err != nil {
		t.Fatal(err)
	}
	return c, s, cache
}

func pipePair(t *testing.T) (client, server net.Conn) {
	client, server = net.Pipe()
	t.Cleanup(func() { client.Close(); server.Close() })
	return client, server
}

// A layer goes on top of both ends of a connection.
type layer func(t *testing.T, client, server net.Conn) (_, _ net.Conn)

func wrap(f func(net.Conn) net.Conn) layer {
	return func(_ *testing.T, client, server net.Conn) (_, _ net.Conn) { return f(client), server }
}

func withTLS(version uint16) layer {
	return func(t *testing.T, client, server net.Conn) (_, _ net.Conn) {
		c, s, _ := secure(t, client, server, version)
		return c, s
	}
}

var (
	embed = wrap(func(c net.Conn) net.Conn { return embeds{c} })
	tls13 = withTLS(tls.VersionTLS13)
)

// eachKind runs test on each kind of connection that can be checked. transport is
// the bottom of the server's end.
func eachKind(t *testing.T, test func(t *testing.T, client, server, transport net.Conn)) {
	for name, stack := range map[string][]layer{
		"bare":             nil,
		"embedded":         {embed},
		"with channels":    {wrap(func(c net.Conn) net.Conn { return &signals{Conn: c} })},
		"sealed":           {wrap(seal)},
		"buffered":         {wrap(func(c net.Conn) net.Conn { return buffered{c, bufio.NewReader(c)} })},
		"textproto":        {wrap(func(c net.Conn) net.Conn { return textual{c, textproto.NewConn(c)} })},
		"framed":           {wrap(func(c net.Conn) net.Conn { return &framed{Conn: c, scratch: make([]byte, 64)} })},
		"fragile":          {wrap(func(c net.Conn) net.Conn { return &fragile{Conn: c} })},
		"TLS 1.2":          {withTLS(tls.VersionTLS12)},
		"TLS 1.3":          {tls13},
		"TLS in a wrapper": {tls13, embed},
		"TLS on a wrapper": {embed, tls13},
		"TLS on sealed":    {wrap(seal), tls13},
	} {
		for network, pair := range map[string]func(*testing.T) (_, _ net.Conn){"TCP": tcpPair, "pipe": pipePair} {
			t.Run(name+"/"+network, func(t *testing.T) {
				client, server := pair(t)
				transport := server
				for _, add := range stack {
					client, server = add(t, client, server)
				}
				test(t, client, server, transport)
			})
		}
	}
}

// send writes in the background, as a pipe has no room.
func send(conn net.Conn, text string) { go func() { _, _ = io.WriteString(conn, text) }() }

func receive(t *testing.T, conn net.Conn, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
		t.Fatalf("read %q, %v; want %q", got, err, want)
	}
}

func exchange(t *testing.T, client, server net.Conn) {
	t.Helper()
	go func() {
		request := make([]byte, 4)
		if _, err := io.ReadFull(server, request); err == nil && string(request) == "ping" {
			_, _ = io.WriteString(server, "pong")
		}
	}()
	must(io.WriteString(client, "ping"))
	receive(t, client, "pong")
}
