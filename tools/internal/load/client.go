package load

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/service"
)

// A client is how requests reach their servers. Nothing changes it once made.
type client struct {
	timeout time.Duration
	follow  bool // redirects
	tls     *tls.Config
	dial    func(ctx context.Context, network, address string) (net.Conn, error) // nil: TCP

	elsewhere *http.Transport // for redirects to other servers
}

func newClient(cmd *cli.Command) (*client, error) {
	c := &client{timeout: cmd.Duration("timeout"), follow: cmd.Bool("L"), tls: &tls.Config{InsecureSkipVerify: cmd.Bool("k")}}
	for _, name := range []string{"cert", "key", "cacert", "unix-socket", "requests"} {
		if cmd.IsSet(name) && cmd.String(name) == "" {
			return nil, cli.Usagef("-%s needs a file", name)
		}
	}
	if cert := cmd.String("cert"); cert != "" {
		pair, err := tls.LoadX509KeyPair(cert, cmp.Or(cmd.String("key"), cert))
		if err != nil {
			return nil, fmt.Errorf("-cert and -key take a certificate and its unencrypted key, in PEM: %w", err)
		}
		// As curl does, offer it whichever authorities the server says that it accepts.
		c.tls.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	} else if cmd.IsSet("key") {
		return nil, cli.Usagef("-key needs -cert")
	}
	if path := cmd.String("cacert"); path != "" {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("-cacert: %w", err)
		}
		if c.tls.RootCAs = x509.NewCertPool(); !c.tls.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("-cacert: %s holds no certificate in PEM", path)
		}
	}
	if path := cmd.String("unix-socket"); path != "" {
		c.dial = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		}
	}
	c.elsewhere = c.newTransport("")
	return c, nil
}

// With no Proxy function, the environment's proxy variables are ignored.
func (c *client) newTransport(host string) *http.Transport {
	return &http.Transport{
		DialContext:         c.dial,
		TLSClientConfig:     service.ForHost(c.tls, host),
		ForceAttemptHTTP2:   true,
		DisableCompression:  true, // decompressing would take the generator's time
		MaxIdleConnsPerHost: maxConnections,
	}
}

// A place is what the requests on one connection have in common.
type place struct {
	scheme, address string
	host            string // the Host header, if the user gave one
}

// An origin opens connections to a place.
type origin struct {
	place
	transport *http.Transport
}

func (c *client) newOrigin(p place) *origin { return &origin{p, c.newTransport(p.host)} }

func (o *origin) connect(ctx context.Context) (*http.ClientConn, error) {
	return o.transport.NewClientConn(ctx, o.scheme, o.address)
}

// probe checks that the origin takes connections. It sends no request, so the
// target's own count of requests matches ours.
func (o *origin) probe(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, max(timeout, 2*time.Second))
	defer cancel()
	conn, err := o.connect(ctx)
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("cannot trust %s://%s: %w; -cacert names an authority, and -k skips this check", o.scheme, o.address, err)
	}
	if err != nil {
		return fmt.Errorf("cannot connect to %s://%s: %w; is the target running?", o.scheme, o.address, err)
	}
	_ = conn.Close() // the server may have closed first
	return nil
}
