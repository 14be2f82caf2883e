package proc

import (
	"runtime"
	"testing"
)

func TestIndexIsBelowGOMAXPROCS(t *testing.T) {
	p := Pin()
	Unpin()
	if p < 0 || p >= max(runtime.GOMAXPROCS(0), runtime.NumCPU()) {
		t.Errorf("index %d with GOMAXPROCS %d", p, runtime.GOMAXPROCS(0))
	}
}
