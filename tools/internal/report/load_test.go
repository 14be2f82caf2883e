package report

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repool/repool/tools/browsertest"
	"github.com/repool/repool/tools/internal/cli/clitest"
	"github.com/repool/repool/tools/internal/load"
	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/stats"
)

// markup would end an attribute and add an element, were it not kept as text.
const markup = `"><img src=x onerror="throw 1">`

func saveAs[T any](t *testing.T, name string, result T) string {
	path := filepath.Join(t.TempDir(), name)
	if err := saved.Write(path, result); err != nil {
		t.Fatal(err)
	}
	return path
}

func shown(t *testing.T, args ...string) string {
	t.Helper()
	out := clitest.Run(t.Context(), Command(), args...)
	if out.Status != 0 {
		t.Fatalf("report %q: %+v", args, out)
	}
	return out.Stdout
}

// wantLines checks that text has each line, however its words are spaced.
func wantLines(t *testing.T, text string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), line) {
			t.Errorf("%q is not in:\n%s", line, text)
		}
	}
	if strings.Contains(text, "\x1b") {
		t.Errorf("an escape reached the terminal in %q", text)
	}
}

// loadResult has one run, whose times and sizes are scale times a base.
func loadResult(scale int64) *load.Result {
	ms := time.Duration(scale) * time.Millisecond
	run := &load.Run{
		Method: "GET", URL: "http://shop.test/?q=" + markup, Rate: 100, Duration: 20 * time.Second,
		Figures: load.Figures{Requests: 2000, Errors: 3, PerSecond: 100, Latency: load.Latency{P50: ms, P90: 2 * ms, P99: 4 * ms, P999: 5 * ms, Max: 6 * ms}},
		Causes:  []load.Cause{{Cause: "bad\x1b[2J" + markup, Count: 3}},
		Target: &load.Target{
			BytesPerRequest: 1024 * float64(scale), PeakHeap: scale << 22,
			Pools: []load.Pool{{Name: "bodies" + markup, Kind: "memory", Gets: 100, HitRate: 0.98}},
		},
	}
	for i := range 21 {
		at, wave := time.Duration(i)*time.Second, 1+math.Sin(float64(i))/4
		run.Timeline = append(run.Timeline, load.Point{At: at, P50: ms, P99: time.Duration(4 * wave * float64(ms))})
		run.Target.Heap = append(run.Target.Heap, load.HeapPoint{At: at, Bytes: int64(wave * float64(3*scale<<20))})
	}
	return &load.Result{Header: saved.NewHeader("load"), Runs: []*load.Run{run}}
}

func TestLoadAsTextAndJSON(t *testing.T) {
	before, after := saveAs(t, "before.json", loadResult(4)), saveAs(t, "after.json", loadResult(1))
	wantLines(t, shown(t, before), "100 a second for 20 s", "latency p99 16 ms", "bytes a request 4 KiB", "3 × bad", markup+" 98%")
	wantLines(t, shown(t, before, after), "before after change", "latency p99 16 ms 4 ms -75.0%", "made at different times")
	if text, err := os.ReadFile(before); err != nil || shown(t, before, "-format", "json") != string(text) {
		t.Errorf("the JSON is not what was saved (%v)", err)
	}
	var both load.Result
	if err := json.Unmarshal([]byte(shown(t, before, after, "-format", "json")), &both); err != nil || both.Version != 1 || both.Runs[1].Name != "after" {
		t.Errorf("two files gave %+v (%v)", both, err)
	}
	for _, runs := range [][]*load.Run{nil, {nil}} {
		file := saveAs(t, "bad.json", load.Result{Header: saved.NewHeader("load"), Runs: runs})
		if out := clitest.Run(t.Context(), Command(), file); out.Status != 2 || !strings.Contains(out.Stderr, "not a valid result") {
			t.Errorf("runs %v gave %+v", runs, out)
		}
	}
}

