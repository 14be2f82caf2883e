// Package costly has callees with too many paths to follow closely.
package costly

import "sync"

type table struct {
	a, b, c, d, e, f, g, h int
	out                    []byte
}

var tables = sync.Pool{New: func() any { return new(table) }}

func take() *table {
	t := tables.Get().(*table)
	*t = table{out: t.out[:0]}
	return t
}

func (t *table) mix(n int) {
	if n&(1<<0) != 0 {
		t.a = 1
	}
	if n&(1<<1) != 0 {
		t.b = n
	}
	if n&(1<<2) != 0 {
		t.c = 1
	}
	if n&(1<<3) != 0 {
		t.d = n
	}
	if n&(1<<4) != 0 {
		t.e = 1
	}
	if n&(1<<5) != 0 {
		t.f = n
	}
	if n&(1<<6) != 0 {
		t.g = 1
	}
	if n&(1<<7) != 0 {
		t.h = n
	}
}

func (t *table) churn(rows [][]int) {
	for _, row := range rows {
		for _, n := range row {
			t.mix(n)
			t.mix(n + 1)
		}
	}
}

func (t *table) finish(rows [][]int) {
	for range rows {
		t.churn(rows)
		t.churn(rows[1:])
		t.churn(rows[2:])
	}
	tables.Put(t)
}

func PutAtTheEnd(rows [][]int) int {
	t := take()
	t.finish(rows)
	return t.a // want use-after-put
}

func (t *table) keepIn(where *[]byte, rows [][]int) {
	t.churn(rows)
	t.churn(rows[1:])
	*where = t.out
}

func KeptAtTheEnd(where *[]byte, rows [][]int) {
	t := take()
	defer tables.Put(t)
	t.keepIn(where, rows) // want escape
}

func (t *table) deeper(n int) *table {
	if n > 0 {
		return t.deeper(n - 1)
	}
	return t
}

func (t *table) loop(n int) *table { return t.deeper(n) }

func Recursive(n int) *table {
	t := take()
	defer tables.Put(t)
	return t.loop(n) // want escape
}
