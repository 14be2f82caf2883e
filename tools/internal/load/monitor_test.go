package load

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	_ "net/http/pprof"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// With this variable set, the test binary is a target in a process of its own.
const targetVariable = "REPOOL_TEST_TARGET"

func TestMain(m *testing.M) {
	if os.Getenv(targetVariable) == "" {
		os.Exit(m.Run())
	}
	var sink atomic.Pointer[[32 << 10]byte]
	http.HandleFunc("/nothing", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("/32k", func(http.ResponseWriter, *http.Request) { sink.Store(new([32 << 10]byte)) })
	http.HandleFunc("/total", func(w http.ResponseWriter, _ *http.Request) {
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		fmt.Fprintln(w, m.TotalAlloc, m.Mallocs)
	})
	fmt.Println(httptest.NewServer(http.DefaultServeMux).URL)
	_, _ = io.Copy(io.Discard, os.Stdin) // until the test ends, however it does
}

func startTarget(t *testing.T) (url string) {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), targetVariable+"=1")
	_, _ = cmd.StdinPipe() // these fail only after Start
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // it is killed
	url, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(url)
}

func TestRealTargetWithinTenPercent(t *testing.T) {
	t.Parallel()
	url := startTarget(t)
	total := func() (bytes, allocs float64) {
		resp, err := http.Get(url + "/total")
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		if _, err := fmt.Fscan(resp.Body, &bytes, &allocs); err != nil {
			t.Fatal(err)
		}
		return bytes, allocs
	}
	// The truth is what the target itself counts while nobody watches it.
	bytes0, allocs0 := total()
	measure(t, 0, "-c", "2", "-n", "3000", url+"/nothing")
	bytes1, allocs1 := total()
	bytes, allocs := (bytes1-bytes0)/3000, (allocs1-allocs0)/3000

	check := func(run *Run, bytes, allocs float64) {
		t.Helper()
		if got := run.Target; math.Abs(got.BytesPerRequest/bytes-1) > 0.1 || math.Abs(got.AllocsPerRequest/allocs-1) > 0.1 {
			t.Errorf("%s: %.0f bytes and %.1f allocations, want %.0f and %.1f", run.URL, got.BytesPerRequest, got.AllocsPerRequest, bytes, allocs)
		}
	}
	check(measure(t, 0, "-c", "2", "-rate", "800", "-n", "1000", "-pprof", url, url+"/nothing").Runs[0], bytes, allocs)
	runs := measure(t, 0, "-c", "2", "-n", "3000", "-pprof", url+"/debug/pprof/", url+"/nothing", url+"/32k").Runs
	check(runs[1], bytes+32<<10, allocs+1)
	if cpu := runs[1].Target.CPUPerRequest; runtime.GOOS == "linux" && (cpu < time.Microsecond || cpu > 10*time.Millisecond) {
		t.Errorf("a request took the target %v of CPU", cpu)
	}
	if light, heavy := runs[0].Target, runs[1].Target; light.BytesPerRequest > 2*bytes || heavy.Collections == 0 || heavy.PauseTotal == 0 || heavy.PeakHeap == 0 {
		t.Errorf("one process behind two URLs gave %+v and %+v", light, heavy)
	}
}

// A fakeTarget has the counters of a Go service, and changes them by rule.
type fakeTarget struct {
	mu                             sync.Mutex
	bytes, allocs, collections, by int64 // by counts requests
	restartAt                      int64
}

