// Package unnamed cleans values without naming their fields.
package unnamed

import (
	"sync"

	"github.com/repool/repool"
)

// later hides a call from the paths.
var later []func()

type tally struct{ sum int }

func (t *tally) add(n int) int {
	t.sum += n
	return t.sum
}

var tallies repool.Pool[*tally]

func ZeroedByThePool(n int) {
	t := tallies.Get()
	later = append(later, func() { t.add(n) })
}

func (t *tally) Free() { tallies.Put(t) }

type total struct{ sum int }

func (t *total) add(n int) int {
	t.sum += n
	return t.sum
}

func (t *total) Reset() { t.sum = 0 }

var totals = repool.Pool[*total]{Reset: (*total).Reset}

func ResetByThePool(n int) {
	t := totals.Get()
	later = append(later, func() { t.add(n) })
}

func (t *total) Free() { totals.Put(t) }

type score struct{ sum int }

func (s *score) add(n int) int {
	s.sum += n
	return s.sum
}

func (s *score) Reset() { s.sum = 0 }

var scores = sync.Pool{New: func() any { return new(score) }}

func ResetThroughAnInterface(n int) {
	v := scores.Get()
	v.(interface{ Reset() }).Reset()
	s := v.(*score)
	later = append(later, func() { s.add(n) })
}

func (s *score) Free() { scores.Put(s) }

type zeroing[T any] struct{ pool sync.Pool }

func (z *zeroing[T]) get() *T {
	v, ok := z.pool.Get().(*T)
	if !ok {
		return new(T)
	}
	var zero T
	*v = zero
	return v
}

func (z *zeroing[T]) put(v *T) { z.pool.Put(v) }

type mark struct{ sum int }

func (m *mark) add(n int) int {
	m.sum += n
	return m.sum
}

var marks zeroing[mark]

func ZeroedByGenericCode(n int) {
	m := marks.get()
	later = append(later, func() { m.add(n) })
}

func (m *mark) Free() { marks.put(m) }
