package park

import "time"

// A lingerer decides when the searcher yields to other goroutines rather than
// sleep. It belongs to the searcher.
//
// The end of a task often readies the goroutine that will add the next. A yield
// lets that one run, and neither pays for a wake-up. But at light load a yield
// is wasted, and on a saturated machine it puts the searcher behind everybody
// else. So each spell of lingering that is fruitless or slow doubles the number
// of chances that are passed up.
type lingerer struct {
	yields int       // made in this spell; 0 outside one
	start  time.Time // of this spell, if it is timed
	streak uint      // good spells in a row
	skip   int       // chances left to pass up
	pause  int       // what skip becomes after a bad spell
}

const (
	maxYields = 4
	maxPause  = 1023
	timeEvery = 32 // reading the clock twice costs nearly as much as a yield
	slowSpell = 50 * time.Microsecond
)

// begin reports whether to start a spell, with its first yield.
func (l *lingerer) begin() bool {
	if l.skip > 0 {
		l.skip--
		return false
	}
	if l.timed() {
		l.start = time.Now()
	}
	l.yields = 1
	return true
}

// again reports whether a spell is on, and worth another yield.
func (l *lingerer) again(crowded bool) bool {
	switch {
	case l.yields == 0:
		return false
	case l.yields == maxYields || crowded:
		l.fail()
		return false
	}
	l.yields++
	return true
}

// found ends a spell, if one is on, that has found work.
func (l *lingerer) found() {
	switch {
	case l.yields == 0:
	case l.timed() && time.Since(l.start) > slowSpell:
		l.fail()
	default:
		l.yields, l.streak, l.pause = 0, l.streak+1, l.pause/2
	}
}

func (l *lingerer) fail() {
	*l = lingerer{skip: l.pause, pause: min(2*l.pause+1, maxPause)}
}

func (l *lingerer) timed() bool { return l.streak%timeEvery == 0 }
