package result

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/repool/repool/tools/internal/input"
	"github.com/repool/repool/tools/internal/saved"
)

const clean = `goos: linux
goarch: amd64
pkg: example.com/codec
cpu: Some CPU @ 2GHz
BenchmarkEncode/size=1-8   	 1000000	      1043 ns/op	  98.17 MB/s	       0 B/op	       0 allocs/op
BenchmarkEncode/size=1-8   	 1000000	      1050 ns/op	  97.50 MB/s	       0 B/op	       0 allocs/op
BenchmarkDecode-8          	     500	         2.5 ns/op
PASS
ok  	example.com/codec	3.1s
`

func load(text string) (*Result, error) {
	f, err := saved.Parse(&input.File{Name: "f", Data: []byte(text)})
	if err != nil {
		return nil, err
	}
	return Load(f)
}

func mustLoad(t *testing.T, text string) *Result {
	t.Helper()
	r, err := load(text)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func eachLine(format string) string {
	var b strings.Builder
	for line := range strings.Lines(clean) {
		fmt.Fprintf(&b, format, strings.TrimSuffix(line, "\n"))
	}
	return b.String()
}

// events returns the text as go test -json gives it, with names apart from results.
func events(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		for _, part := range strings.SplitAfterN(line, "\t", 2) {
			_ = json.NewEncoder(&b).Encode(map[string]string{"Action": "output", "Output": part})
		}
	}
	return b.String()
}

func TestPasted(t *testing.T) {
	want := mustLoad(t, clean)
	first := Sample{1000000, map[string]float64{Time: 1043, "MB/s": 98.17, Bytes: 0, Allocs: 0}}
	if len(want.Benchmarks) != 2 || !reflect.DeepEqual(want.Benchmarks[0].Samples[0], first) ||
		want.Benchmarks[1].Package != "example.com/codec" || want.Machine.CPU != "Some CPU @ 2GHz" {
		t.Fatalf("the clean text gave %+v", want)
	}
	for name, text := range map[string]string{
		"BOM and CRLF":    "\ufeff" + eachLine("%s\r\n"),
		"CR":              eachLine("%s\r"),
		"indented":        eachLine("    %s  \n\n"),
		"quoted":          eachLine("> %s\n"),
		"comment":         eachLine("// %s\n"),
		"backticks":       eachLine("`%s`\n"),
		"CI log":          eachLine("test\tRun benchmarks\t2026-01-02T03:04:05.0000000Z %s\n"),
		"colours":         eachLine("\x1b[32m%s\x1b[0m\n"),
		"spaces":          strings.ReplaceAll(clean, "\t", " "),
		"no-break spaces": strings.NewReplacer("\t", "\u00a0", " ", "\u00a0").Replace(clean),
		"prose":           "Benchmark results: 3 runs\nBenchmarking 2 5 things\nloading pkg: other\n```\n$ go test -bench BenchmarkEncode\n" + clean + "```",
		"a remark":        strings.ReplaceAll(clean, "2.5 ns/op", "2.5 ns/op  <- the new one"),
		"-v":              strings.ReplaceAll(clean, "BenchmarkDecode", "BenchmarkDecode\n    x_test.go:9: hello\nBenchmarkDecode"),
		"-json":           events(clean),
		"logging":         strings.ReplaceAll(clean, "     500", "2026/01/02 up 1 2 times\nin BenchmarkDecode now\ncpu: 45%\n     500"),
		"printing":        strings.ReplaceAll(clean, "     500", strings.Repeat("1 x", 1<<15)+"\n     500"),
		"a container":     eachLine("[2026-01-02 03:04:05] app-1  | %s\n"),
		"-v, printing":    strings.ReplaceAll(clean, "BenchmarkEncode/size=1-8   	 1000000	      1050", "BenchmarkEncode\nseed: 7\nBenchmarkEncode/size=1-8   	 1000000	      1050"),
		"NaN":             strings.ReplaceAll(clean, "2.5 ns/op", "2.5 ns/op NaN ratio"),
	} {
		if got, err := load(text); err != nil || !reflect.DeepEqual(got, want) {
			data, _ := json.Marshal(got)
			t.Errorf("%s: %v\n%s", name, err, data)
		}
	}
}

