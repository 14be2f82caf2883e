// Package contend decides what the loser of a race for a counter does next.
//
// Two cores that take turns on one cache line are slower than either alone. So
// while others advance the counter faster than sharing it could, the loser
// waits, and leaves the line to them.
package contend

// In turns of an empty loop, which take about a cycle each.
const (
	firstWait = 512
	lastWait  = 16384
	fastStep  = 256 // about one cache miss
)

// Lost is called after a failed compare-and-swap of a counter that only grows,
// which count reads. It takes at most some ten microseconds, and about a hundred
// nanoseconds unless the counter is advancing fast.
func Lost(count func() int64) { backOff(count, spin) }

func backOff(count func() int64, wait func(turns int)) {
	for turns := firstWait; turns <= lastWait; turns *= 2 {
		before := count()
		wait(turns)
		if count()-before < int64(turns/fastStep) {
			return
		}
	}
}

func spin(turns int) {
	for range turns { // the compiler keeps empty loops
	}
}
