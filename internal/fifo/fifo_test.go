package fifo

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"weak"
)

func newQueue[T any]() (*Queue[T], *Reader[T]) {
	q := new(Queue[T])
	q.Init()
	r := q.NewReader(new(atomic.Bool))
	return q, &r
}

func TestAgainstASlice(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		q, _ := newQueue[int]()
		var halt atomic.Bool
		readers := []Reader[int]{q.NewReader(&halt), q.NewReader(&halt), q.NewReader(&halt)}
		var model []int
		var pushed, done int64
		for step := range 10_000 {
			r := &readers[rng.IntN(len(readers))]
			pushShare := 30 + 40*(step/1000%2) // fill and drain by turns
			switch roll := rng.IntN(100); {
			case roll < pushShare:
				limit := pushed + rng.Int64N(10)
				ok := q.Push(step, limit)
				if ok != (pushed < limit) {
					t.Fatalf("seed %d: Push at %d with limit %d = %v", seed, pushed, limit, ok)
				}
				if ok {
					model, pushed = append(model, step), pushed+1
				}
			case roll < 98:
				halt.Store(rng.IntN(10) == 0)
				v, ok := r.DoneAndPop()
				if ok {
					done++
				} else if v, ok = r.Pop(); ok {
					q.MarkDone()
				}
				if ok != (len(model) > 0 && !halt.Load()) || ok && v != model[0] {
					t.Fatalf("seed %d: Pop = %d, %v with halt %v and queue %v", seed, v, ok, halt.Load(), model)
				}
				if ok {
					model = model[1:]
				}
			case roll == 98:
				r.FlushIfPassed()
			default:
				r.Flush()
			}
			tail, _ := q.Tail()
			if tail != pushed || int(tail-q.Head()) != len(model) || q.Done() != q.Head() || q.Pending() != (len(model) > 0) {
				t.Fatalf("seed %d: head %d, tail %d, done %d with %d of %d values left", seed, q.Head(), tail, q.Done(), len(model), pushed)
			}
		}
		if done < pushed/2 {
			t.Errorf("seed %d: only %d of %d values came by DoneAndPop", seed, done, pushed)
		}
	}
}

func TestClose(t *testing.T) {
	q, r := newQueue[int]()
	q.Push(1, WhileOpen)
	q.Close()
	if q.Push(2, WhileOpen) || q.Push(2, 100) || !q.Push(3, EvenIfClosed) {
		t.Error("a closed queue must take a value with EvenIfClosed, and only so")
	}
	if tail, closed := q.Tail(); tail != 2 || !closed {
		t.Errorf("Tail = %d, %v; want 2, true", tail, closed)
	}
	for _, want := range []int{1, 3, 0} {
		if v, ok := r.Pop(); v != want || ok != (want != 0) {
			t.Errorf("Pop = %d, %v; want %d", v, ok, want)
		}
	}
}

func TestStalledProducerHoldsNobodyUp(t *testing.T) {
	q, r := newQueue[int]()
	q.Push(1, WhileOpen)
	stalled := q.tail.word.Add(1) - 1 // claimed, and not yet filled
	q.Push(2, WhileOpen)
	for want := 1; want <= 2; want++ {
		if v, _ := r.Pop(); v != want {
			t.Errorf("Pop = %d, want %d", v, want)
		}
	}
	if q.tail.seg.Load().at(stalled).settle(stalled, full) {
		t.Error("the producer could still fill a slot that was skipped")
	}
}

func TestSkippedProducerTakesANewPosition(t *testing.T) {
	q, r := newQueue[int]()
	q.Push(1, WhileOpen)
	r.Pop()
	// What a consumer does between the two steps of the next Push.
	q.tail.seg.Load().at(1).settle(1, skipped)
	ok := q.Push(2, WhileOpen)
	q.head.word.Store(advance(q.head.word.Load(), 0))

	if v, _ := r.Pop(); !ok || v != 2 || q.Voids() != 1 || q.Pending() {
		t.Errorf("Push = %v, Pop = %d, Voids = %d, Pending = %v", ok, v, q.Voids(), q.Pending())
	}
	if left := q.tail.seg.Load().at(1).value; left != 0 {
		t.Errorf("the void slot still holds %d", left)
	}
}

func TestEachValueOnceAndInOrder(t *testing.T) {
	const producers, consumers, each = 4, 4, 25_000
	type value struct{ producer, n int }
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	q, _ := newQueue[value]()
	var seen [producers][each]atomic.Int32
	var wg sync.WaitGroup
	for p := range producers {
		wg.Go(func() {
			for n := range each {
				q.Push(value{p, n}, WhileOpen)
			}
		})
	}
	for range consumers {
		wg.Go(func() {
			r := q.NewReader(new(atomic.Bool))
			var next [producers]int
			for done := int64(0); done < producers*each; runtime.Gosched() {
				if v, ok := r.Pop(); ok {
					for ; ok; v, ok = r.DoneAndPop() {
						if seen[v.producer][v.n].Add(1) != 1 || v.n < next[v.producer] {
							t.Errorf("%v came twice, or out of order", v)
						}
						next[v.producer] = v.n + 1
					}
					q.MarkDone()
				}
				r.FlushIfPassed()
				before := done
				if done = q.Done(); done < before || done > q.Head() {
					t.Errorf("Done went from %d to %d with head at %d", before, done, q.Head())
					return
				}
			}
		})
	}
	wg.Wait()
	if q.Pending() || q.Head()-q.Voids() != producers*each {
		t.Errorf("head %d, voids %d, pending %v", q.Head(), q.Voids(), q.Pending())
	}
}

func TestSegmentsAreReused(t *testing.T) {
	q, r := newQueue[int]()
	burst := func() {
		for i := range 5000 {
			q.Push(i, WhileOpen)
		}
		for range 5000 {
			r.Pop()
		}
	}
	burst()
	burst()
	if n := testing.AllocsPerRun(100, burst); n > 0 {
		t.Errorf("a burst allocates %v times", n)
	}
}

func TestKeepsNeitherValuesNorABacklogsSegments(t *testing.T) {
	q, r := newQueue[*[64]byte]()
	var values []weak.Pointer[[64]byte]
	segments := map[weak.Pointer[segment[*[64]byte]]]bool{}
	for range 5000 {
		v := new([64]byte)
		q.Push(v, WhileOpen)
		values = append(values, weak.Make(v))
		segments[weak.Make(q.tail.seg.Load())] = true
	}
	for range values {
		r.Pop()
	}
	runtime.GC()
	for i, v := range values {
		if v.Value() != nil {
			t.Fatalf("value %d is still held", i)
		}
	}
	held := 0
	for s := range segments {
		if s.Value() != nil {
			held++
		}
	}
	if held != 2 {
		t.Errorf("%d of %d segments are held, want the current one and a spare", held, len(segments))
	}
	runtime.KeepAlive(r)
}
