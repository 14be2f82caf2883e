package service

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		":6060":                                 "http://localhost:6060/debug/pprof",
		" localhost:6060/ ":                     "http://localhost:6060/debug/pprof",
		"HTTPS://[::1]:6060/debug":              "https://[::1]:6060/debug/pprof",
		"http://a.test/debug/pprof":             "http://a.test/debug/pprof",
		"http://a.test/debug/pprof/heap?gc=1#x": "http://a.test/debug/pprof",
		"http://a.test/admin":                   "http://a.test/admin/debug/pprof",
		"http://a.test/admin/pprof/":            "http://a.test/admin/pprof",
		"http://ann:secret@a.test":              "http://xxxxx@a.test/debug/pprof",
	} {
		if s, err := New(address, Options{}); err != nil || s.String() != want {
			t.Errorf("New(%q) = %v, %v; want %s", address, s, err, want)
		}
	}
	for _, address := range []string{"", "http://", "file:///x", "a.test:99999", "a b:1"} {
		if s, err := New(address, Options{}); err == nil {
			t.Errorf("New(%q) = %v, want an error", address, s)
		}
	}
}

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"a.test/find?q=red shoes&page=2": "http://a.test/find?q=xxxxx&page=xxxxx",
		"s3@a.test":                      "http://xxxxx@a.test",
		":s3@a.test":                     "http://xxxxx@a.test",
		"s3:@a.test/#access_token=s3":    "http://xxxxx@a.test/",
		"a.test?code=s3=&dsn=postgres://a:s3@db&s3&czM=":   "http://a.test?code=xxxxx&dsn=xxxxx&xxxxx&xxxxx",
		"a.test/v2/users/1234/notification-settings/@me":   "http://a.test/v2/users/1234/notification-settings/@me",
		"a.test/bot123456:AAF-x9s3s3s3/send;jsessionid=s3": "http://a.test/xxxxx/xxxxx",
		"a.test/hook/QwErTyUiOpAsDfGhJkLzXcVb":             "http://a.test/hook/xxxxx",
		"ann:12/s3@a.test":                                 "http://ann:12/xxxxx",
	} {
		if u, err := ParseURL(address); err != nil || Redact(u) != want {
			t.Errorf("%s gives %v, %v; want it shown as %s", address, u, err, want)
		}
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	server := httptest.NewServer(http.RedirectHandler("//ann:s3@a.test/login?state=s3#access_token=s3", http.StatusFound))
	defer server.Close()
	s, err := New(server.URL, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := s.Open(t.Context(), "pprof/heap", ""); err == nil || !strings.Contains(err.Error(), `leads to "//xxxxx@a.test/login"`) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	for _, address := range []string{
		"http://ann:s3/s3@a.test", "ann:s3%s3@a.test", "ann:s3#@a.test", "ftp://ann:s3@a.test", "http://ann:s3@",
		"ann:s3@a.test:99999?token=s3", "a.test/%s3?token=s3", "ann:s3", "ann:s3://s3@a.test", "http://[s3]/",
	} {
		if _, err := ParseURL(address); err == nil || strings.Contains(err.Error(), "s3") {
			t.Errorf("%s: %v", address, err)
		}
	}
	for _, header := range []string{"Authorization Bearer s3", "Authorization s3:s3", "A: s3\r\nB: s3", "Host: s3/ s3", "@-"} {
		_, err := ReadHeader(t.Context(), []string{"A: b", header}, strings.NewReader("A: b\ns3\n"))
		if err == nil || strings.Contains(err.Error(), "s3") || !strings.Contains(err.Error(), "2: ") {
			t.Errorf("%q: %v", header, err)
		}
	}
}

func TestCredentialsAreSent(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		fmt.Fprint(w, r.RequestURI, []string{user, password, r.Header.Get("X-Key"), r.Host, r.TLS.ServerName})
	}))
	defer server.Close()
	header, err := ReadHeader(t.Context(), []string{"@-", "Host: shop.test:8443"}, strings.NewReader("\ufeff# the key\r\n\r\n x-key : a, b \r\n"))
	if err != nil {
		t.Fatal(err)
	}
	address := strings.Replace(server.URL, "//", "//ann:a%2Fb@", 1) + "/debug/pprof/heap?debug=1&token=t%26"
	s, err := New(address, Options{Header: header, TLS: &tls.Config{InsecureSkipVerify: true}})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	body, err := s.Open(t.Context(), "pprof/heap", "gc=1")
	if err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	if got, err := io.ReadAll(body); string(got) != "/debug/pprof/heap?gc=1&token=t%26[ann a/b a, b shop.test:8443 shop.test]" {
		t.Errorf("the server got %s, %v", got, err)
	}
}

func TestProfileIsRequestedOnce(t *testing.T) {
	var profiles atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.FormValue("seconds") != "" && r.ContentLength == 0 {
			profiles.Add(1)
			panic(http.ErrAbortHandler) // as when WriteTimeout has passed
		}
	}))
	defer server.Close()
	s, err := New(server.URL, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	body, err := s.Open(t.Context(), "pprof/heap", "")
	if err != nil {
		t.Fatal(err)
	}
	body.Close()
	if _, err := s.Open(t.Context(), "pprof/profile", "seconds=5"); err == nil || !strings.Contains(err.Error(), "WriteTimeout") || profiles.Load() != 1 {
		t.Errorf("%d profiles, and the error %v", profiles.Load(), err)
	}
}
