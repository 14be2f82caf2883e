package service

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// ParseURL reads an HTTP address as people type it: the scheme may be left
// out, and ":6060" means that port on this machine.
//
// An error never quotes the address: in one that is malformed, any part may be
// a password. The caller says which address it was.
func ParseURL(address string) (*url.URL, error) {
	text := strings.TrimSpace(address)
	if host, _, _ := strings.Cut(text, "/"); strings.HasPrefix(host, ":") && !strings.Contains(host, "@") {
		text = "localhost" + text
	}
	if scheme, _, ok := strings.Cut(text, "://"); !ok || strings.ContainsAny(scheme, ":/?") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		cause := quoted.ReplaceAllString(errors.Unwrap(err).Error(), "")
		if strings.Contains(text, "@") {
			cause += "; in a password, write / ? # and % as %2F %3F %23 and %25"
		}
		return nil, fmt.Errorf("not a URL: %s", cause)
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("not an http or https URL")
	}
	if u.Hostname() == "" {
		return nil, errors.New("the URL has no host")
	}
	if port := u.Port(); port != "" {
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return nil, errors.New("the URL has a port outside 1 to 65535")
		}
	}
	// Package url escapes a space in the path, but one in the query would break the request line.
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u, nil
}

var quoted = regexp.MustCompile(` ?\(?".*"\)?`)

// HostPort returns the host and port that a request for u goes to.
func HostPort(u *url.URL) string {
	standard := "80"
	if u.Scheme == "https" {
		standard = "443"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), standard))
}

const hidden = "xxxxx" // as in url.URL.Redacted

// Redact returns a URL that is fit to print and to save. It hides the user and
// the password, either of which may be a token, every value in the query, and
// each part of the path that could be a token.
func Redact(u *url.URL) string {
	safe := url.URL{Scheme: u.Scheme, Host: u.Host} // a fragment is never sent
	if u.User != nil {
		safe.User = url.User(hidden)
	}
	segments := strings.Split(u.EscapedPath(), "/")
	for i, s := range segments {
		if couldBeToken(s) {
			segments[i] = hidden
		}
	}
	text := safe.String() + strings.Join(segments, "/")
	if u.RawQuery == "" {
		return text
	}
	parameters := strings.Split(u.RawQuery, "&")
	for i, p := range parameters {
		// Without a value, or with base64's padding for one, the name is the secret.
		if name, value, _ := strings.Cut(p, "="); strings.Trim(value, "=") == "" || couldBeToken(name) {
			parameters[i] = hidden
		} else {
			parameters[i] = name + "=" + hidden
		}
	}
	return text + "?" + strings.Join(parameters, "&")
}

// couldBeToken reports whether a part of an address is more than a name or a
// number: it holds a value or a password, or is long and looks random.
func couldBeToken(s string) bool {
	return strings.ContainsAny(s, "=;") || strings.Index(s, "@") > 0 ||
		len(s) >= 16 && strings.ContainsAny(s, "0123456789") || longWord.MatchString(s)
}

var longWord = regexp.MustCompile(`[A-Za-z]{24}`)
