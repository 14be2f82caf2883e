package repool_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/repool/repool"
	"github.com/repool/repool/internal/check"
)

// An object is large enough never to share an allocation.
type object struct {
	id   int
	name string
	data []byte
}

func (o *object) size() int { return cap(o.data) }

// oneP runs the rest of the test on one P, where every idle value is in reach.
func oneP(t testing.TB) {
	old := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

// reusesAtOnce is oneP for a test that expects a Get to return the last Put.
func reusesAtOnce(t testing.TB) {
	if check.Enabled {
		t.Skip("checked mode holds released values back")
	}
	oneP(t)
}

// eventually polls, since memory pools follow the real clock and the collector
// even in a synctest bubble.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	tick := time.NewTicker(time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); <-tick.C {
		if done() {
			return
		}
	}
	t.Fatalf("gave up waiting until %s", what)
}

func collecting(done func() bool) func() bool {
	return func() bool {
		runtime.GC()
		return done()
	}
}

// burst gets n values, and then puts them all.
func burst[T any](n int, get func() T, put func(T)) {
	held := make([]T, n)
	for i := range held {
		held[i] = get()
	}
	for _, v := range held {
		put(v)
	}
}

// panicOf returns what f panics with, or "".
func panicOf(f func()) (message string) {
	defer func() {
		if v := recover(); v != nil {
			message = fmt.Sprint(v)
		}
	}()
	f()
	return ""
}

func wantPanic(t testing.TB, f func(), parts ...string) {
	t.Helper()
	message := panicOf(f)
	for _, part := range parts {
		if !strings.Contains(message, part) {
			t.Errorf("the panic lacks %q: %q", part, message)
		}
	}
}

func wantStats(t testing.TB, got, want repool.Stats) {
	t.Helper()
	if got != want {
		t.Errorf("stats\n got %+v\nwant %+v", got, want)
	}
}

func wantBalanced(t testing.TB, s repool.Stats) {
	t.Helper()
	if s.Puts-s.Drops != s.Hits+s.Expired+uint64(s.Idle) || s.Idle < 0 || s.IdleBytes < 0 {
		t.Fatalf("the statistics do not add up: %+v", s)
	}
}