func TestUnreadable(t *testing.T) {
	for text, want := range map[string]string{
		"hello":                                       "neither a result",
		"\nBenchmarkX-8   \t100\t1,5 ns/op\n":         "f:2: cannot read",
		"BenchmarkX-8   \t1,000,000\t15 ns/op\n":      "f:1: cannot read",
		"BenchmarkX-8   \t100\t1 234 ns/op\n":         "f:1: cannot read",
		"BenchmarkX-8   \t1 000 000\t15 ns/op\n":      "f:1: cannot read",
		"BenchmarkX-8 100 15 ns/op 1,024 B/op\n":      "f:1: cannot read",
		`{"version":1,"command":"bench"}`:             `"results" is missing`,
		`{"version":1,"command":"bench","margin":[]}`: "not a valid result",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	r := mustLoad(t, clean+"--- FAIL: BenchmarkOther-8\nBenchmarkDecode-8 500 2.")
	if got := strings.Join(r.Warnings, "\n"); !strings.Contains(got, "BenchmarkOther-8 failed") || !strings.Contains(got, "f:11: cannot read") {
		t.Errorf("warnings: %s", got)
	}
}

// Whatever a benchmark prints, a result has its true figures or is refused by its line.
func TestPrintedTextIsNeverAResult(t *testing.T) {
	for printed, readable := range map[string]bool{
		"\n2026/01/02 15:04:05 fixture=BenchmarkOld-8\n": true,
		"BenchmarkOld-8\nBenchmarkOld-8\n":               true,
		"note: 7\npkg: other\n":                          true,
		"64 4096 bytes\n":                                false,
		"64 4096 bytes\nand":                             false,
		"64 4096 bytes":                                  false,
		"12 7":                                           false,
		"calibration: 1000000\t 35.0 ns/op\n":            false,
		" 1000000\t 35.0 ns/op\n":                        false,
		"\nBenchmarkOld-8 \t 100\t 5 ns/op\n":            false,
	} {
		r := mustLoad(t, "BenchmarkOld-8   \t 1000000\t 1200 ns/op\nBenchmarkNew-8   \t"+printed+"  500000\t 2400 ns/op\n")
		var got []float64
		for _, b := range r.Benchmarks {
			for _, s := range b.Samples {
				got = append(got, s.Values[Time])
			}
		}
		said := strings.Join(r.Warnings, "\n")
		if readable && (fmt.Sprint(got) != "[1200 2400]" || said != "") || !readable && (fmt.Sprint(got) != "[1200]" || !strings.Contains(said, "f:2: cannot read")) {
			t.Errorf("%q: got %v and %q", printed, got, said)
		}
	}
}

func TestConfigurationsStayApart(t *testing.T) {
	run := func(config string, ns int) string {
		return "goos: linux\n" + config + "\n" + strings.Repeat(fmt.Sprintf("BenchmarkA-8 \t100\t%d ns/op\nBenchmarkB-8 \t100\t%d ns/op\n", ns, 2*ns), 2)
	}
	r := mustLoad(t, run("cpu: Small", 100)+run("cpu: Large", 10)+run("cpu: Small", 100))
	compared, err := r.CompareVariants([]string{"A", "B"})
	if err != nil {
		t.Fatal(err)
	}
	again := mustLoad(t, show(t, r, "benchfmt"))
	if rows := compared.Rows; len(rows) != 2 || rows[0].Config != "cpu: Small" || rows[0].Rounds != 4 || rows[1].B != 20 || len(again.Benchmarks) != 4 {
		t.Errorf("rows %+v, and %d benchmarks after benchfmt", rows, len(again.Benchmarks))
	}
	if _, err := SideBySide(r, mustLoad(t, run("", 50)), "a", "b"); err == nil || !strings.Contains(err.Error(), "different configurations") {
		t.Errorf("two configurations against one: %v", err)
	}
}

func TestSuffixIsTakenOffOnEvidence(t *testing.T) {
	for _, tt := range []struct {
		a, b  string
		pairs int
	}{
		{"F/size-256", "F/size-4096", 0}, {"F/size-8 G/size-8", "F/size-16 G/size-16", 0}, {"F/n-8 F/n-16", "F/n-16 F/n-32", 1},
		{"F-8", "F-16", 1}, {"F-8", "F", 1}, {"F/size-256-8", "F/size-256-16", 1}, {"F/size-256-8", "F/size-256", 1},
		{"F/size-256-8", "F/size-128", 0}, {"F/n=1-8", "F/n=1-4", 1}, {"F/a-8 F/b-8", "F/a-4", 1}, {"F/a-8", "F/a", 1},
	} {
		file := func(names string) *Result {
			return mustLoad(t, "Benchmark"+strings.ReplaceAll(names, " ", " 1 5 ns/op\nBenchmark")+" 1 5 ns/op\n")
		}
		pairs := 0
		if r, err := SideBySide(file(tt.a), file(tt.b), "a", "b"); err == nil {
			pairs = len(r.Rows)
		}
		if pairs != tt.pairs {
			t.Errorf("%+v: %d pairs", tt, pairs)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(clean)
	f.Add(events(clean))
	f.Add("Unit x better=higher\nside: base\nBenchmarkA 1 -1 x\nside: work\nBenchmarkA 1 1e308 x\n")
	f.Add(`{"version":1,"command":"bench","results":[{"unit":"ns/op","sources":[5,-1]}],"scaling":[{}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := load(text)
		if err != nil {
			return
		}
		for _, format := range append([]string{"text", "json"}, Formats...) {
			show(t, r, format)
		}
	})
}
