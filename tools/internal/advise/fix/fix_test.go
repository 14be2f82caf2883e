package fix

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/stats"
	"github.com/repool/repool/tools/internal/test"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

func TestMain(m *testing.M) {
	test.RunAsTool()
	os.Setenv("GOWORK", "off")
	os.Setenv("GOPROXY", "off")
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

const code = `package m

func A(n int) int {
	a := make([]int, n)
	return len(a)
}

func B(n int) int {
	b := make([]int, n)
	return len(b)
}

func C(n int) []int { return make([]int, n) }
`

var lines = []Line{{File: "m.go", Line: 4}, {File: "m.go", Line: 9}, {File: "m.go", Line: 13}}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newModule enters a module with a go line, which can get repool but does not
// have it. Its session passes every test and measures every change as faster.
func newModule(t *testing.T, goLine string, files map[string]string) *session {
	root, err := filepath.Abs("../../../..")
	check(t, err)
	if _, err := os.Stat(filepath.Join(root, "iopool")); err != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs the whole repository")
	}
	all := map[string]string{"m.go": code, "go.mod": fmt.Sprintf("module m\n\ngo %s\n\nreplace %s => %q\n", goLine, inventory.Module, root)}
	maps.Copy(all, files)
	t.Chdir(t.TempDir())
	for name, text := range all {
		check(t, os.WriteFile(name, []byte(text), 0o666))
	}
	s, err := newSession(Options{Packages: []string{"."}, Timeout: time.Hour, Write: true, Stderr: t.Output()})
	check(t, err)
	s.checks = checks{
		func(context.Context, *patch) (string, error) { return "", nil },
		func(context.Context, *patch, *patch) (Measurement, error) { return measured(0.5, 0.1), nil },
	}
	return s
}

// measured returns a measurement of one benchmark, to within 1%.
func measured(time, bytes float64) (m Measurement) {
	for unit, ratio := range map[string]float64{result.Time: time, result.Bytes: bytes} {
		e := stats.Estimate{Ratio: ratio, Low: ratio - 0.01, High: ratio + 0.01}
		m = append(m, result.Row{Name: "BenchmarkM", Unit: unit, Estimate: e, Verdict: e.Verdict(stats.DefaultMargin, stats.LowerIsBetter), Rounds: stats.MinRounds})
	}
	return m
}

func tree(t *testing.T) map[string]string {
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, _ := os.ReadFile(name) // a failure shows as a difference
			files[name] = string(text)
		}
		return err
	}))
	return files
}

func wantReasons(t *testing.T, r *Result, reasons ...string) {
	t.Helper()
	for i, reason := range reasons {
		if l := r.Lines[i]; !strings.Contains(l.Why, reason) || l.Kept != (reason == "is faster") {
			t.Errorf("line %d: got %+v, want %q", l.Line, l, reason)
		}
	}
}

func TestJudge(t *testing.T) {
	brief := measured(0.5, 0.5)
	brief[0].Rounds = 1
	likely := Measurement{{Name: "BenchmarkM", Unit: result.Time, Verdict: stats.Inconclusive, Estimate: stats.Estimate{Ratio: 1.1, Low: 1.01, High: 1.2}}}
	for want, m := range map[string]Measurement{
		"true BenchmarkM is faster":        measured(0.9, 1),
		"true BenchmarkM allocates less":   measured(1, 0.5),
		"false no benchmark":               measured(0.99, 0.99),
		"false BenchmarkM is slower":       measured(1.2, 0.1),
		"false BenchmarkM is":              likely,
		"false BenchmarkM":                 append(measured(0.5, 0.5), measured(1.2, 1)...),
		"false there was too little time ": brief,
	} {
		if keep, why := m.judge(); !strings.HasPrefix(fmt.Sprint(keep, " ", why), want) {
			t.Errorf("got %v and %q, want %q", keep, why, want)
		}
	}
}

func TestOnlyWhatGainsIsWrittenAndTheModuleStillBuilds(t *testing.T) {
	s := newModule(t, "1.16", map[string]string{"go.work": "go 1.18\n\nuse .\n"})
	t.Setenv("GOWORK", "")
	s.checks.measure = func(_ context.Context, before, _ *patch) (Measurement, error) {
		return measured(0.5+float64(len(before.rewrites)), 0.1), nil
	}
	r, err := s.run(t.Context(), lines)
	check(t, err)
	wantReasons(t, r, "is faster", "is slower", "may be returned")
	files := tree(t)
	if !strings.Contains(files["m.go"], "aScratch.Get(n)") || !strings.Contains(files["m.go"], "b := make") || strings.Contains(files["go.mod"], "indirect") ||
		!strings.Contains(r.Text(), "-50.0% (-51.0% to -49.0%)") || !strings.Contains(r.Text(), "from 1.16") {
		t.Errorf("%s\n%s", r.Text(), r.Diff)
	}
	for _, args := range [][]string{{"build"}, {"mod", "tidy", "-diff"}} {
		if out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput(); err != nil {
			t.Errorf("go %s: %v\n%s", args, err, out)
		}
	}
}

