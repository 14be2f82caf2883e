package goid_test

import (
	"runtime"
	"testing"

	"github.com/repool/repool/internal/goid"
)

func TestLiveGoroutinesDiffer(t *testing.T) {
	const n = 200
	ids, done := make(chan goid.ID), make(chan struct{})
	defer close(done)
	for range n {
		go func() {
			ids <- goid.Current()
			<-done
		}()
	}
	seen := map[goid.ID]bool{goid.Current(): true}
	for range n {
		seen[<-ids] = true
	}
	if len(seen) != n+1 {
		t.Errorf("%d goroutines have %d IDs", n+1, len(seen))
	}
}

func TestSurvivesMovingStackAndThread(t *testing.T) {
	want := goid.Current()
	var descend func(depth int)
	descend = func(depth int) {
		if depth%500 == 0 {
			runtime.GC()
			runtime.Gosched()
			if got := goid.Current(); got != want {
				t.Fatalf("at depth %d the ID is %d, want %d", depth, got, want)
			}
		}
		if depth < 5000 {
			descend(depth + 1)
		}
	}
	descend(0)
}
