package report

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/repool/repool/tools/browsertest"
	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/cli/clitest"
	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/stats"
)

const awkwardBenchmark = `BenchmarkEncode/<img/src=x>"&`

// enterBenchFiles moves the test to a directory with results of every sort.
func enterBenchFiles(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	goTest := func(name string, ns int) (text string) {
		for i := range 6 {
			text += fmt.Sprintf("Benchmark%s \t1000\t%d ns/op\t64 B/op\n", name, ns+i)
		}
		return text
	}
	for name, text := range map[string]string{
		"old.txt":    "pkg: p\n" + goTest("Get/NoPool-8", 1000) + goTest("Get/Pool-8", 500) + goTest("Gone-8", 10),
		"new.txt":    goTest("Get/NoPool-4", 1000) + goTest("Get/Pool-4", 750),
		"once.txt":   "BenchmarkGet/Pool-8 1 1 ns/op",
		"newer.json": `{"version": 2, "command": "bench", "results": {}}`,
		"other.json": `{"version": 1, "command": "juggle"}`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}

	r := result.New()
	r.Paired, r.A, r.B = true, "main", "the working tree"
	for i, side := range []string{result.BaseSide, result.WorkSide} {
		b := &result.Benchmark{Name: awkwardBenchmark, Package: "p", Side: side, Procs: 1}
		for round := range 10 {
			b.Samples = append(b.Samples, result.Sample{Iterations: 100, Values: map[string]float64{result.Time: float64(1000 + 200*i + round*round)}})
		}
		r.Benchmarks = append(r.Benchmarks, b)
		for _, procs := range []float64{1, 2} {
			r.Scaling = append(r.Scaling, result.Scaling{Name: b.Name, Package: "p", Side: side, Procs: int(procs), Time: 1000 / procs, Speedup: stats.Estimate{Ratio: procs}})
		}
	}
	r.Rows = []result.Row{r.Compare(0, 1, result.Time, 10)}
	r.Warnf("mind %s", awkwardBenchmark)
	if err := saved.Write("saved.json", r); err != nil {
		t.Fatal(err)
	}
}

func TestBenchReports(t *testing.T) {
	enterBenchFiles(t)
	for _, tt := range []struct {
		line   string
		status int
		want   []string // with runs of spaces as one
	}{
		{"saved.json", 0, []string{"A is main; B is the working tree.", "ns/op 1.020µs 1.221µs +19.6% +18.5% to +20.0% 10 worse", "500.0ns (2.00×)", "±5%", "warning: mind"}},
		{"saved.json -format markdown", 0, []string{"| +19.6% |", "| **worse** |", "> Warning: mind"}},
		{"saved.json saved.json", 0, []string{"0.0%", "did not take turns"}},
		{"old.txt", 0, []string{"BenchmarkGet/Pool-8 ns/op 502.5ns 500.0ns 505.0ns 6"}},
		{"old.txt -compare NoPool,Pool", 0, []string{"BenchmarkGet/Pool-8 ns/op 1.003µs 502.5ns -49.9%", "better", "B/op 64B 64B 0.0% exact 6 same"}},
		{"old.txt new.txt", 0, []string{"+49.8%", "worse", "BenchmarkGone-8 exists on one side only", "differ in GOMAXPROCS"}},
		{"old.txt once.txt", 0, []string{"? 1 inconclusive", "-count 10"}},
		{"old.txt saved.json", 2, []string{"no benchmark in common"}},
		{"old.txt new.txt -compare A,B", 2, []string{"-compare takes one file"}},
		{"old.txt other.json", 2, []string{"two of one kind"}},
		{"other.json", 2, []string{`"juggle"`}},
		{"newer.json", 2, []string{"newer.json has format version 2"}},
		{"missing.json", 2, []string{"missing.json"}},
		{"", 2, []string{"name one file"}},
	} {
		got := clitest.Run(t.Context(), Command(), strings.Fields(tt.line)...)
		said := strings.Join(strings.Fields(got.Stdout+got.Stderr), " ")
		for _, want := range tt.want {
			if got.Status != tt.status || !strings.Contains(said, want) {
				t.Errorf("%s: want status %d and %q, got %d:\n%s%s", tt.line, tt.status, want, got.Status, got.Stdout, got.Stderr)
			}
		}
	}
}

func TestBenchRoundTrips(t *testing.T) {
	enterBenchFiles(t)
	data, err := os.ReadFile("saved.json")
	if got := clitest.Run(t.Context(), Command(), "-format", "json", "saved.json"); err != nil || got.Stdout != string(data) {
		t.Errorf("the JSON changed: %v\n%s", err, got.Stdout)
	}

	samples := clitest.Run(t.Context(), Command(), "-format", "benchfmt", "saved.json").Stdout
	if err := os.WriteFile("samples.txt", []byte(samples), 0o666); err != nil {
		t.Fatal(err)
	}
	stdin, err := os.Open("samples.txt")
	if err != nil {
		t.Fatal(err)
	}
	defer stdin.Close()
	defer func(old *os.File) { os.Stdin = old }(os.Stdin)
	os.Stdin = stdin
	if got := clitest.Run(t.Context(), Command(), "-"); !strings.Contains(got.Stdout, "worse") {
		t.Errorf("the samples, from standard input: %+v", got)
	}
}

func TestBenchPage(t *testing.T) {
	enterBenchFiles(t)
	tab := browsertest.Open(t, clitest.Run(t.Context(), Command(), "saved.json", "-format", "html").Stdout)
	tab.Screenshot("bench")
	for selector, want := range map[string][]string{
		"td.worse":                   {"worse"},
		".warnings li":               {"mind " + awkwardBenchmark},
		"figcaption":                 {awkwardBenchmark, awkwardBenchmark},
		".legend li.series1":         {"the working tree", "the working tree"},
		"img, script, link[href^=h]": {},
	} {
		if got := tab.Texts(selector); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", selector, got, want)
		}
	}
	boxes := browsertest.Eval[[][2]float64](tab, `[...document.querySelectorAll('path.dots')].map(p => [p.getBBox().y, p.getBBox().width])`)
	if len(boxes) != 2 || boxes[1][0] >= boxes[0][0] || boxes[0][1] < 300 {
		t.Errorf("the slower side's samples must lie above the other's, across the plot: %v", boxes)
	}
	tab.Resize(390, 800)
	if browsertest.Eval[bool](tab, "document.documentElement.scrollWidth > innerWidth") {
		t.Error("the page is wider than a phone")
	}

	tab.Load(clitest.Run(t.Context(), Command(), "old.txt", "-format", "html").Stdout)
	if got := tab.Texts("figcaption"); len(got) != 3 {
		t.Errorf("the plots of go test's output: %q", got)
	}
}
