//go:build !race && !repoolcheck

package experiments

import "testing"

func TestSlicesHardlyAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(20, pooledSlices(t)); n >= 100 {
		t.Errorf("%d tasks took %v allocations, want under 100", sliceTasks, n)
	}
}
