package load

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/tools/internal/cli/clitest"
	"github.com/repool/repool/tools/internal/stats"
)

func TestAnOutageImprovesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rec := newRecorder(0)
		rec.beginRound()
		requests := func(n int, each time.Duration, o outcome) {
			for range n {
				due := time.Now()
				time.Sleep(each)
				rec.record(due, o)
			}
		}
		requests(20, 50*time.Millisecond, outcome{status: 200})
		requests(30_000, 100*time.Microsecond, outcome{cause: causeRefused})
		rec.endRound(0)
		var run Run
		rec.fill(&run)
		if run.Latency.P50 != 50*time.Millisecond || run.PerSecond != 5 || len(gates{p99: time.Minute}.missed(&run)) != 1 {
			t.Errorf("%+v", run.Figures)
		}
		if slices.ContainsFunc(run.Timeline, func(p Point) bool { return p.P50 < 50*time.Millisecond }) || len(run.Timeline) < 10 {
			t.Errorf("the timeline is %v", run.Timeline)
		}
		if early, late := run.Throughput[5], run.Throughput[30]; early.PerSecond != 20 || early.Errors != 0 || late.PerSecond != 0 || late.Errors != 10_000 {
			t.Errorf("the rates are %+v, then %+v", early, late)
		}
	})
}

func TestSlowFailuresCount(t *testing.T) {
	l := newLatencies(3)
	for i := range 100 {
		if i%10 == 5 {
			l.record(time.Second, true)
		} else {
			l.record(time.Microsecond, false)
		}
	}
	if got := l.summary(); got.P50 != time.Microsecond || got.P99 != time.Second || l.successes() != 90 {
		t.Errorf("%+v of %d successes", got, l.successes())
	}
}

func serveByPath(t *testing.T) string {
	url, _ := serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/slow":
			time.Sleep(20 * time.Millisecond)
		case "/broken":
			w.WriteHeader(http.StatusBadGateway)
		case "/login":
			http.Redirect(w, r, "/", http.StatusFound)
		case "/cached":
			w.WriteHeader(http.StatusNotModified)
		}
	})
	return url
}

func TestNoVerdictOnOtherWork(t *testing.T) {
	t.Parallel()
	url := serveByPath(t)
	for paths, reason := range map[[2]string]string{
		{"/slow", "/broken"}: "no request to B succeeded", {"/broken", "/slow"}: "no request to A succeeded",
		{"/slow", "/login"}: "100% of the requests to B were redirected", {"/login", "/login"}: "only redirected",
	} {
		r := measure(t, 1, "-c", "1", "-n", "20", "-fail-slower", "5%", url+paths[0], url+paths[1])
		for _, c := range r.Comparisons {
			if c.Verdict != stats.Inconclusive || !strings.Contains(c.Reason, reason) {
				t.Errorf("%v: %+v", paths, c)
			}
		}
		wantWarning(t, r.Runs[1], reason)
		var text strings.Builder
		if err := WriteText(&text, r); err != nil || paths[0] != paths[1] && strings.Contains(text.String(), "% to ") {
			t.Errorf("%v: a change is shown (%v):\n%s", paths, err, &text)
		}
	}
}

func TestRedirectsMeetNoThreshold(t *testing.T) {
	t.Parallel()
	url := serveByPath(t)
	if out := clitest.Run(t.Context(), Command(), "-n", "7", url+"/login"); out.Status != 0 || !strings.Contains(strings.Join(strings.Fields(out.Stdout), " "), "status 302 7") {
		t.Errorf("%+v", out)
	}
	wantWarning(t, measure(t, 1, "-n", "7", "-max-errors", "0", url+"/login").Runs[0], "were redirects")
	for _, args := range [][]string{{url + "/cached"}, {"-L", url + "/login"}, {"-expect-redirects", url + "/login"}} {
		measure(t, 0, append(args, "-n", "7", "-max-errors", "0")...)
	}
}

func TestFailSlower(t *testing.T) {
	t.Parallel()
	url := serveByPath(t)
	measure(t, 1, "-c", "1", "-n", "60", "-fail-slower", "5%", url, url+"/slow")
	measure(t, 2, "-c", "1", "-n", "6", "-fail-slower", "5%", url, url+"/slow")

	// Each of B's rounds is like A's, but for a factor.
	for _, tt := range []struct {
		factor, limit float64
		errors        int64
		verdict       stats.Verdict
		missed        int
	}{
		{1.2, 0.1, 0, stats.Worse, 3}, {1.2, 0.3, 0, stats.Worse, 0}, {1.03, 0.02, 0, stats.Worse, 3}, {1.03, 0.05, 0, stats.Same, 0},
		{0.5, 0.05, 0, stats.Better, 0}, {0.5, 0.05, 5, stats.Inconclusive, 0},
	} {
		newSide := func(factor float64, errors int64) *side {
			return &side{run: &Run{Figures: Figures{Requests: 1000, Errors: errors}}, rounds: slices.Repeat([]roundResult{{1 / factor, factor, factor}}, 10)}
		}
		g, a, b := gates{slower: &tt.limit}, newSide(1, 0), newSide(tt.factor, tt.errors)
		comparisons := g.compare(a, b)
		if missed, err := g.missedByPair(a.run, b.run, comparisons); err != nil || len(missed) != tt.missed || comparisons[1].Verdict != tt.verdict {
			t.Errorf("%+v: %q, %v from %+v", tt, missed, err, comparisons)
		}
	}
}
