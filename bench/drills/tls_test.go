package drills

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/repool/repool/resource"
)

// selfSigned writes a certificate for 127.0.0.1 and its key to one file.
func selfSigned(t *testing.T) (file string, roots *x509.CertPool) {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)

	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	file, roots = filepath.Join(t.TempDir(), "server.pem"), x509.NewCertPool()
	check(t, os.WriteFile(file, text, 0o600))
	roots.AppendCertsFromPEM(text)
	return file, roots
}

// tickets counts the session tickets that a client takes in.
type tickets struct{ atomic.Int32 }

func (*tickets) Get(string) (*tls.ClientSessionState, bool) { return nil, false }
func (c *tickets) Put(string, *tls.ClientSessionState)      { c.Add(1) }

func tlsServer(t *testing.T) (*server, *x509.CertPool) {
	file, roots := selfSigned(t)
	s, log := newServer(t, func(port string) []string {
		return []string{"--port", "0", "--tls-port", port, "--tls-cert-file", file, "--tls-key-file", file, "--tls-auth-clients", "no"}
	})
	if s == nil {
		lacking(t, "a redis-server built with TLS; "+log)
	}
	return s, roots
}

func TestRestartWhileIdleFailsNoRequestOverTLS(t *testing.T) {
	s, roots := tlsServer(t)
	restartWhileIdle(t, s, &tls.Dialer{Config: &tls.Config{RootCAs: roots}})
}

// OpenSSL sends its session tickets after the handshake, where they look like a
// reply to anything that sees only the socket.
func TestPingConnWithOpenSSL(t *testing.T) {
	s, roots := tlsServer(t)
	cache := new(tickets)
	dial := func() net.Conn {
		conn, err := tls.Dial("tcp", s.addr, &tls.Config{RootCAs: roots, ClientSessionCache: cache})
		check(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	fails := func(conn net.Conn) bool {
		return within(patience, func() bool { return resource.PingConn(t.Context(), conn) != nil })
	}

	conn := dial()
	if !within(patience, func() bool { check(t, resource.PingConn(t.Context(), conn)); return cache.Load() > 0 }) {
		t.Fatal("no ticket came")
	}
	commands := redis.NewConn(conn, patience, patience)
	if reply, err := redis.String(commands.Do("ECHO", "hello")); reply != "hello" {
		t.Fatalf("after a Ping, got %q, %v", reply, err)
	}
	check(t, commands.Send("ECHO", "never read"))
	check(t, commands.Flush())
	if !fails(conn) {
		t.Error("Ping passes over an unread reply")
	}

	conn = dial()
	s.stop()
	if !fails(conn) {
		t.Error("Ping passes over a dead server")
	}
}
