package park

import (
	"testing"
	"testing/synctest"
	"time"
)

// spells returns how many of n chances l takes, when each spell goes as end says.
func spells(l *lingerer, n int, end func()) (taken int) {
	for range n {
		if l.begin() {
			taken++
			end()
		}
	}
	return taken
}

func TestLingeringStopsUnlessItPays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l lingerer
		fruitless := func() {
			for l.again(false) {
			}
		}
		slow := func() {
			time.Sleep(time.Millisecond)
			l.found()
		}
		for name, bad := range map[string]func(){"fruitless": fruitless, "slow": slow, "crowded": func() { l.again(true) }} {
			if n := spells(&l, 10_000, bad); n > 20+timeEvery {
				t.Errorf("%d %s spells in 10,000 chances", n, name)
			}
			if n := spells(&l, 10_000, l.found); n < 10_000-maxPause {
				t.Errorf("after %s spells, only %d good ones in 10,000 chances", name, n)
			}
		}
	})
}
