// Package fifo is a first-in, first-out queue for any number of producers and
// consumers, which counts what passes through it.
//
// Every value gets a position, and positions only grow. The invariant is that
// head <= tail, that each position below tail was claimed by exactly one
// producer, and each below head by exactly one consumer. Those two alone touch
// the position's slot, and its state settles whether the value passes between
// them. Neither depends on the other's progress: if the producer stalls, the
// consumer leaves the position void and the producer takes a new one.
//
// Slots come in segments. Push and Pop are lock-free within a segment; stepping
// to the next one takes a short lock. Spent segments are reused, and all but one
// of them are held weakly, so a collection frees what a backlog took.
package fifo

import (
	"math"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/repool/repool/internal/contend"
)

// Special limits for [Queue.Push].
const (
	WhileOpen    = closedBit     // any position, until Close
	EvenIfClosed = math.MaxInt64 // any position
)

const closedBit = 1 << 62

// A Queue holds values of type T. Call [Queue.Init] before any other method,
// and do not copy it afterwards. A Push happens before the Pop of its value.
type Queue[T any] struct {
	_    pad
	tail end[T] // advanced by producers; its word is the position, and closedBit
	_    pad
	head end[T]       // advanced by consumers; its word is a headWord
	done atomic.Int64 // calls of MarkDone; beside head, as a consumer writes both
	_    pad

	// doneBefore is how many calls of DoneAndPop had succeeded when head entered
	// its segment. Written under mu.
	doneBefore atomic.Int64

	voids atomic.Int64 // positions whose producer has found them skipped

	mu      sync.Mutex               // guards the rest, and every write of an end's seg
	spare   *segment[T]              // spent, and the next to be reused
	surplus weak.Pointer[segment[T]] // more spent ones, linked by below
}

// pad keeps its neighbours off one pair of cache lines.
type pad [128]byte

// An end is the next position to claim, and where to find it.
//
// Read word before seg. If seg covers the position and its claim then succeeds,
// seg is still that position's segment: it cannot be reused until the position
// is spent, and its next life covers only later positions.
type end[T any] struct {
	word atomic.Int64
	seg  atomic.Pointer[segment[T]]
}

// A headWord is a position, above the lowest byte of the count of DoneAndPop
// calls. So one compare-and-swap both claims a value and counts the previous one
// done. A segment has under 256 slots, so that byte and Queue.doneBefore give
// the whole count.
type headWord = int64

func headPos(w headWord) int64 { return int64(uint64(w) >> 8) }

// advance returns the word that claims w's position, and counts 0 or 1 values done.
func advance(w headWord, done uint8) headWord { return w&^0xff + 1<<8 | int64(uint8(w)+done) }

// Init makes q an empty queue, which holds no slot until the first Push.
func (q *Queue[T]) Init() {
	s := new(segment[T])
	q.head.seg.Store(s)
	q.tail.seg.Store(s)
}

// Push adds v at the back, if the queue is open and v's position would be below
// limit. The limit is at most WhileOpen, or else it is EvenIfClosed.
func (q *Queue[T]) Push(v T, limit int64) bool {
	for {
		word := q.tail.word.Load()
		if word >= limit {
			return false
		}
		pos, seg := word&^closedBit, q.tail.seg.Load()
		s := seg.at(pos)
		if s == nil {
			q.extend(pos)
			continue
		}
		if !q.tail.word.CompareAndSwap(word, word+1) {
			contend.Lost(q.tail.word.Load)
			continue
		}
		s.value = v
		if s.settle(pos, full) {
			return true
		}
		s.take()
		q.voids.Add(1)
		q.release(seg, 1)
	}
}

// Close makes Push fail from now on, except with EvenIfClosed.
func (q *Queue[T]) Close() { q.tail.word.Or(closedBit) }

// Tail returns how many positions producers have claimed, and whether the queue
// is closed.
func (q *Queue[T]) Tail() (pos int64, closed bool) {
	word := q.tail.word.Load()
	return word &^ closedBit, word >= closedBit
}

// Head returns how many positions consumers have claimed.
func (q *Queue[T]) Head() int64 { return headPos(q.head.word.Load()) }

// Voids returns how many positions are known to have carried no value.
func (q *Queue[T]) Voids() int64 { return q.voids.Load() }

// MarkDone counts a popped value as dealt with.
func (q *Queue[T]) MarkDone() { q.done.Add(1) }

// Done returns how many values were counted by MarkDone or [Reader.DoneAndPop].
func (q *Queue[T]) Done() int64 { return q.done.Load() + q.doneAndPops() }

func (q *Queue[T]) doneAndPops() int64 {
	for {
		n := q.doneBefore.Load()
		since := uint8(q.head.word.Load()) - uint8(n)
		if q.doneBefore.Load() == n {
			return n + int64(since)
		}
	}
}

// Pending reports whether there may be a value to pop. If not, every Push that
// returned before the call has had its value claimed by a Pop.
func (q *Queue[T]) Pending() bool {
	pos := headPos(q.head.word.Load())
	return q.tail.word.Load()&^closedBit > pos
}
