package bench

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/repool/repool/tools/internal/cli/clitest"
	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/stats"
)

var (
	trials         = flag.Int("trials", 0, "run TestTrials, with this many trials of each edit")
	trialBench     = flag.String("trial-bench", "Hash", "the benchmark of TestTrials: Hash, or Format, which allocates")
	trialBenchstat = flag.Bool("trial-benchstat", true, "in TestTrials, also try go test -count 10 with benchstat")
)

// trialSource takes the amount of work, and statements that are never timed but
// move the code that is.
const trialSource = `package m

import (
	"strconv"
	"testing"
)

const work = %d

var (
	sum  uint64
	text []string
)

//go:noinline
func unrelated() {
%s}

//go:noinline
func hash() uint64 {
	h := uint64(14695981039346656037)
	for i := range uint64(work) {
		h = (h ^ i) * 1099511628211
	}
	return h
}

func BenchmarkHash(b *testing.B) {
	unrelated()
	for b.Loop() {
		sum = hash()
	}
}

func BenchmarkFormat(b *testing.B) {
	unrelated()
	for b.Loop() {
		for i := range work {
			text = []string{strconv.Itoa(1e9 + i)}
		}
	}
}
`

func edit(t *testing.T, work, statements int) {
	t.Helper()
	write(t, map[string]string{"m_test.go": fmt.Sprintf(trialSource, work, strings.Repeat("\tsum = sum*sum + 3\n", statements))})
}

// TestTrials counts the verdicts on a harmless edit and on a 10% slowdown while
// busy loops come and go. A trial takes about 45 seconds:
//
//	go test ./internal/bench -run Trials -trials 20 -timeout 0 -v
func TestTrials(t *testing.T) {
	if *trials == 0 {
		t.Skip("this test is long; run it with -trials 20")
	}
	benchstat := buildBenchstat(t)
	enterModule(t, nil)
	edit(t, 1000, 1)
	commitAll(t)
	defer disturb(t.Context())()

	count := map[string]int{}
	for range *trials {
		for name, work := range map[string]int{"harmless": 1000, "slower": 1100} {
			edit(t, work, 2+rand.IntN(40))
			start := time.Now()
			got := clitest.Run(t.Context(), Command(), "-base", "main", "-bench", *trialBench, "-budget", "18s", "-format", "json")
			took, row := time.Since(start), decode(t, got, 0).Rows[0]
			if took > 20*time.Second && row.Verdict == stats.Worse && name == "slower" {
				row.Verdict = "late"
			}
			t.Logf("repool    %-8s %-12s %4.1fs %s (%s), %d rounds", name, row.Verdict, took.Seconds(), row.Change(), row.Interval(), row.Rounds)
			count["repool "+name+" "+string(row.Verdict)]++
		}
		if *trialBenchstat {
			// The base runs between the two edits, so each is next to it in time.
			harmless, _ := countTen(t, 1000, 2+rand.IntN(40))
			base, took := countTen(t, 1000, 1)
			slower, _ := countTen(t, 1100, 2+rand.IntN(40))
			for name, file := range map[string]string{"harmless": harmless, "slower": slower} {
				verdict, change := askBenchstat(t, benchstat, base, file)
				t.Logf("benchstat %-8s %-12s %4.1fs %s", name, verdict, 2*took.Seconds(), change)
				count["benchstat "+name+" "+string(verdict)]++
			}
		}
	}
	t.Log(count)
	n := *trials
	if wrong := count["repool harmless better"] + count["repool harmless worse"]; wrong > n/20 || count["repool harmless same"] < n*15/20 {
		t.Error("a harmless edit must be called the same 15 times in 20, and better or worse at most once")
	}
	if count["repool slower worse"] < n*18/20 || count["repool slower better"] > 0 {
		t.Error("a 10% slowdown must be called worse 18 times in 20, and never better")
	}
}

// disturb keeps between one core and all of them busy, on and off for 0.1 to 2
// seconds at a time, until the function that it returns is called.
func disturb(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	spell := func() time.Duration { return 100*time.Millisecond + rand.N(1900*time.Millisecond) }
	var all sync.WaitGroup
	all.Go(func() {
		for busy := rand.IntN(2) == 0; ctx.Err() == nil; busy = !busy {
			period, end := context.WithTimeout(ctx, spell())
			for i := rand.IntN(runtime.NumCPU()); busy && i >= 0; i-- {
				cmd := exec.Command(os.Args[0])
				cmd.Env = append(os.Environ(), busyLoopVariable+"=1")
				all.Go(func() { _ = proc.Run(period, cmd) })
			}
			<-period.Done()
			end()
		}
	})
	return func() {
		cancel()
		all.Wait()
	}
}

const busyLoopVariable = "REPOOL_TEST_BUSY_LOOP"

func TestMain(m *testing.M) {
	if os.Getenv(busyLoopVariable) != "" {
		for start := time.Now(); time.Since(start) < 3*time.Second; {
			continue
		}
		return
	}
	// The tests change directory, and then start this program again.
	if self, err := os.Executable(); err == nil {
		os.Args[0] = self
	}
	m.Run()
}

func mustRun(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := proc.Output(t.Context(), exec.Command(name, args...))
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func buildBenchstat(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "benchstat.exe")
	mustRun(t, "go", "build", "-o", path, "golang.org/x/perf/cmd/benchstat")
	return path
}

// countTen makes an edit, and returns a file with the output of go test -count 10.
func countTen(t *testing.T, work, statements int) (string, time.Duration) {
	t.Helper()
	edit(t, work, statements)
	path, start := filepath.Join(t.TempDir(), "bench.txt"), time.Now()
	write(t, map[string]string{path: mustRun(t, "go", "test", "-vet=off", "-bench", *trialBench, "-count", "10")})
	return path, time.Since(start)
}

var benchstatChange = regexp.MustCompile(`(~|[+-][\d.]+%) \(p=.*\)`)

// askBenchstat returns benchstat's answer. Its "~" does not say that the sides
// are the same, only that it found no difference.
func askBenchstat(t *testing.T, benchstat, before, after string) (stats.Verdict, string) {
	t.Helper()
	out := mustRun(t, benchstat, before, after)
	change := benchstatChange.FindString(out)
	if change == "" {
		t.Fatalf("benchstat gave no answer:\n%s", out)
	}
	return map[byte]stats.Verdict{'~': "~", '+': stats.Worse, '-': stats.Better}[change[0]], change
}
