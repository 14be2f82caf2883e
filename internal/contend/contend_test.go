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
		{"slow", 2 * fastStep, firstWait},
		{"brisk", fastStep, 2*lastWait - firstWait},
	} {
		var n atomic.Int64
		waited := 0
		backOff(n.Load, func(turns int) {
			waited += turns
			n.Add(int64(turns / tt.turnsPerStep))
		})
		if waited != tt.want {
			t.Errorf("%s: waited %d turns, want %d", tt.name, waited, tt.want)
		}
	}
}

func TestLostGivesUpOnAStillCounter(t *testing.T) {
	reads := 0
	Lost(func() int64 { reads++; return 7 })
	if reads != 2 {
		t.Errorf("read the counter %d times, want 2", reads)
	}
}