func (f *fakeTarget) handle(_ int64, w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch r.URL.Path {
	case "/debug/pprof/heap":
		fmt.Fprintf(w, "heap profile: 0: 0 [0: 0] @ heap/1048576\n\n# runtime.MemStats\n# TotalAlloc = %d\n# Mallocs = %d\n# HeapAlloc = %d\n# PauseNs = %v\n# NumGC = %d\n",
			f.bytes, f.allocs, 5000+f.by, slices.Repeat([]int{1000}, keptPauses), f.collections)
		f.bytes, f.allocs = f.bytes+70_000, f.allocs+300
	case "/debug/pools":
		fmt.Fprintf(w, `{"pools":[{"name":"bodies","kind":"memory","gets":%d,"hits":%d},{"name":"db","kind":"resource","acquires":%d,"opens":%d},{"name":"unused","kind":"memory","gets":9}]}`,
			1000+4*f.by, 3*f.by, 10*f.by, f.by)
		f.bytes += 1 << 20
	default:
		f.by++
		f.bytes, f.allocs, f.collections = f.bytes+100, f.allocs+3, f.collections+300
		if f.by == f.restartAt {
			f.bytes, f.allocs, f.collections = 0, 0, 0
		}
	}
}

func TestCostOfWatchingIsSubtracted(t *testing.T) {
	t.Parallel()
	url, _ := serve(t, new(fakeTarget).handle)
	run := measure(t, 0, "-n", "10", "-pprof", url, url).Runs[0]
	got := run.Target
	if got.BytesPerRequest != 100 || got.AllocsPerRequest != 3 || got.Collections != 3000 || got.PeakHeap != 5010 {
		t.Errorf("%+v", got)
	}
	if seen := 3000 - got.MissedPauses; got.MissedPauses == 0 || seen < keptPauses || got.PauseTotal != time.Duration(seen)*1000 {
		t.Errorf("%d pauses missed, and a total of %v", got.MissedPauses, got.PauseTotal)
	}
	wantWarning(t, run, "pause times leave out")
	if want := []Pool{{"bodies", "memory", 40, 0.75}, {"db", "resource", 100, 0.9}}; !slices.Equal(got.Pools, want) {
		t.Errorf("pools %v, want %v", got.Pools, want)
	}
}

func TestFailAllocs(t *testing.T) {
	t.Parallel()
	for extra, status := range map[int64]int{0: 0, 9: 0, 900: 1} {
		target := new(fakeTarget)
		url, _ := serve(t, func(n int64, w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/b" {
				target.mu.Lock()
				target.bytes += extra
				target.mu.Unlock()
			}
			// The pprof pages, and they alone, need both credentials.
			if r.Header.Get("X-Key") == "k" != strings.HasPrefix(r.URL.Path, "/debug") || r.FormValue("token") == "t" != strings.HasPrefix(r.URL.Path, "/debug") {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			target.handle(n, w, r)
		})
		measure(t, status, "-c", "50", "-n", "100", "-fail-allocs", "10%", "-pprof", url+"?token=t", "-pprof-header", "X-Key: k", url+"/a", url+"/b")
	}
}

func TestMissingPoolsPageIsTriedOnce(t *testing.T) {
	t.Parallel()
	target := new(fakeTarget)
	url, _ := serve(t, func(n int64, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/debug/pools" { // the catch-all handler gets it
			r.URL.Path = "/"
			fmt.Fprint(w, `{"ok":true}`)
		}
		target.handle(n, w, r)
	})
	measure(t, 0, "-c", "1,2", "-n", "20", "-pprof", url, url+"/a", url+"/b")
	target.mu.Lock()
	defer target.mu.Unlock()
	if target.by != 81 {
		t.Errorf("the handler saw %d requests, want the 80 of the load and one more", target.by)
	}
}

func TestRestartIsReported(t *testing.T) {
	t.Parallel()
	url, _ := serve(t, (&fakeTarget{bytes: 1 << 40, restartAt: 5}).handle)
	wantWarning(t, measure(t, 0, "-n", "10", "-pprof", url, url).Runs[0], "restarted")
}

func TestPausesWrapAround(t *testing.T) {
	now := &memStats{numGC: 258}
	now.pauses[255], now.pauses[0], now.pauses[1], now.pauses[2] = 1, 20, 300, 4000 // collections 256, 257, 258 and 3
	if total, longest, missed := now.pausesSince(&memStats{numGC: 255}); total != 321 || longest != 300 || missed != 0 {
		t.Errorf("total %d, longest %d, missed %d", total, longest, missed)
	}
}
