package contend

import (
	"sync/atomic"
	"testing"
)

func TestWaitFollowsThePaceOfOthers(t *testing.T) {
	for _, tt := range []struct {
		name         string
		turnsPerStep int
		want         int
	}{
		{"slow", 2 * briskStep, firstWait},
		{"brisk", briskStep, 2*lastWait - firstWait},
	} {
		var n atomic.Int64
		waited := 0
		standBack(&n, func(turns int) {
			waited += turns
			n.Add(int64(turns / tt.turnsPerStep))
		})
		if waited != tt.want {
			t.Errorf("%s: waited %d turns, want %d", tt.name, waited, tt.want)
		}
	}
}

func TestLostOnlyReads(t *testing.T) {
	var n atomic.Int64
	n.Store(7)
	Lost(&n)
	if n.Load() != 7 {
		t.Errorf("the counter is %d, want 7", n.Load())
	}
}
