package workers_test

import (
	"context"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/workers"
)

// The bench module checks WithContext against errgroup itself.

// One zero Group serves bubbles and the world outside them, in turn.
func TestSharedGroupHasNoLimit(t *testing.T) {
	var zero workers.Group
	meet := func(t *testing.T) {
		made, _ := workers.WithContext(t.Context())
		for _, g := range []*workers.Group{made, &zero} {
			var arrived sync.WaitGroup
			arrived.Add(500)
			for range 500 {
				g.Go(func() error { arrived.Done(); arrived.Wait(); return nil })
			}
			check(t, g.Wait())
		}
	}
	synctest.Test(t, meet)
	meet(t)
	synctest.Test(t, meet)
}

func TestSharedGroupRunsUnderItsContextsLabels(t *testing.T) {
	for ctx, want := range map[context.Context]string{
		pprof.WithLabels(t.Context(), pprof.Labels("from", "context")): `{"from":"context"}`,
		t.Context(): "",
	} {
		g, _ := workers.WithContext(ctx)
		var got string
		g.Go(func() error { got = ownLabels(t); return nil })
		if check(t, g.Wait()); got != want {
			t.Errorf("ran with labels %q, want %q", got, want)
		}
	}
}

// A leak checker looks again for a while, as this test does.
func TestSharedPoolLeavesNoGoroutine(t *testing.T) {
	g, _ := workers.WithContext(t.Context())
	g.Go(func() error { return nil })
	check(t, g.Wait())
	stacks := make([]byte, 1<<20)
	for range 100 {
		if !strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "internal/park.") {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Error("a worker of the shared pool is still there")
}
