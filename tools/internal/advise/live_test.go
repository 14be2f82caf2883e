package advise

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// serveProfiles serves the heap profiles in turn, and cpu or else an error.
func serveProfiles(t *testing.T, cpu *builder, heaps ...builder) (url string) {
	var turn atomic.Int32
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch request := r.RequestURI; {
		case request == "/debug/pprof/heap?gc=1":
			_, _ = w.Write(heaps[turn.Add(1)-1].raw())
		case strings.HasPrefix(request, "/debug/pprof/profile?seconds=") && cpu != nil:
			_, _ = w.Write(cpu.raw())
		case request == "/debug/pprof/profile?seconds=1":
			w.Header().Set("X-Go-Pprof", "1")
			http.Error(w, "cpu profiling already in use", http.StatusInternalServerError)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s.URL
}

func TestLiveServiceGivesTheDifference(t *testing.T) {
	cpu, _ := busyProfiles()
	heap := func(read, cached int64) builder {
		return heapProfile().alloc("main.start:1", 1000, 9000*mib, 0).
			alloc("main.read:10", 1000, read*mib, 0).
			alloc("main.cache:2", 1000, cached*mib, 50*mib)
	}
	// The cache's size is steady, yet each entry stays for 6 s.
	r := advise(t, 0, serveProfiles(t, &cpu, heap(100, 1000), heap(850, 1250)))
	if r.Allocated.Bytes != 1000*mib || r.Allocated.Live != 50*mib || r.Allocated.PerSecond != 1000*mib/30.0 {
		t.Errorf("%+v", r.Allocated)
	}
	wantSites(t, r, "slice main.read:10 75%, leave main.cache:2 25%")

	idle := cpuProfile()
	if r := advise(t, 2, serveProfiles(t, &idle, heap(100, 1000), heap(100, 1000))); r.Verdict != Idle {
		t.Errorf("a service with a busy past is %s", r.Verdict)
	}
	wantRefusal(t, "restarted", serveProfiles(t, &cpu, heap(100, 1000), heap(1, 1)))
}

func TestLiveServiceWithoutCPUProfile(t *testing.T) {
	t.Parallel()
	url := serveProfiles(t, nil, heapProfile(), heapProfile().alloc("main.read:10", 1000, 1000*mib, 0))
	start := time.Now()
	r := advise(t, 0, strings.TrimPrefix(url, "http://")+"/debug/pprof/", "-for", "300ms")
	wantSites(t, r, "pool main.read:10 100%")
	if !strings.Contains(r.Notes[0], "already in use") || time.Since(start) < time.Second {
		t.Errorf("after %v, the notes are %q", time.Since(start), r.Notes)
	}
}

func TestUnreachableService(t *testing.T) {
	wantRefusal(t, "import net/http/pprof", serveProfiles(t, nil)+"/wrong")
	down := httptest.NewUnstartedServer(nil).Listener
	down.Close()
	wantRefusal(t, "cannot reach", down.Addr().String())
	wantRefusal(t, "either services or files", down.Addr().String(), heapProfile().file(t))
}

func TestCredentialsForPprof(t *testing.T) {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "a, b" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.NotFound(w, r)
	}))
	defer s.Close()
	wantRefusal(t, "-H for advise", s.URL)
	wantRefusal(t, "404", "-H", "X-Key: a, b", s.URL)
	wantRefusal(t, "http://xxxxx@", "ann:secret@"+s.Listener.Addr().String())
}
