package load

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/repool/repool/tools/internal/cli/clitest"
)

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAsksForGzipAndDoesNotDecompress(t *testing.T) {
	t.Parallel()
	got := make(chan string, 1)
	url, _ := serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) {
		got <- strings.Join(r.Header["Accept-Encoding"], ",")
		w.Header().Set("Content-Encoding", "gzip")
		fmt.Fprint(w, "plain text")
	})
	for header, want := range map[string]string{"A: b": "gzip", "accept-encoding: br": "br", "Accept-Encoding:": ""} {
		measure(t, 0, "-n", "1", "-max-errors", "0", "-H", header, url)
		if asked := <-got; asked != want {
			t.Errorf("with %q it asked for %q", header, asked)
		}
	}
}

// serveOnce answers one request on each connection, without saying that it
// will close, and closes when the next arrives.
func serveOnce(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go func(conn net.Conn) {
				defer conn.Close()
				r := bufio.NewReader(conn)
				if _, err := http.ReadRequest(r); err == nil {
					fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
					_, _ = r.ReadByte()
				}
			}(conn)
		}
	}()
	return l.Addr().String()
}

func TestServerThatCloses(t *testing.T) {
	t.Parallel()
	address := serveOnce(t)
	measure(t, 0, "-c", "2", "-n", "20", "-max-errors", "0", "-H", "connection: Close", address)
	if run := measure(t, 0, "-c", "1", "-n", "20", address).Runs[0]; !slices.Equal(run.Causes, []Cause{{causeKept, 10}}) {
		t.Errorf("the causes are %v", run.Causes)
	}
}

func TestCertificatesAndTLSName(t *testing.T) {
	t.Parallel()
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.TLS.ServerName != "example.com" || r.Host != "example.com:8443" {
			w.WriteHeader(http.StatusMisdirectedRequest)
		}
	}))
	s.TLS, s.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	der, err := x509.MarshalPKCS8PrivateKey(s.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certText := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
	keyText := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	dir := t.TempDir()
	cert, key, both := writeFile(t, dir, "cert", certText), writeFile(t, dir, "key", keyText), writeFile(t, dir, "both", certText+keyText)
	args := []string{"-n", "3", "-max-errors", "0", "-cacert", cert, "-H", "Host: example.com:8443", s.URL}
	measure(t, 0, slices.Concat(args, []string{"-cert", cert, "-key", key})...)
	measure(t, 0, slices.Concat(args, []string{"-cert", both})...)
	measure(t, 1, args...)
}

func TestUnixSocket(t *testing.T) {
	t.Parallel()
	l, err := net.Listen("unix", filepath.Join(t.TempDir(), "s"))
	if err != nil {
		t.Skip(err)
	}
	target := new(fakeTarget)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { target.handle(0, w, r) })}
	go func() { _ = server.Serve(l) }() // until it is closed
	defer server.Close()
	run := measure(t, 0, "-n", "10", "-unix-socket", l.Addr().String(), "-pprof", "localhost", "localhost/a").Runs[0]
	if run.Statuses[200] != 10 || run.Target.BytesPerRequest != 100 {
		t.Errorf("%+v", run)
	}
}

func TestRedirectsKeepCredentialsHome(t *testing.T) {
	t.Parallel()
	got := make(chan string, 4)
	var home, away string
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got <- fmt.Sprintf("%s %.5s|%s|%s|%s|%v", r.URL.Path, r.Header.Get("Authorization"), r.Header.Get("Cookie"), r.Referer(), r.Header.Get("X-Other"), r.Host == "shop.test")
		if to := map[string]string{"/": "/near", "/near": away + "/away", "/away": home + "/back"}[r.URL.Path]; to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	})
	other := httptest.NewServer(handler)
	defer other.Close()
	for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		s := start(handler)
		defer s.Close()
		home, away = s.URL, other.URL
		measure(t, 0, "-n", "1", "-L", "-k", "-H", "Cookie: c", "-H", "X-Other: o", "-H", "Host: shop.test", strings.Replace(home, "//", "//ann:pw@", 1)+"/?token=t")
		for _, want := range []string{"/ Basic|c||o|true", "/near Basic|c||o|true", "/away |||o|false", "/back Basic|c||o|true"} {
			if seen := <-got; seen != want {
				t.Errorf("from %s: got %q, want %q", home, seen, want)
			}
		}
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	t.Parallel()
	url, _ := serve(t, func(_ int64, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "http://ann:SECRET%zz@127.0.0.1/#SECRET")
		w.WriteHeader(http.StatusFound)
	})
	private := strings.Replace(url, "//", "//ann:SECRET@", 1) + "/hook/0123456789SECRET?code=SECRET#SECRET"
	dir := t.TempDir()
	for _, args := range [][]string{
		{private}, {"-L", private}, {"-format", "json", private}, {"-pprof", private, url}, {"http://ann:SECRET/SECRET@" + url[len("http://"):]},
		{"-H", "Authorization SECRET", url}, {"-pprof-header", "Authorization SECRET", "-pprof", url, url},
		{"-format", "json", "-requests", writeFile(t, dir, "good", private+"\nX-Key: SECRET\n")},
		{"-requests", writeFile(t, dir, "bad", private+"\nX-Key SECRET\n")},
	} {
		if out := clitest.Run(t.Context(), Command(), append(args, "-n", "2")...); strings.Contains(out.Stdout+out.Stderr, "SECRET") || out.Stdout+out.Stderr == "" {
			t.Errorf("%q: %+v", args, out)
		}
	}
}
