package load

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/repool/repool/tools/internal/cli/clitest"
)

// serveEcho returns a function that takes the next n requests, as text.
func serveEcho(t *testing.T) (url string, take func(n int) []string) {
	seen := make(chan string, 100)
	url, _ = serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen <- fmt.Sprintf("%s %s %v %q", r.Method, r.RequestURI, r.Header["X-Key"], body)
		if r.URL.Path == "/gone" {
			w.WriteHeader(http.StatusGone)
		}
	})
	return url, func(n int) (got []string) {
		for range min(n, len(seen)) {
			got = append(got, <-seen)
		}
		return got
	}
}

func TestRequestFile(t *testing.T) {
	t.Parallel()
	url, take := serveEcho(t)
	dir := t.TempDir()
	writeFile(t, dir, "a body", "{}\r\n")
	headers := writeFile(t, dir, "headers", "X-Key: all\n")
	clean := strings.ReplaceAll("URL/a?n=1\nPUT URL/b\n# why\nX-Key: own\n@a body\nGET URL/gone\n\nURL/a?n=1\n", "URL", url)
	want := []string{`GET /a?n=1 [all] ""`, `PUT /b [own] "{}\r\n"`, `GET /gone [all] ""`, `GET /a?n=1 [all] ""`}
	for _, text := range []string{
		clean, "\ufeff" + strings.ReplaceAll(clean, "\n", " \r\n\t"), strings.ReplaceAll(clean, "http://", ""),
		strings.NewReplacer("PUT ", "put\t", "X-Key: ", "x-key:", "/gone", "/gone HTTP/1.1", "n=1", "n=1  # twice").Replace(clean),
	} {
		run := measure(t, 0, "-c", "1", "-n", "8", "-H", "@"+headers, "-requests", writeFile(t, dir, "requests", text)).Runs[0]
		if got := take(8); !slices.Equal(got, slices.Concat(want, want)) {
			t.Errorf("%q sent %q", text, got)
		}
		rows := run.ByRequest
		if len(rows) != 3 || rows[0].Requests != 4 || rows[1].Line != 2 || rows[2].Errors != 2 || !maps.Equal(run.Statuses, Statuses{200: 6, 410: 2}) {
			t.Errorf("%q gave %+v", text, run)
		}
	}
	out := clitest.Run(t.Context(), Command(), "-n", "4", "-requests", writeFile(t, dir, "requests", clean))
	if text := strings.Join(strings.Fields(out.Stdout), " "); !strings.Contains(text, "GET /a?n=xxxxx 1 2 0") || !strings.Contains(text, "GET /gone 6 1 1") {
		t.Errorf("%+v", out)
	}
}

func TestRequestFileForTwoURLs(t *testing.T) {
	t.Parallel()
	a, takeA := serveEcho(t)
	b, takeB := serveEcho(t)
	file := writeFile(t, t.TempDir(), "requests", "GET /x%2Fy?n=1\n"+a+"/z\n")
	measure(t, 0, "-c", "1", "-n", "2", "-d", "k=v", "-requests", file, a, b+"/v2/?t=1")
	if got, want := append(takeA(3), takeB(3)...), []string{
		`GET /x%2Fy?n=1 [] ""`, `POST /z [] "k=v"`, `GET /v2/x%2Fy?n=1&t=1 [] ""`, `POST /v2/z?t=1 [] "k=v"`,
	}; !slices.Equal(got, want) {
		t.Errorf("sent %q", got)
	}
}

func TestRequestFileWithTwoHosts(t *testing.T) {
	t.Parallel()
	a, seenA := serve(t, answerOK)
	b, seenB := serve(t, answerOK)
	var text strings.Builder
	for i := range maxKinds {
		fmt.Fprintf(&text, "%s/%d\n%s/%[2]d\n", a, i, b)
	}
	file := writeFile(t, t.TempDir(), "requests", text.String())
	rows := measure(t, 0, "-c", "3", "-n", fmt.Sprint(2*maxKinds), "-requests", file).Runs[0].ByRequest
	if seenA.Load() != maxKinds || seenB.Load() != maxKinds || len(rows) != maxKinds+1 || rows[maxKinds].Requests != maxKinds {
		t.Errorf("%d and %d requests, in %d rows", seenA.Load(), seenB.Load(), len(rows))
	}
	if out := clitest.Run(t.Context(), Command(), "-requests", file, a); out.Status != 2 || !strings.Contains(out.Stderr, ":2: this is a second host") {
		t.Errorf("%+v", out)
	}
}

func TestBadRequestLineIsRefusedByItsNumber(t *testing.T) {
	t.Parallel()
	url, seen := serve(t, answerOK)
	dir := t.TempDir()
	for _, bad := range []string{
		"GET", "hello", "GET nowhere", "GET /path", "GET ftp://127.0.0.1/", "GET URL/a b", "URL/%zz", `"URL"`, "- URL", "1. URL", "// note",
		"\nX-Key: late", "X Key: v", "@missing", "@requests\n@requests", `{"id": 1}`, "URL URL",
	} {
		file := writeFile(t, dir, "requests", strings.ReplaceAll("# fine\nPOST URL\n"+bad+"\n", "URL", url))
		want := fmt.Sprintf("requests:%d: ", 3+strings.Count(bad, "\n"))
		if out := clitest.Run(t.Context(), Command(), "-n", "1", "-requests", file); out.Status != 2 || !strings.Contains(out.Stderr, want) {
			t.Errorf("%q: %+v", bad, out)
		}
	}
	if seen.Load() != 0 {
		t.Errorf("%d requests were sent", seen.Load())
	}
}
