package poolstats_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/repool/repool/poolstats"
)

func serve(method, target string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	poolstats.Handler().ServeHTTP(reply, httptest.NewRequest(method, target, nil))
	return reply
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func getJSON[T any](t *testing.T) T {
	t.Helper()
	return decode[T](t, serve(http.MethodGet, "/debug/pools?format=json").Body.String())
}

func TestJSONFields(t *testing.T) {
	name := newName()
	defer poolstats.RegisterMemory(name, func() poolstats.MemoryStats {
		return poolstats.MemoryStats{Gets: 1, Hits: 2, Puts: 3, Drops: 4, DropsBySize: 5, DropsByBudget: 6, Expired: 7, Idle: 8, IdleBytes: 9}
	})()
	defer poolstats.RegisterWorkers(name, func() poolstats.WorkerStats {
		return poolstats.WorkerStats{Max: 1, QueueLimit: 9, Workers: 3, Running: 4, Queued: 5, Completed: 700, Rejected: 2}
	})()
	defer poolstats.RegisterResource(name, func() poolstats.ResourceStats {
		return poolstats.ResourceStats{
			Max: 9, MinIdle: 2, Open: 3, Idle: 4, InUse: 5, Opening: 6, Waiting: 7, OldestLease: time.Second, LastOpenError: errors.New("refused"),
			Acquires: 900, Waits: 10, Timeouts: 1, Opens: 120, OpenErrors: 13, WaitTime: time.Millisecond,
			ClosedIdle: 14, ClosedOld: 15, Discards: 16, PingErrors: 17,
		}
	})()
	want := decode[[]map[string]any](t, `[
		{"kind":"memory","count":1,"warnings":[],"gets":1,"hits":2,"puts":3,"drops":4,"dropsBySize":5,"dropsByBudget":6,
			"expired":7,"idle":8,"idleBytes":9},
		{"kind":"workers","count":1,"warnings":[],"max":1,"queueLimit":9,"workers":3,"running":4,"queued":5,"blocked":0,
			"completed":700,"rejected":2,"panics":0},
		{"kind":"resource","count":1,"warnings":[],"max":9,"minIdle":2,"open":3,"idle":4,"inUse":5,"opening":6,"waiting":7,
			"oldestLease":1e9,"lastOpenError":"refused","acquires":900,"waits":10,"timeouts":1,"opens":120,"openErrors":13,"waitTime":1e6,
			"closedIdle":14,"closedOld":15,"discards":16,"pingErrors":17}]`)
	var got []map[string]any
	for _, p := range getJSON[struct{ Pools []map[string]any }](t).Pools {
		if p["name"] == name {
			delete(p, "name")
			got = append(got, p)
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestCollectorFigures(t *testing.T) {
	type report struct {
		Version int
		Time    time.Time
		Pools   json.RawMessage
		GC      map[string]uint64
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 40))
	runtime.GC()
	got := getJSON[report](t)
	if got.Version != 1 || got.Time.IsZero() || got.Pools[0] != '[' || got.GC["limitBytes"] != 1<<40 {
		t.Errorf("got %+v", got)
	}
	for _, field := range strings.Fields("collections allocBytes allocObjects cpuTime liveBytes goalBytes goroutines") {
		if got.GC[field] == 0 {
			t.Errorf("gc.%s is 0", field)
		}
	}
	debug.SetMemoryLimit(1<<63 - 1)
	if limit := getJSON[report](t).GC["limitBytes"]; limit != 0 {
		t.Errorf("with no limit, gc.limitBytes is %d", limit)
	}
}

func TestRequests(t *testing.T) {
	for _, c := range []struct {
		method, target    string
		status            int
		contentType, body string
	}{
		{"GET", "/debug/pools", 200, "text/html", "<title>Pools"},
		{"GET", "/anywhere/?format=html&token=1", 200, "text/html", "<title>Pools"},
		{"HEAD", "/", 200, "text/html", ""},
		{"GET", "/?format=json", 200, "application/json", `"pools":[`},
		{"GET", "/?format=JSON%20", 200, "application/json", `"pools":[`},
		{"GET", "/?format=xml", 400, "text/plain", `unknown format "xml"`},
		{"POST", "/", 405, "text/plain", "only GET and HEAD"},
	} {
		reply := serve(c.method, c.target)
		if got := reply.Header().Get("Content-Type"); reply.Code != c.status || !strings.HasPrefix(got, c.contentType) || !strings.Contains(reply.Body.String(), c.body) {
			t.Errorf("%s %s: %d, %s, %.80q", c.method, c.target, reply.Code, got, reply.Body)
		}
	}
}

func TestPageHoldsNamesAsText(t *testing.T) {
	const markup = `</script><!--<b>{{script}}%s"'&`
	name := newName() + markup
	defer poolstats.RegisterResource(name, func() poolstats.ResourceStats {
		return poolstats.ResourceStats{OpenErrors: 1, LastOpenError: errors.New(markup)}
	})()
	page := serve(http.MethodGet, "/").Body.String()
	if strings.Contains(page, "<b>") || strings.Contains(page, "://") {
		t.Errorf("the page holds a name as markup, or an address:\n%s", page)
	}
	_, text, _ := strings.Cut(page, `type="application/json">`)
	text, _, _ = strings.Cut(text, "</script>")
	for _, p := range decode[struct {
		Pools []struct{ Name, LastOpenError string }
	}](t, text).Pools {
		if p.Name == name && p.LastOpenError == markup {
			return
		}
	}
	t.Errorf("the pool is not in %s", text)
}

func TestErrorThatHoldsANilPointer(t *testing.T) {
	defer poolstats.RegisterResource(newName(), func() poolstats.ResourceStats {
		return poolstats.ResourceStats{OpenErrors: 1, LastOpenError: (*fs.PathError)(nil)}
	})()
	if reply := serve(http.MethodGet, "/"); reply.Code != http.StatusOK {
		t.Errorf("status %d", reply.Code)
	}
}
