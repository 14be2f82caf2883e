package lib

import "sync"

// A Sheet has a thin Free, around a clean that is too costly to follow.
type Sheet struct {
	a, b, c, d int
	spare      *Buffer
}

var sheets sync.Pool

func NewSheet() *Sheet {
	if s, ok := sheets.Get().(*Sheet); ok {
		return s
	}
	return new(Sheet)
}

func (s *Sheet) Free(rows [][]int) {
	s.clean(rows)
	sheets.Put(s)
}

func (s *Sheet) clean(rows [][]int) {
	for _, row := range rows {
		for _, n := range row {
			for range n {
				for range n {
					for range n {
						for range n {
							s.a, s.b, s.c, s.d = s.b+n, s.c+n, s.d+n, s.a+n
							s.a, s.b, s.c, s.d = s.b*n, s.c*n, s.d*n, s.a*n
						}
					}
				}
			}
		}
	}
	s.spare.Release()
}
