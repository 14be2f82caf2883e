package park

import (
	"testing"
	"testing/synctest"
	"time"
)

// rounds returns how many of n chances l takes, when each round goes as end says.
func rounds(l *yieldPolicy, n int, end func()) (taken int) {
	for range n {
		if l.begin() {
			taken++
			end()
		}
	}
	return taken
}

func TestYieldingStopsUnlessItPays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l yieldPolicy
		fruitless := func() {
			for l.again(false) {
			}
		}
		slow := func() {
			time.Sleep(time.Millisecond)
			l.found()
		}
		for name, bad := range map[string]func(){"fruitless": fruitless, "slow": slow, "placeWanted": func() { l.again(true) }} {
			if n := rounds(&l, 10_000, bad); n > 20+timeEvery {
				t.Errorf("%d %s rounds in 10,000 chances", n, name)
			}
			if n := rounds(&l, 10_000, l.found); n < 10_000-maxPause {
				t.Errorf("after %s rounds, only %d good ones in 10,000 chances", name, n)
			}
		}
	})
}
