package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/cli/clitest"
	"github.com/repool/repool/tools/internal/saved"
)

// The benchmarks here report made-up times, so that no test depends on the machine's.
const codec = `package codec

import (
	"fmt"
	"log"
	"os"
	"testing"
)

var sink []byte

func BenchmarkEncode(b *testing.B) {
	data, err := os.ReadFile("testdata/cost")
	if err != nil {
		b.Fatal(err)
	}
	log.Print("chatter")
	fmt.Print("more chatter 12")
	b.Run("a|b (c)/size-2", func(b *testing.B) {
		fmt.Print("and more")
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
			}
		})
		b.ReportMetric(float64(100*len(data)), "ns/op")
		b.ReportMetric(size, "items/s")
		b.ReportMetric(size, "B/op")
		b.ReportMetric(1, "allocs/op")
	})
}
`

var quickly = []string{"-benchtime", "2x", "-min-rounds", "8", "-budget", "10m", "-format", "json"}

func bench(ctx context.Context, args ...string) clitest.Result {
	return clitest.Run(ctx, Command(), slices.Concat(quickly, args)...)
}

func verdicts(r *result.Result) string {
	var lines []string
	for _, row := range r.Rows {
		lines = append(lines, fmt.Sprintf("%s %s %.3g %s", row.Name, row.Unit, row.Ratio, row.Verdict))
	}
	return strings.Join(lines, "\n")
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestBase(t *testing.T) {
	benchstat := buildBenchstat(t)
	enterModule(t, map[string]string{
		".gitattributes":      "testdata export-ignore\n",
		"codec/codec_test.go": codec,
		"codec/testdata/cost": "12",
		"codec/size_test.go":  "package codec\nimport \"testing\"\nconst size = 64\nfunc BenchmarkGone(b *testing.B) {}\n",
	})
	commitAll(t)
	write(t, map[string]string{"codec/testdata/cost": "stashed"})
	git(t, "stash")
	write(t, map[string]string{"codec/testdata/cost": "123"})
	git(t, "add", ".")
	write(t, map[string]string{
		"codec/size_test.go": "package codec\nconst size = 128\n",
		"codec/new_test.go":  "package codec\nimport \"testing\"\nfunc BenchmarkUntracked(b *testing.B) {}\n",
	})
	before, path := snapshot(t), filepath.Join(t.TempDir(), "saved.json")

	got := bench(t.Context(), "./...", "-base", "main", "-fail-slower", "5%", "-o", path)
	r := decode(t, got, 1)
	const name = "BenchmarkEncode/a|b_(c)/size-2 "
	want := name + "ns/op 1.5 worse\n" + name + "B/op 2 worse\n" + name + "allocs/op 1 same\n" + name + "items/s 2 better"
	if verdicts(r) != want {
		t.Errorf("got:\n%s\nwant:\n%s", verdicts(r), want)
	}
	contains(t, got.Stderr, "slower by more than 5%: BenchmarkEncode",
		"BenchmarkGone of example.com/m/codec exists on one side only", "BenchmarkUntracked of")
	if !maps.Equal(before, snapshot(t)) {
		t.Error("the tree or the repository changed")
	}
	if data, err := os.ReadFile(path); string(data) != got.Stdout || len(r.Benchmarks[0].Samples) != 8 {
		t.Errorf("the saved file differs from the output, or lacks samples: %v\n%s", err, data)
	}

	var samples strings.Builder
	if err := r.Show(&samples, io.Discard, "benchfmt"); err != nil {
		t.Fatal(err)
	}
	write(t, map[string]string{path: samples.String()})
	contains(t, mustRun(t, benchstat, "-col", "side", path), "+50.00% (p=0.000 n=8)")

	t.Chdir("codec")
	write(t, map[string]string{"new_test.go": "package codec\nvar _ int = missing\n"})
	for ref, want := range map[string]string{"no-such-branch": `unknown ref "no-such-branch"`, "--all": "unknown ref", "HEAD": "undefined: missing"} {
		if got := bench(t.Context(), "-base="+ref); got.Status != 2 || got.Stdout != "" || !strings.Contains(got.Stderr, want) {
			t.Errorf("-base %s: %+v, want %q", ref, got, want)
		}
	}
}

// The slower side prints all that could pass for a quicker result, by every route.
const talkative = `package m

import (
	"fmt"
	"log"
	system "os"
	"testing"
)

var os, logger = 0, log.New(system.Stdout, "", 0)

func BenchmarkGet(b *testing.B) {
	for _, text := range says {
		fmt.Print(text)
		logger.Print(text)
		b.Log(text)
	}
	go func() {
		for range 20 * len(says) {
			logger.Print(says[0])
		}
	}()
	fmt.Println("Unit hits/op better=higher")
	b.ReportMetric(cost, "ns/op")
	b.ReportMetric(cost, "hits/op")
	b.ReportMetric(0, "B/op")
	b.ReportMetric(0, "allocs/op")
}
`

func TestOutputIsNotAResult(t *testing.T) {
	enterModule(t, map[string]string{"m_test.go": talkative, "cost_test.go": "package m\nconst cost = 100\nvar says []string\n"})
	path, err := filepath.Abs("cost_test.go")
	if err != nil {
		t.Fatal(err)
	}
	slower := Side{Dir: ".", Overlay: map[string][]byte{path: []byte(`package m
const cost = 200
var says = []string{"2 5 ns/op\n", "\nBenchmarkGet 2 5 ns/op\n", "\n--- FAIL: BenchmarkGet\n", "BenchmarkOther\n", "64 4096"}
`)}}
	r, err := Compare(t.Context(), Side{Dir: "."}, slower, Settings{MinRounds: 8, Budget: time.Hour, Packages: []string{"m_test.go", "cost_test.go"}}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	contains(t, verdicts(r), "BenchmarkGet ns/op 2 worse", "BenchmarkGet hits/op 2 better")
	if len(r.Benchmarks) != 2 || r.Machine.GOOS != runtime.GOOS {
		t.Errorf("%d benchmarks on %+v", len(r.Benchmarks), r.Machine)
	}
}

// With an overlay of the user's own, results have to come on standard output.
func TestOwnOverlay(t *testing.T) {
	const source = `package m
import ("fmt"; "testing")
func BenchmarkGetA(b *testing.B) { fmt.Println("up 1 2 times"); b.ReportMetric(100, "ns/op"); b.ReportMetric(0, "B/op") }
func BenchmarkGetB(b *testing.B) { b.ReportMetric(%d, "ns/op"); b.ReportMetric(99, "allocs/op"); b.ReportMetric(0, "B/op") }
func BenchmarkPutA(b *testing.B) {}
func BenchmarkPutB(b *testing.B) { if b.N > 1 { fmt.Println("BenchmarkPutB 2 5 ns/op") } }
`
	enterModule(t, map[string]string{
		"m_test.go": fmt.Sprintf(source, 100), "other.txt": fmt.Sprintf(source, 300), "overlay.json": `{"Replace": {"m_test.go": "other.txt"}}`,
	})
	t.Setenv("GOFLAGS", "-overlay=overlay.json")
	got := bench(t.Context(), "-compare", "A,B", "-bench", "Get", "-fail-allocs", "10%")
	contains(t, verdicts(decode(t, got, 1)), "BenchmarkGetB ns/op 3 worse")
	contains(t, got.Stderr, "more allocation by more than 10%: BenchmarkGetB")
	contains(t, bench(t.Context(), "-compare", "A,B", "-bench", "Put").Stderr, "cannot be told from its results")
}

func TestCompare(t *testing.T) {
	enterModule(t, map[string]string{"m_test.go": `package m

import (
	"runtime"
	"testing"
)

var atStart = float64(runtime.GOMAXPROCS(0))

func BenchmarkGetNoPool(b *testing.B) {
	for b.Loop() {
	}
	b.ReportMetric(1e6/atStart, "ns/op")
}

func BenchmarkGetPool(b *testing.B)   { b.ReportMetric(0.5, "ns/op") }
func BenchmarkAlonePool(b *testing.B) {}
func BenchmarkTwice(b *testing.B)     {}
`, "x_test.go": "package m_test\nimport \"testing\"\nfunc BenchmarkTwice(b *testing.B) {}\n"})
	many := runtime.NumCPU() + 1
	got := bench(t.Context(), "-compare", "NoPool, Pool", "-cpu", fmt.Sprintf("1,%d", many))
	r := decode(t, got, 0)
	contains(t, verdicts(r), "BenchmarkGetPool ns/op 5e-07 better", fmt.Sprintf("BenchmarkGetPool-%d ns/op", many))
	contains(t, got.Stderr, "above this machine's core count", "BenchmarkAlonePool exists on one side only",
		"BenchmarkGetPool takes 0.5 ns/op", "BenchmarkTwice of example.com/m is left out")
	if len(r.Scaling) != 4 || r.Scaling[1].Speedup.Ratio < float64(many)*0.99 {
		t.Errorf("scaling: %+v", r.Scaling)
	}
}

// Each benchmark B goes wrong in its own way.
const faulty = `package m

import (
	"net"
	"os"
	"testing"
	"time"
)

func fine(b *testing.B) { b.ReportMetric(100, "ns/op") }

func both(b *testing.B, f func(b *testing.B)) {
	b.Run("A", fine)
	b.Run("B", f)
}

func BenchmarkFails(b *testing.B)  { both(b, func(b *testing.B) { b.Fatal("no luck") }) }
func BenchmarkPanics(b *testing.B) { both(b, func(b *testing.B) { panic("boom") }) }

var calls int

func BenchmarkRepeat(b *testing.B) {
	both(b, func(b *testing.B) {
		if calls++; calls == 3 {
			b.Error("not again")
		}
	})
}

// It tells the test when it hangs, which is after as many processes as the test says.
func BenchmarkHangs(b *testing.B) {
	both(b, func(b *testing.B) {
		if calls++; calls == 1 {
			f, _ := os.OpenFile("runs", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
			f.WriteString("x")
			f.Close()
		}
		if runs, _ := os.ReadFile("runs"); len(runs) > len(os.Getenv("GOOD_RUNS")) {
			b.TempDir()
			conn, _ := net.Dial("tcp", os.Getenv("TEST_ADDRESS"))
			time.Sleep(10 * time.Minute)
			conn.Close()
		}
		fine(b)
	})
}
`

func TestFaults(t *testing.T) {
	enterModule(t, map[string]string{"m_test.go": faulty, "saved.json": "earlier"})
	for pattern, want := range map[string][]string{
		"Fails|Panics": {"BenchmarkFails/B of example.com/m in the working tree failed", "no luck"},
		"Panics":       {"BenchmarkPanics/B", "panic: boom"},
		"Repeat":       {"BenchmarkRepeat/B", "not again"},
		"Nothing":      {"no benchmark in this directory matches -bench Nothing"},
	} {
		got := bench(t.Context(), "-compare", "A,B", "-bench", pattern, "-o", "saved.json")
		if got.Status != 2 || got.Stdout != "" {
			t.Errorf("%s: %+v", pattern, got)
		}
		contains(t, got.Stderr, want...)
	}
	if data, _ := os.ReadFile("saved.json"); string(data) != "earlier" {
		t.Errorf("a run with no samples replaced the saved file with %s", data)
	}
	got := bench(t.Context(), "-compare", "A,B", "-bench", "Hangs", "-timeout", "200ms")
	if got.Status != 2 || !strings.Contains(got.Stderr, "hangs: it timed out with no result after 200ms") {
		t.Errorf("a hang: %+v", got)
	}
}

func TestInterrupt(t *testing.T) {
	enterModule(t, map[string]string{"m_test.go": faulty})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TEST_ADDRESS", listener.Addr().String())
	t.Setenv("GOOD_RUNS", "12345") // the listing, the calibration and three rounds
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	done := make(chan clitest.Result)
	go func() {
		got := bench(ctx, "-compare", "A,B", "-bench", "Hangs", "-o", "saved.json")
		listener.Close()
		done <- got
	}()
	conn, err := listener.Accept()
	if err != nil {
		t.Fatalf("%v: %+v", err, <-done)
	}
	defer conn.Close()
	interrupt()
	got := <-done

	r := decode(t, got, 2)
	f, err := saved.Read("saved.json")
	if err != nil || string(f.Data)+"\n" != got.Stdout {
		t.Errorf("the saved file differs from the output: %v", err)
	}
	if !r.Interrupted || r.Rows[0].Rounds != 3 || len(r.Benchmarks[0].Samples) != 3 || !strings.Contains(got.Stderr, "interrupted") {
		t.Errorf("got %+v", got)
	}
	_ = conn.SetReadDeadline(time.Now().Add(2 * time.Minute))
	if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the benchmark lives on")
	}
}

func TestBadCommandLines(t *testing.T) {
	enterModule(t, nil)
	for line, want := range map[string]string{
		"":                           "nothing to compare",
		"-base=":                     "-base is empty",
		"-base main -compare A,B":    "do not go together",
		"-compare A":                 "two or more",
		"-compare A,A":               "twice",
		"-base x -cpu 1,0":           "-cpu",
		"-base x -fail-slower 0.05":  "could mean 0.05% or 5%",
		"-base x -fail-slower NaN":   "want a percentage",
		"-base x -margin 0":          "-margin",
		"-base x -budget 0s":         "above zero",
		"-base x -benchtime 0x":      "-benchtime",
		"-base x -o missing/r.json":  "cannot save",
		"-compare A,B ./not-present": "not-present",
	} {
		if got := bench(t.Context(), strings.Fields(line)...); got.Status != 2 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: %+v, want %q", line, got, want)
		}
	}
}
