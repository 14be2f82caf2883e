package workers_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/repool/repool/workers"
)

var errBoom = errors.New("boom")

// newPool returns a pool that is closed when the test ends.
func newPool(t testing.TB, c workers.Config) *workers.Pool {
	t.Helper()
	p, err := workers.New(c)
	check(t, err)
	t.Cleanup(func() { check(t, p.Close()) })
	return p
}

// inBubble runs f with a new pool in a synctest bubble, where a deadlock or a
// leaked goroutine fails the test.
func inBubble(t *testing.T, c workers.Config, f func(*testing.T, *workers.Pool)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { f(t, newPool(t, c)) })
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantErr(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got error %v, want %v", got, want)
	}
}

func wantMention(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one that mentions %q", err, words)
	}
}

// wantStats waits for the bubble to come to rest, and compares the figures.
func wantStats(t testing.TB, p *workers.Pool, want workers.Stats) {
	t.Helper()
	synctest.Wait()
	if got := p.Stats(); got != want {
		t.Errorf("Stats:\n got %+v\nwant %+v", got, want)
	}
}

// A gate holds tasks until it is closed.
type gate chan struct{}

func (g gate) pass()         { <-g }
func (g gate) member() error { <-g; return nil }

func (g gate) future(context.Context) (int, error) { <-g; return 1, nil }

// never is a task that must have been refused.
func never(t testing.TB) func() { return func() { t.Error("a refused task ran") } }

// A gauge measures how many tasks run at once.
type gauge struct{ now, peak atomic.Int64 }

func (g *gauge) enter() {
	n := g.now.Add(1)
	for peak := g.peak.Load(); n > peak && !g.peak.CompareAndSwap(peak, n); {
		peak = g.peak.Load()
	}
}

func (g *gauge) leave() { g.now.Add(-1) }