func TestLoadPage(t *testing.T) {
	before, after := loadResult(4), loadResult(1)
	tab := browsertest.Open(t, shown(t, saveAs(t, "before.json", before), saveAs(t, "after.json", after), "-format", "html"))
	tab.Screenshot("load-two-files")
	if got := tab.Texts("figcaption"); !slices.Equal(got, []string{"Latency p50", "Latency p99", "Heap of the target, sampled"}) {
		t.Errorf("the charts are %q", got)
	}
	// In each chart, the line of the slower run is above the other.
	tops := browsertest.Eval[[]float64](tab, `[...document.querySelectorAll(".chart path")].map(p => p.getBBox().y)`)
	if len(tops) != 6 || tops[0] >= tops[1] || tops[2] >= tops[3] || tops[4] >= tops[5] {
		t.Errorf("the lines' tops are at %v", tops)
	}
	if text := tab.Texts("main")[0]; strings.Count(text, markup) != 5 || len(tab.Texts("img")) > 0 {
		t.Errorf("the URLs, causes and pool name did not stay text:\n%s", text)
	}

	before.Runs[0].Name, after.Runs[0].Name = "A", "B"
	before.Runs = append(before.Runs, after.Runs...)
	before.Comparisons = []load.Comparison{{Measure: "p50", Estimate: stats.Estimate{Ratio: 0.25, Low: 0.2, High: 0.3}, Verdict: stats.Better}}
	tab.Load(shown(t, saveAs(t, "pair.json", before), "-format", "html"))
	tab.SetDark(true)
	tab.Resize(400, 800)
	tab.Screenshot("load-two-urls-narrow")
	if got := tab.Texts("td.better"); len(got) != 1 || browsertest.Eval[int](tab, "document.documentElement.scrollWidth") > 400 {
		t.Errorf("the verdicts are %q, or the page is wider than a phone", got)
	}
}

func TestOutageAndSweepPage(t *testing.T) {
	r := loadResult(1)
	run := r.Runs[0]
	run.Target, run.Timeline = nil, slices.Delete(run.Timeline, 8, 14)
	for i := range 21 {
		p := load.RatePoint{At: time.Duration(i) * time.Second, PerSecond: 100}
		if i >= 8 && i < 14 {
			p.PerSecond, p.Errors = 0, 100
		}
		run.Throughput = append(run.Throughput, p)
	}
	run.ByRequest = []load.RequestFigures{{Line: 3, Method: "GET", URL: markup, Figures: run.Figures}}
	busier := *run
	run.Name, run.Concurrency = "c=2", 2
	busier.Name, busier.Concurrency, busier.PerSecond, busier.Latency.P99 = "c=8", 8, 150, 20*time.Millisecond
	r.Runs = append(r.Runs, &busier)

	tab := browsertest.Open(t, shown(t, saveAs(t, "sweep.json", r), "-format", "html"))
	want := []string{"Latency p99 against throughput", "Latency p50", "Latency p99", "Successful requests a second", "Errors a second"}
	if got := tab.Texts("figcaption"); !slices.Equal(got, want) {
		t.Errorf("the charts are %q", got)
	}
	dots := browsertest.Eval[[][2]float64](tab, `[...document.querySelectorAll(".chart circle")].map(c => [c.cx.baseVal.value, c.cy.baseVal.value])`)
	if len(dots) != 2 || dots[1][0] <= dots[0][0] || dots[1][1] >= dots[0][1] {
		t.Errorf("c=8 must lie to the right of c=2 and above it: %v", dots)
	}
	if path := browsertest.Eval[string](tab, `document.querySelector(".grid path").getAttribute("d")`); strings.Count(path, "M") != 2 {
		t.Errorf("the latency must have a gap at the outage: %s", path)
	}
	if !slices.Contains(tab.Texts("td"), "GET "+markup) {
		t.Error("the request has no row")
	}
}
