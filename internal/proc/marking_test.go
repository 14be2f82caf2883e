//go:build !purego && !repoolportable

package proc

import (
	"runtime"
	"runtime/debug"
	"testing"
)

// A Go release that moved the flag would still link.
func TestMarkingFollowsTheCollector(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	seen := false
	for i := 0; i < 1000 && !seen; i++ {
		done := make(chan struct{})
		go func() {
			runtime.GC()
			close(done)
		}()
		for collecting := true; collecting; runtime.Gosched() {
			select {
			case <-done:
				collecting = false
			default:
				seen = seen || Marking()
			}
		}
		if Marking() {
			t.Fatal("Marking is true between collections")
		}
	}
	if !seen {
		t.Error("Marking was never true during a collection")
	}
}
