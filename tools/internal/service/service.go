// Package service reads the debug pages of a running Go program: those of
// net/http/pprof, and /debug/pools beside them.
package service

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// ParseURL reads an HTTP address as people type it: the scheme may be left
// out, and ":6060" means that port on this machine.
func ParseURL(address string) (*url.URL, error) {
	text := strings.TrimSpace(address)
	if strings.HasPrefix(text, ":") {
		text = "localhost" + text
	}
	if scheme, _, ok := strings.Cut(text, "://"); !ok || strings.ContainsAny(scheme, "/?") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%q is not a URL: %w", address, errors.Unwrap(err))
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an http or https URL", address)
	}
	if u.Hostname() == "" {
		return nil, fmt.Errorf("the URL %q has no host", address)
	}
	if port := u.Port(); port != "" {
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return nil, fmt.Errorf("the URL %q has a port outside 1 to 65535", address)
		}
	}
	// Package url escapes a space in the path, but one in the query would break the request line.
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u, nil
}

// A Service is a program that serves net/http/pprof. It is reached directly,
// never through a proxy or a redirect.
type Service struct {
	debug  *url.URL // the folder that holds "pprof" and "pools"
	client *http.Client
}

// New returns the service at an address: its root, or any page below its
// /debug/pprof. With insecure, its certificate is not checked.
func New(address string, insecure bool) (*Service, error) {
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
	return &Service{
		debug: &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: path},
		client: &http.Client{
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Transport: &http.Transport{
				DialContext:        (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
				TLSClientConfig:    &tls.Config{InsecureSkipVerify: insecure},
				DisableCompression: true, // compressing would make the service allocate
			},
		},
	}, nil
}

// String returns the address of the service's pprof pages, without credentials.
func (s *Service) String() string { return Redact(s.debug.JoinPath("pprof")) }

// Host returns the host and port as they were given.
func (s *Service) Host() string { return s.debug.Host }

// Close closes idle connections to the service.
func (s *Service) Close() { s.client.CloseIdleConnections() }

// Open requests a page below /debug, such as "pprof/heap", with a query. Any
// status but 200 is an error. The caller closes the body.
func (s *Service) Open(ctx context.Context, page, query string) (io.ReadCloser, error) {
	u := s.debug.JoinPath(page)
	u.RawQuery = query
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", s, errors.Unwrap(err))
	}
	if resp.StatusCode == http.StatusOK {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	hint := ""
	switch {
	case resp.Header.Get("X-Go-Pprof") != "":
		reason, _ := io.ReadAll(io.LimitReader(resp.Body, 200)) // the status is the error
		hint = fmt.Sprintf(": %q", strings.TrimSpace(string(reason)))
	case resp.StatusCode == http.StatusNotFound:
		hint = "; does the service import net/http/pprof, and serve it at this address?"
	case resp.Header.Get("Location") != "":
		to, _, _ := strings.Cut(resp.Header.Get("Location"), "?") // a login page's query holds secrets
		hint = fmt.Sprintf("; redirects are not followed, and this one leads to %q", to)
	}
	return nil, fmt.Errorf("%s answered %d %s%s", Redact(u), resp.StatusCode, http.StatusText(resp.StatusCode), hint)
}
