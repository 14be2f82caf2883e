package service

import (
	"net/http"
	"net/http/httptest"
	"strings"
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
		if s, err := New(address, false); err != nil || s.String() != want {
			t.Errorf("New(%q) = %v, %v; want %s", address, s, err, want)
		}
	}
	for _, address := range []string{"", "http://", "file:///x", "a.test:99999", "a b:1"} {
		if s, err := New(address, false); err == nil {
			t.Errorf("New(%q) = %v, want an error", address, s)
		}
	}
}

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"a.test/find?q=red shoes&page=2":            "http://a.test/find?q=red%20shoes&page=2",
		"s3@a.test":                                 "http://xxxxx@a.test",
		"s3:@a.test/#access_token=s3":               "http://xxxxx@a.test/",
		"a.test?n=1&API_KEY=s3&X-Amz-Signature=s3=": "http://a.test?n=1&API_KEY=xxxxx&X-Amz-Signature=xxxxx",
	} {
		if u, err := ParseURL(address); err != nil || Redact(u) != want {
			t.Errorf("%s gives %v, %v; want it shown as %s", address, u, err, want)
		}
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	server := httptest.NewServer(http.RedirectHandler("/login?state=s3", http.StatusFound))
	defer server.Close()
	s, err := New(server.URL, false)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := s.Open(t.Context(), "pprof/heap", ""); err == nil || !strings.Contains(err.Error(), `leads to "/login"`) {
		t.Errorf("got %v", err)
	}
}
