package result

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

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
	f, err := saved.ReadFrom("f", strings.NewReader(text))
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
		"printing":        strings.ReplaceAll(clean, "     500", strings.Repeat("1 x", 1<<15)+"     500"),
		"printing digits": strings.ReplaceAll(clean, "     500", "12 7     500"),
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
