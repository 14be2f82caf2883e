package load

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/repool/repool/tools/internal/cli/clitest"
)

// serve starts a server whose handler learns each request's number, from 1.
func serve(t *testing.T, handle func(n int64, w http.ResponseWriter, r *http.Request)) (url string, seen *atomic.Int64) {
	seen = new(atomic.Int64)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(seen.Add(1), w, r) }))
	t.Cleanup(s.Close)
	return s.URL, seen
}

func answerOK(int64, http.ResponseWriter, *http.Request) {}

// measure runs the command, which must end with status, and decodes its JSON.
func measure(t *testing.T, status int, args ...string) *Result {
	t.Helper()
	return measureUntil(t.Context(), t, status, args...)
}

func measureUntil(ctx context.Context, t *testing.T, status int, args ...string) *Result {
	t.Helper()
	out := clitest.Run(ctx, Command(), append(args, "-format", "json")...)
	r := new(Result)
	if err := json.Unmarshal([]byte(out.Stdout), r); out.Status != status || err != nil || r.Version != 1 {
		t.Fatalf("load %q: status %d, want %d; JSON error %v\n%s%s", args, out.Status, status, err, out.Stdout, out.Stderr)
	}
	return r
}

func wantWarning(t *testing.T, run *Run, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(run.Warnings, "\n"), part) {
		t.Errorf("no warning has %q: %q", part, run.Warnings)
	}
}

func TestCountsAreExact(t *testing.T) {
	t.Parallel()
	for _, pace := range [][]string{{"-c", "7"}, {"-rate", "2000"}, {"-rate", "2000", "-c", "2"}} {
		url, seen := serve(t, func(n int64, w http.ResponseWriter, _ *http.Request) {
			switch n % 10 {
			case 1, 2:
				w.WriteHeader(http.StatusServiceUnavailable)
			case 3:
				w.Header().Set("Connection", "close")
			case 5: // http.Transport would send this one again, and report no error
				panic(http.ErrAbortHandler)
			case 7:
				w.Header().Set("Content-Length", "100") // and no body
			}
		})
		run := measure(t, 0, append(pace, "-n", "500", url)...).Runs[0]
		causes := map[string]int64{}
		for _, c := range run.Causes {
			causes[c.Cause] = c.Count
		}
		if run.Requests != 500 || seen.Load() != 500 || run.Errors != 200 || !maps.Equal(run.Statuses, Statuses{200: 350, 503: 100}) ||
			causes["HTTP 503 Service Unavailable"] != 100 || causes[causeClosed]+causes[causeKept] != 100 {
			t.Errorf("%v: %d requests, %d at the server, %d errors %v", pace, run.Requests, seen.Load(), run.Errors, run.Causes)
		}
	}
}

func TestRateForATime(t *testing.T) {
	t.Parallel()
	url, seen := serve(t, answerOK)
	run := measure(t, 0, url, "-rate", "300/s", "-for", "500ms", "-warmup", "100ms").Runs[0]
	if run.Requests != 150 || seen.Load() != 180 || run.Duration < 500*time.Millisecond || run.PerSecond > 300.01 || run.Rate != 300 {
		t.Errorf("%d requests (%d with the warm-up) in %v, %v a second", run.Requests, seen.Load(), run.Duration, run.PerSecond)
	}
}

func TestStallShowsInP99(t *testing.T) {
	t.Parallel()
	for _, connections := range []string{"1000", "1"} {
		t.Run(connections, func(t *testing.T) {
			t.Parallel()
			var stall sync.Mutex
			url, _ := serve(t, func(n int64, _ http.ResponseWriter, _ *http.Request) {
				stall.Lock()
				defer stall.Unlock()
				if n == 20 {
					time.Sleep(time.Second) // the fault under test
				}
			})
			// With one connection, only 1 request in 300 is slow once it is sent.
			r := measure(t, 1, "-rate", "200", "-n", "300", "-c", connections, "-max-p99", "500ms", url)
			if run := r.Runs[0]; run.Latency.P99 < 700*time.Millisecond || run.Errors != 0 || len(r.Missed) != 1 {
				t.Errorf("latency %+v, %d errors, missed %q", run.Latency, run.Errors, r.Missed)
			}
			if connections == "1" {
				wantWarning(t, r.Runs[0], "could not be sent when due")
			}
		})
	}
}

