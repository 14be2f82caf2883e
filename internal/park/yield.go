package park

import "time"

// A yieldPolicy decides when the searcher yields to other goroutines rather than
// sleep. It belongs to the searcher.
//
// The end of a task often readies the goroutine that will add the next. A yield
// lets that one run, and neither pays for a wake-up. But at light load a yield
// is wasted, and on a saturated machine it puts the searcher behind everybody
// else. So each round of yields that is fruitless or slow doubles the number
// of chances that are passed up.
type yieldPolicy struct {
	yields int       // made in this round; 0 outside one
	start  time.Time // of this round, if it is timed
	streak uint      // good rounds in a row
	skip   int       // chances left to pass up
	pause  int       // what skip becomes after a bad round
}

const (
	maxYields = 4
	maxPause  = 1023
	timeEvery = 32 // reading the clock twice costs nearly as much as a yield
	slowRound = 50 * time.Microsecond
)

// begin reports whether to start a round, with its first yield.
func (y *yieldPolicy) begin() bool {
	if y.skip > 0 {
		y.skip--
		return false
	}
	if y.timed() {
		y.start = time.Now()
	}
	y.yields = 1
	return true
}

// again reports whether a round is on, and worth another yield.
func (y *yieldPolicy) again(placeWanted bool) bool {
	switch {
	case y.yields == 0:
		return false
	case y.yields == maxYields || placeWanted:
		y.fail()
		return false
	}
	y.yields++
	return true
}

// found ends a round, if one is on, that has found work.
func (y *yieldPolicy) found() {
	switch {
	case y.yields == 0:
	case y.timed() && time.Since(y.start) > slowRound:
		y.fail()
	default:
		y.yields, y.streak, y.pause = 0, y.streak+1, y.pause/2
	}
}

func (y *yieldPolicy) fail() {
	*y = yieldPolicy{skip: y.pause, pause: min(2*y.pause+1, maxPause)}
}

func (y *yieldPolicy) timed() bool { return y.streak%timeEvery == 0 }
