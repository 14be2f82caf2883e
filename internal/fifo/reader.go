package fifo

import (
	"sync/atomic"

	"github.com/repool/repool/internal/contend"
)

// maxLooks is how many times a consumer looks at a claimed slot before it skips
// it: long enough for a producer that is running.
const maxLooks = 256

// A Reader is one consumer of a queue, and belongs to one goroutine. It tells a
// segment of the slots that it has emptied all at once, as it moves on, which
// saves an atomic operation a value.
type Reader[T any] struct {
	q    *Queue[T]
	halt *atomic.Bool
	seg  *segment[T] // where it last popped; nil once told
	owed int         // slots of seg that it has emptied
}

// NewReader returns a consumer that pops nothing while halt is set. It reads
// halt after it has seen a value, so it never takes one that was pushed after
// halt was set.
func (q *Queue[T]) NewReader(halt *atomic.Bool) Reader[T] { return Reader[T]{q: q, halt: halt} }

// Pop removes the value at the front. It reports false if there is none, or if
// the reader is halted. The queue keeps no reference to the value.
func (r *Reader[T]) Pop() (v T, ok bool) { return r.PopUnless(r.halt) }

// PopUnless is Pop with a second halt. If another reader sets that and then pops,
// this one takes no later value while it stays set.
func (r *Reader[T]) PopUnless(halt *atomic.Bool) (v T, ok bool) {
	q := r.q
	for looks := 0; ; {
		word := q.head.word.Load()
		pos, seg := headPos(word), q.head.seg.Load()
		s := seg.at(pos)
		// A full slot saves reading tail, whose cache line the producers own.
		ready := s != nil && s.state.Load() == mark(pos, full)
		if !ready {
			if q.tail.word.Load()&^closedBit <= pos {
				return v, false
			}
			if s == nil {
				q.retire(pos)
				continue
			}
			if looks++; looks < maxLooks {
				continue
			}
		}
		if r.halt.Load() || halt.Load() {
			return v, false
		}
		if !q.head.word.CompareAndSwap(word, advance(word, 0)) {
			contend.Lost(q.Head)
			continue
		}
		if !ready && s.settle(pos, skipped) {
			looks = 0
			continue
		}
		if seg != r.seg {
			r.Flush()
			r.seg = seg
		}
		r.owed++
		return s.take(), true
	}
}

// DoneAndPop is MarkDone and Pop in one atomic operation, for a consumer that is
// working through a backlog. It tries only the easy case: if it reports false it
// has done neither, and the queue need not be empty.
func (r *Reader[T]) DoneAndPop() (v T, ok bool) {
	if r.seg == nil {
		return v, false
	}
	q := r.q
	word := q.head.word.Load()
	pos := headPos(word)
	s := r.seg.at(pos) // what the reader owes keeps seg from being reused
	if s == nil || s.state.Load() != mark(pos, full) || r.halt.Load() {
		return v, false
	}
	if !q.head.word.CompareAndSwap(word, advance(word, 1)) {
		contend.Lost(q.Head)
		return v, false
	}
	r.owed++
	return s.take(), true
}

// FlushIfPassed lets go of the reader's segment, unless the queue still
// holds it anyway. Call it before a long pause.
func (r *Reader[T]) FlushIfPassed() {
	if r.seg != nil && r.seg != r.q.head.seg.Load() {
		r.Flush()
	}
}

// Flush lets go of the reader's segment. Without it, a reader that is dropped
// leaves that segment to the collector.
//
//go:noinline
func (r *Reader[T]) Flush() {
	if r.seg != nil {
		r.q.release(r.seg, r.owed)
		r.seg, r.owed = nil, 0
	}
}
