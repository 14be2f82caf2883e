package paired

import (
	"testing"
	"testing/synctest"
	"time"
)

// In a bubble, sleeping is work that takes an exact time.
func TestRatioSurvivesDrift(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		side := func(cost time.Duration) Side {
			return Side{Run: func(n int) {
				slowdown := 1 + int(time.Since(start)/(200*time.Millisecond))
				time.Sleep(time.Duration(n*slowdown) * cost)
			}}
		}
		results := Compare(2*time.Second, side(time.Microsecond), side(3*time.Microsecond))
		if results[0].Ratio != 1 || results[1].Ratio != 3 || results[0].Nanos <= 1000 {
			t.Errorf("got %+v, want ratios of 1 and 3 on a machine that slowed down", results)
		}
	})
}