func TestNothingIsWritten(t *testing.T) {
	const unvetted = "package m\n\nimport \"fmt\"\n\nfunc D(s string) string { return fmt.Sprintf(s) }\n"
	for name, c := range map[string]struct {
		files   map[string]string
		prepare func(*session, context.CancelFunc)
		want    string // in the text, the patch or the error
	}{
		"with -diff": {nil, func(s *session, _ context.CancelFunc) { s.Write = false }, "+\tdefer bScratch.Put(b)"},
		"after Ctrl-C": {nil, func(s *session, cancel context.CancelFunc) {
			s.checks.measure = func(_ context.Context, before, _ *patch) (Measurement, error) {
				if before.rewrites != nil {
					cancel()
				}
				return measured(0.5, 0.5), nil
			}
		}, context.Canceled.Error()},
		"if the whole is slower": {nil, func(s *session, _ context.CancelFunc) {
			s.checks.measure = func(_ context.Context, before, after *patch) (Measurement, error) {
				return measured(0.7*float64(len(after.rewrites)-len(before.rewrites)), 0.5), nil
			}
		}, "together, the changes make BenchmarkM slower"},
		"if the go line breaks go test": {map[string]string{"d.go": unvetted, "d_test.go": "package m\n"}, nil, "non-constant"},
		"without repool":                {map[string]string{"go.mod": "module m\n\ngo 1.25.0\n"}, nil, "m cannot import repool"},
	} {
		t.Run(name, func(t *testing.T) {
			goLine := "1.25.0"
			if c.files["d.go"] != "" {
				goLine = "1.21"
			}
			s := newModule(t, goLine, c.files)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if c.prepare != nil {
				c.prepare(s, cancel)
			}
			before := tree(t)
			r, err := s.run(ctx, lines)
			got := fmt.Sprint(err)
			if err == nil {
				got = r.Text() + r.Diff
			}
			if !strings.Contains(got, c.want) || !maps.Equal(before, tree(t)) {
				t.Errorf("want %q and no change; got %s\n%q", c.want, got, tree(t))
			}
		})
	}
}

func TestAFailingTestRefusesTheChange(t *testing.T) {
	if out, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); strings.TrimSpace(string(out)) != "1" && os.Getenv("CI") == "" {
		t.Skip("the race detector needs a C compiler")
	}
	s := newModule(t, "1.25.0", map[string]string{"m_test.go": `package m

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestPanicIsMakes(t *testing.T) {
	defer func() {
		if recover(); strings.Contains(string(debug.Stack()), "SlicePool") {
			t.Error("it came from a pool")
		}
	}()
	A(-1)
}
`})
	s.checks.test = s.test
	r, err := s.run(t.Context(), lines[:1])
	check(t, err)
	wantReasons(t, r, "with the change, TestPanicIsMakes fails")
}

func TestWriteRemovesANewFileAfterAFailure(t *testing.T) {
	t.Chdir(t.TempDir())
	err := write(edit.Changes{{File: "go.sum", New: []byte("sum")}, {File: "gone.go", Old: []byte("old")}})
	if files := tree(t); !errors.Is(err, fs.ErrNotExist) || len(files) > 0 {
		t.Errorf("got %v, and %q", err, files)
	}
}

func TestRewriteWithNoPoolLeavesTheModuleAlone(t *testing.T) {
	const code = "package m\n\nfunc A(in []int) []int {\n\tout := []int{}\n\tfor _, n := range in {\n\t\tout = append(out, n)\n\t}\n\treturn out\n}\n"
	s := newModule(t, "1.16", map[string]string{"m.go": code})
	want := tree(t)
	want["m.go"] = strings.Replace(code, "[]int{}", "make([]int, 0, len(in))", 1)
	r, err := s.run(t.Context(), []Line{{File: "m.go", Line: 6}, {File: "m.go", Line: 6}})
	check(t, err)
	if len(r.Lines) != 1 {
		t.Errorf("a line that is advised twice is listed %d times", len(r.Lines))
	}
	if got := tree(t); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyBenchmarksThatReachTheChangeAreMeasured(t *testing.T) {
	s := newModule(t, "1.25.0", map[string]string{"m_test.go": `package m

import "testing"

func each(b *testing.B, f func(i int)) {
	defer func() { recover() }()
	for i := range b.N {
		f(i)
	}
	b.ReportMetric(1e5, "ns/op")
}

func BenchmarkAtOnce(b *testing.B) { each(b, func(int) { A(1) }) }
func BenchmarkNever(b *testing.B)  { each(b, func(int) { B(1) }) }
func BenchmarkLater(b *testing.B) {
	b.Run("sub", func(b *testing.B) {
		each(b, func(i int) {
			if i == 50 {
				A(1)
			}
		})
	})
}
`})
	s.checks.measure, s.Budget = s.measure, time.Minute
	r, err := s.run(t.Context(), lines[:1])
	check(t, err)
	names := map[string]bool{}
	for _, row := range r.Lines[0].Measured {
		names[row.Name] = true
	}
	if got := fmt.Sprint(names); got != "map[BenchmarkAtOnce:true BenchmarkLater/sub:true]" {
		t.Errorf("measured %s: %s", got, r.Lines[0].Why)
	}
}

func TestTheTestsRunOnceUnlessTheyFail(t *testing.T) {
	for culprit, want := range map[string]struct {
		runs    int
		reasons []string
	}{
		"no such text": {1, []string{"is faster", "is faster"}},
		"aScratch":     {3, []string{"a test fails", "is faster"}},
		"bScratch":     {3, []string{"is faster", "a test fails"}},
	} {
		t.Run(culprit, func(t *testing.T) {
			s, runs := newModule(t, "1.25.0", nil), 0
			s.checks.test = func(_ context.Context, p *patch) (string, error) {
				if runs++; strings.Contains(p.changes.Diff(filepath.Base), culprit) {
					return "a test fails", nil
				}
				return "", nil
			}
			r, err := s.run(t.Context(), lines)
			check(t, err)
			wantReasons(t, r, want.reasons...)
			if written := tree(t)["m.go"]; runs != want.runs || strings.Contains(written, culprit) || !strings.Contains(written, "Scratch") {
				t.Errorf("the tests ran %d times, and left:\n%s", runs, written)
			}
		})
	}
}
