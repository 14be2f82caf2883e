// Package queuecheck checks that the queue of package workers is linearizable.
package queuecheck

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/repool/repool/internal/fifo"
)

type kind int

const (
	push kind = iota
	forcePush
	pop
	closeQueue
)

type call struct {
	kind  kind
	value int
}

type result struct {
	value int
	ok    bool
}

type state struct {
	values []int
	closed bool
}

var model = porcupine.Model{
	Init: func() any { return state{} },
	Step: func(before, input, output any) (bool, any) {
		s, c, got := before.(state), input.(call), output.(result)
		var want result
		switch {
		case c.kind == closeQueue:
			s.closed = true
		case c.kind == forcePush, c.kind == push && !s.closed:
			s.values, want.ok = append(slices.Clip(s.values), c.value), true
		case c.kind == pop && len(s.values) > 0:
			s.values, want = s.values[1:], result{s.values[0], true}
		}
		return got == want, s
	},
	Equal: func(a, b any) bool {
		x, y := a.(state), b.(state)
		return x.closed == y.closed && slices.Equal(x.values, y.values)
	},
}

// An item is large, so that a segment holds only three and a short history links,
// retires and reuses several. It is also slow to copy, which widens the gap
// between claiming a slot and filling it.
type item struct {
	value int
	_     [600]byte
}

const (
	clients   = 4
	callsEach = 8 // checking takes time exponential in the length of a history
)

// record returns the history of random concurrent calls on a new queue.
func record(seed uint64) []porcupine.Operation {
	var q fifo.Queue[item]
	q.Init()
	var clock, ready atomic.Int64
	history := make([]porcupine.Operation, clients*callsEach)
	var wg sync.WaitGroup
	for client := range clients {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(seed, uint64(client)))
			r := q.NewReader(new(atomic.Bool))
			for ready.Add(1); ready.Load() < clients; {
				runtime.Gosched()
			}
			for i := client * callsEach; i < (client+1)*callsEach; i++ {
				c := call{randomKind(rng), i + 1}
				start := clock.Add(1)
				res := apply(&q, &r, c)
				end := clock.Add(1)
				history[i] = porcupine.Operation{ClientId: client, Input: c, Call: start, Output: res, Return: end}
			}
		})
	}
	wg.Wait()
	return history
}

func randomKind(rng *rand.Rand) kind {
	switch roll := rng.IntN(100); {
	case roll < 35:
		return push
	case roll < 48:
		return forcePush
	case roll < 98:
		return pop
	}
	return closeQueue
}

func apply(q *fifo.Queue[item], r *fifo.Reader[item], c call) result {
	switch c.kind {
	case push:
		return result{ok: q.Push(item{value: c.value}, fifo.WhileOpen)}
	case forcePush:
		return result{ok: q.Push(item{value: c.value}, fifo.EvenIfClosed)}
	case pop:
		v, ok := r.DoneAndPop()
		if !ok {
			v, ok = r.Pop()
		}
		return result{v.value, ok}
	}
	q.Close()
	return result{}
}

// overlaps reports whether any two calls were in progress at once.
func overlaps(history []porcupine.Operation) bool {
	return slices.ContainsFunc(history, func(op porcupine.Operation) bool { return op.Return > op.Call+1 })
}

func TestLinearizable(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(clients))
	const histories = 10_000
	concurrent := 0
	for seed := range uint64(histories) {
		history := record(seed)
		if overlaps(history) {
			concurrent++
		}
		if !porcupine.CheckOperations(model, history) {
			t.Fatalf("seed %d: no sequential order explains\n%+v", seed, history)
		}
	}
	t.Logf("%d of %d histories had overlapping calls", concurrent, histories)
}

func TestModelRejectsWrongHistories(t *testing.T) {
	pushed := []porcupine.Operation{
		{Input: call{push, 1}, Call: 1, Output: result{ok: true}, Return: 2},
		{Input: call{push, 2}, Call: 3, Output: result{ok: true}, Return: 4},
	}
	for got, legal := range map[result]bool{{1, true}: true, {2, true}: false, {}: false} {
		history := append(slices.Clip(pushed), porcupine.Operation{Input: call{kind: pop}, Call: 5, Output: got, Return: 6})
		if porcupine.CheckOperations(model, history) != legal {
			t.Errorf("popping %+v after 1 and 2 were pushed: legal should be %v", got, legal)
		}
	}
}