func TestHungTargetEndsInTimeouts(t *testing.T) {
	t.Parallel()
	url, seen := serve(t, func(_ int64, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	run := measure(t, 0, "-rate", "1000", "-n", "500", "-c", "2", "-timeout", "100ms", url).Runs[0]
	if run.Requests != 500 || run.Errors != 500 || run.Unsent < 400 || seen.Load() > 500-run.Unsent || run.Latency.P50 < 99*time.Millisecond {
		t.Errorf("%+v; the server saw %d", run, seen.Load())
	}
	if got := run.Causes[len(run.Causes)-1].Cause; got != "timeout" {
		t.Errorf("the cause is %q", got)
	}
}

func TestSweepReachesEachConcurrency(t *testing.T) {
	t.Parallel()
	// The first requests of each run are answered only when all are in flight.
	var three, five sync.WaitGroup
	three.Add(3)
	five.Add(5)
	var clients sync.Map
	url, _ := serve(t, func(n int64, _ http.ResponseWriter, r *http.Request) {
		clients.Store(r.RemoteAddr, true)
		if n <= 3 {
			three.Done()
			three.Wait()
		} else if n > 50 && n <= 55 {
			five.Done()
			five.Wait()
		}
	})
	runs := measure(t, 0, "-c", "3, 5", "-n", "50", "-max-errors", "0", url).Runs
	connections := 0
	clients.Range(func(_, _ any) bool { connections++; return true })
	if len(runs) != 2 || runs[0].Name != "c=3" || runs[1].Concurrency != 5 || runs[1].Requests != 50 || connections > 8 {
		t.Errorf("%d connections, runs %+v", connections, runs)
	}
}

func TestRequestIsAsTyped(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "body")
	if err := os.WriteFile(file, []byte("a\r\n\x00b\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	got := make(chan string, 2)
	url, _ := serve(t, func(_ int64, _ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		user, _, _ := r.BasicAuth()
		got <- fmt.Sprintf("%s %s %q %s %q %s", r.Method, r.RequestURI, r.Header["Accept"], r.Header.Get("Content-Type"), body, user)
		if r.URL.Path == "/host" && r.Host != "shop.test" {
			t.Errorf("the host is %q", r.Host)
		}
	})
	address := strings.TrimPrefix(url, "http://")
	for want, args := range map[string][]string{
		`GET /a?b=c://d []  "" `:                                   {address + "/a?b=c://d"},
		`GET /host ["x, y" "z"]  "" `:                              {"-H", "accept:x, y", "-H", "Accept: z", "-H", "host: shop.test", url + "/host"},
		`POST / [] application/x-www-form-urlencoded "k=v, w=x " `: {"-d", "k=v, w=x ", url},
		`PUT / [] text/plain "a\r\n\x00b\n" `:                      {url, "--X", "put", "-H", "Content-Type: text/plain", "-d", "@" + file},
		`POST /?q=a%20b []  "k=v&w=x" `:                            {"-d", "k=v", "-d", "w=x", "-H", "Content-Type:", "-H", "Accept:", url + "/?q=a b"},
		`GET /?token=secret []  "" `:                               {url + "/?token=secret"},
		`GET / []  "" ann`:                                         {"HTTP://ann:secret@" + address},
	} {
		r := measure(t, 0, append(args, "-n", "2", "-c", "1")...)
		if first, second := <-got, <-got; first != want || second != want || strings.Contains(r.Runs[0].URL, "secret") {
			t.Errorf("%q sent\n%s\n%s, want\n%s\nand saved the URL %s", args, first, second, want, r.Runs[0].URL)
		}
	}
}

func TestRedirectsAreFollowedOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	other, seen := serve(t, answerOK)
	url, _ := serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) {
		to := map[string]string{"/": "/next", "/next": other, "/loop": "/loop"}
		http.Redirect(w, r, to[r.URL.Path], http.StatusFound)
	})
	if run := measure(t, 0, "-n", "5", url+"/next").Runs[0]; seen.Load() != 0 || run.Errors != 0 {
		t.Errorf("without -L, %d were followed and %d failed", seen.Load(), run.Errors)
	}
	if run := measure(t, 0, "-n", "5", "-L", url).Runs[0]; seen.Load() != 5 || run.Errors != 0 {
		t.Errorf("with -L, %d were followed and %d failed", seen.Load(), run.Errors)
	}
	if run := measure(t, 0, "-n", "2", "-L", url+"/loop").Runs[0]; !slices.Equal(run.Causes, []Cause{{"too many redirects", 2}}) {
		t.Errorf("a loop gave %v", run.Causes)
	}
}

func TestTLSAndHTTP2(t *testing.T) {
	t.Parallel()
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor != 2 {
			w.WriteHeader(http.StatusHTTPVersionNotSupported)
		}
	}))
	s.EnableHTTP2, s.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	if out := clitest.Run(t.Context(), Command(), s.URL); out.Status != 2 || !strings.Contains(out.Stderr, "-k skips") {
		t.Errorf("an unknown certificate gave %+v", out)
	}
	measure(t, 0, "-k", "-n", "300", "-c", "2", "-max-errors", "0", s.URL)
}

