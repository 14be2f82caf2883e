package load

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	vegeta "github.com/tsenart/vegeta/v12/lib"

	"github.com/repool/repool/tools/internal/service"
)

// An endpoint is one URL and how to ask it. Nothing changes it once made.
type endpoint struct {
	url       *url.URL
	address   string        // host and port to dial
	request   *http.Request // copied for each send
	transport *http.Transport
	timeout   time.Duration
	follow    bool
}

func newEndpoint(u *url.URL, p *plan) (*endpoint, error) {
	target := vegeta.Target{Method: p.method, URL: u.String(), Header: p.header, Body: p.body}
	request, err := target.Request()
	if err != nil {
		return nil, err
	}
	return &endpoint{
		url:     u,
		address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme])),
		request: request,
		timeout: p.timeout,
		follow:  p.follow,
		// With no Proxy function, the environment's proxy variables are ignored.
		transport: &http.Transport{
			TLSClientConfig:     &tls.Config{InsecureSkipVerify: p.insecure},
			ForceAttemptHTTP2:   true,
			DisableCompression:  true,
			MaxIdleConnsPerHost: maxConnections,
		},
	}, nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// probe checks that the endpoint takes connections. It sends no request, so
// the target's own count of requests matches ours.
func (e *endpoint) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, max(e.timeout, 2*time.Second))
	defer cancel()
	conn, err := e.transport.NewClientConn(ctx, e.url.Scheme, e.address)
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("cannot trust %s: %w; -k skips this check", service.Redact(e.url), err)
	}
	if err != nil {
		return fmt.Errorf("cannot connect to %s: %w; is the target running?", service.Redact(e.url), err)
	}
	return conn.Close()
}

// A worker sends one request at a time on a connection of its own. One
// goroutine uses it at a time.
//
// It does not go through [http.Transport.RoundTrip], which sends a request
// again when a kept connection breaks. That would hide errors, and the target
// would see more requests than were counted.
type worker struct {
	*endpoint
	client http.Client
	conn   *http.ClientConn // nil until the first request
}

func newWorker(e *endpoint) *worker {
	w := &worker{endpoint: e}
	w.client.Transport = w
	w.client.CheckRedirect = func(_ *http.Request, via []*http.Request) error {
		switch {
		case !e.follow:
			return http.ErrUseLastResponse
		case len(via) > maxRedirects:
			return errRedirects
		}
		return nil
	}
	return w
}

const maxRedirects = 10

var errRedirects = errors.New("too many redirects")

// send makes one request and reads the whole answer.
func (w *worker) send(ctx context.Context) (status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, w.timeout)
	defer cancel()
	req := w.request.WithContext(ctx)
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return 0, err
		}
	}
	resp, err := w.client.Do(req)
	if err == nil {
		status = resp.StatusCode
		// After a switch of protocols the body is the connection, which has no end.
		if status != http.StatusSwitchingProtocols {
			_, err = io.Copy(io.Discard, resp.Body)
		}
		resp.Body.Close()
	}
	if err != nil || resp.Close {
		w.hangUp()
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return status, err
}

// RoundTrip sends req on the worker's connection, which it opens if need be.
func (w *worker) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Host != w.request.URL.Host || req.URL.Scheme != w.url.Scheme {
		return w.transport.RoundTrip(req) // a redirect that -L allows
	}
	if w.conn == nil || w.conn.Reserve() != nil {
		w.hangUp()
		conn, err := w.transport.NewClientConn(req.Context(), w.url.Scheme, w.address)
		if err != nil {
			return nil, err
		}
		w.conn = conn
	}
	return w.conn.RoundTrip(req)
}

func (w *worker) hangUp() {
	if w.conn != nil {
		w.conn.Close()
		w.conn = nil
	}
}
