// Package service reads the debug pages of a running Go program: those of
// net/http/pprof, and /debug/pools beside them. It also reads the addresses and
// headers that users give, and keeps the secrets in them out of all output.
package service

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// Options say how to reach a service. The zero value is ready to use.
type Options struct {
	Header http.Header // sent with every request
	TLS    *tls.Config
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

// A Service is a program that serves net/http/pprof. It is reached directly,
// never through a proxy or a redirect.
type Service struct {
	debug     *url.URL // the folder that holds "pprof" and "pools", with the user's query
	header    http.Header
	transport *http.Transport
}

// New returns the service at an address: its root, or any page below its
// /debug/pprof. A query in the address, such as a token, goes with every request.
func New(address string, o Options) (*Service, error) {
	u, err := ParseURL(address)
	if err != nil {
		return nil, err
	}
	path := strings.TrimRight(u.Path, "/") + "/"
	if i := strings.LastIndex(path, "/pprof/"); i >= 0 {
		path = path[:i]
	} else {
		path = strings.TrimSuffix(path, "debug/") + "debug"
	}
	query := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		return name == "seconds" || name == "debug" || name == "gc" // these would change the pages
	})
	if o.Dial == nil {
		o.Dial = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	}
	return &Service{
		debug:  &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: path + "/", RawQuery: strings.Join(query, "&")},
		header: o.Header,
		transport: &http.Transport{
			DialContext:        o.Dial,
			TLSClientConfig:    ForHost(o.TLS, o.Header.Get("Host")),
			DisableCompression: true, // compressing would make the service allocate
		},
	}, nil
}

// String returns the address of the service's pprof pages, without secrets.
func (s *Service) String() string { return s.name("pprof") }

func (s *Service) name(page string) string {
	u := s.debug.JoinPath(page)
	u.RawQuery = ""
	return Redact(u)
}

// Is reports whether two services have the same address, secrets and all.
func (s *Service) Is(other *Service) bool { return s.debug.String() == other.debug.String() }

// HostPort returns the host and port that the service's requests go to.
func (s *Service) HostPort() string { return HostPort(s.debug) }

// Close closes idle connections to the service.
func (s *Service) Close() { s.transport.CloseIdleConnections() }

// Open requests a page below /debug, such as "pprof/heap", with a query. Any
// status but 200 is an error. The caller closes the body.
func (s *Service) Open(ctx context.Context, page, query string) (io.ReadCloser, error) {
	u := s.debug.JoinPath(page)
	u.RawQuery = strings.Trim(query+"&"+u.RawQuery, "&")
	var sent atomic.Bool
	trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { sent.Store(true) }}
	req := NewRequest(http.MethodGet, u, s.header).WithContext(httptrace.WithClientTrace(ctx, trace))
	seconds := u.Query().Get("seconds")
	if seconds != "" {
		// The transport repeats a GET when a kept connection breaks, which would
		// profile the service twice. It cannot repeat one with a body, however empty.
		req.Body = io.NopCloser(strings.NewReader(""))
	}
	resp, err := s.transport.RoundTrip(req)
	switch {
	case err != nil && seconds != "" && sent.Load() && ctx.Err() == nil:
		return nil, fmt.Errorf("%s closed the connection with no answer; its WriteTimeout, or a proxy's, may be under the %s s of the profile, so try a shorter -for",
			s.name(page), seconds)
	case err != nil:
		return nil, fmt.Errorf("cannot reach %s: %w", s, err)
	case resp.StatusCode == http.StatusOK:
		return resp.Body, nil
	}
	defer resp.Body.Close()
	return nil, fmt.Errorf("%s answered %d %s%s", s.name(page), resp.StatusCode, http.StatusText(resp.StatusCode), hint(resp))
}

// hint explains an answer that is not the page.
func hint(resp *http.Response) string {
	switch {
	case resp.Header.Get("X-Go-Pprof") != "":
		reason, _ := io.ReadAll(io.LimitReader(resp.Body, 200)) // the status is the error
		return fmt.Sprintf(": %q", strings.TrimSpace(string(reason)))
	case resp.StatusCode == http.StatusNotFound:
		return "; does the service import net/http/pprof, and serve it at this address?"
	case resp.StatusCode == http.StatusUnauthorized, resp.StatusCode == http.StatusForbidden:
		return "; give credentials in the address, or as a header: -H for advise, -pprof-header for load"
	case resp.Header.Get("Location") == "":
		return ""
	}
	to, err := url.Parse(resp.Header.Get("Location"))
	if err != nil {
		return "; redirects are not followed"
	}
	to.RawQuery = ""
	return fmt.Sprintf("; redirects are not followed, and this one leads to %q", Redact(to))
}