func TestTwoURLsAlternate(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var order []string
	url, _ := serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		order = append(order, r.URL.Path)
		mu.Unlock()
		switch r.URL.Path {
		case "/slow":
			time.Sleep(60 * time.Millisecond)
		case "/broken":
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	r := measure(t, 0, "-c", "1", "-n", "61", url+"/slow", url+"/fast")
	if a, b := r.Runs[0], r.Runs[1]; a.Requests != 61 || b.Requests != 61 || len(slices.Compact(order)) < usualRounds {
		t.Errorf("%d and %d requests, in the order %v", a.Requests, b.Requests, order)
	}
	for _, c := range r.Comparisons {
		if c.Verdict != "better" || c.Rounds != usualRounds {
			t.Errorf("%+v", c)
		}
	}
	if len(r.Comparisons) != 3 {
		t.Errorf("%d comparisons", len(r.Comparisons))
	}
	r = measure(t, 0, "-rate", "100", "-n", "10", url+"/slow", url+"/broken")
	if r.Comparisons[0].Verdict != "inconclusive" {
		t.Errorf("failing fast is %s", r.Comparisons[0].Verdict)
	}
}

func TestStallBeyondARoundIsNamed(t *testing.T) {
	for rounds, want := range map[int]int{1: 0, 120: 1} {
		run := &Run{Rate: 100, Duration: time.Minute, Figures: Figures{Requests: 6000, Latency: Latency{P99: time.Millisecond, Max: time.Second}}}
		if addWarnings(run, newRecorder(0), false, rounds); len(run.Warnings) != want {
			t.Errorf("%d rounds give the warnings %q", rounds, run.Warnings)
		}
	}
}

func TestGates(t *testing.T) {
	t.Parallel()
	url, _ := serve(t, func(n int64, w http.ResponseWriter, _ *http.Request) {
		if n%100 < 7 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	for limit, status := range map[string]int{"7": 0, "6": 1, "0": 1, "7%": 0, "6.9 %": 1} {
		measure(t, status, "-n", "100", "-max-errors", limit, url)
	}
	for failures, status := range []int{0, 0, 1} { // p99 allows one in a hundred
		url, _ := serve(t, func(n int64, w http.ResponseWriter, _ *http.Request) {
			if n <= int64(failures) {
				w.WriteHeader(http.StatusBadGateway)
			}
		})
		measure(t, status, "-n", "100", "-max-p99", "1m", url)
	}
}

func TestInterruptPrintsAndSaves(t *testing.T) {
	t.Parallel()
	for _, pace := range []string{"-c=1", "-rate=100"} {
		ctx, interrupt := context.WithCancel(t.Context())
		url, seen := serve(t, func(n int64, _ http.ResponseWriter, r *http.Request) {
			if n == 10 {
				interrupt()
				<-r.Context().Done()
			}
		})
		file := filepath.Join(t.TempDir(), "saved.json")
		printed := measureUntil(ctx, t, 0, pace, "-for", "1h", "-o", file, url)
		var kept Result
		text, _ := os.ReadFile(file) // shows as bad JSON
		if err := json.Unmarshal(text, &kept); err != nil {
			t.Fatal(err)
		}
		run := kept.Runs[0]
		if !kept.Interrupted || run.Requests == 0 || run.Requests >= seen.Load() || run.Errors != 0 || run.Requests != printed.Runs[0].Requests {
			t.Errorf("%s: the server saw %d; saved %s", pace, seen.Load(), text)
		}
		wantWarning(t, run, "unanswered after the interrupt")
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	url, seen := serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/text/") {
			http.NotFound(w, r)
		}
	})
	down := httptest.NewUnstartedServer(nil).Listener
	down.Close()
	for want, args := range map[string][]string{
		"no default target":       {},
		"two to compare":          {url, url, url},
		"not an http":             {"ftp://127.0.0.1"},
		"is the target running?":  {url, down.Addr().String()},
		"-rate \"0\"":             {"-rate", "0", url},
		"-rate \"NaN\"":           {"-rate", "NaN", url},
		"-rate \"5/0s\"":          {"-rate", "5/0s", url},
		"-c \"4,x\"":              {"-c", "4,x", url},
		"-c \"0\"":                {"-c", "0", url},
		"-n must":                 {"-n", "0", url},
		"-for must":               {"-for", "-1s", url},
		"-timeout must":           {"-timeout", "0", url},
		"Name: value":             {"-H", "A: b\r\nC: d", url},
		"not an HTTP method":      {"-X", "GET /", url},
		"-d: open":                {"-d", "@" + filepath.Join(t.TempDir(), "none"), url},
		"or a percentage":         {"-max-errors", "0.5", url},
		"cannot save":             {"-o", t.TempDir(), url},
		"import net/http/pprof":   {"-pprof", url, url},
		"has no runtime.MemStats": {"-pprof", url + "/text", url},
		"compares two URLs":       {"-fail-slower", "5%", url},
		"needs -pprof for both":   {"-fail-allocs", "5%", url, url},
		"only one flag":           {"-H", "@-", "-d", "@-", url},
		"-key needs -cert":        {"-key", "k.pem", url},
		"holds no certificate":    {"-cacert", "command.go", url},
		"unencrypted key":         {"-cert", "command.go", url},
		"more addresses":          {"-pprof", url + "," + url, url},
	} {
		if out := clitest.Run(t.Context(), Command(), args...); out.Status != 2 || out.Stdout != "" || !strings.Contains(out.Stderr, want) {
			t.Errorf("%q: got %+v, want status 2 and %q", args, out, want)
		}
	}
	if seen.Load() != 2 { // the two looks for pprof
		t.Errorf("the refused commands sent %d requests", seen.Load())
	}
}
