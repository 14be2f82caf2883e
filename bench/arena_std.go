//go:build goexperiment.arenas

package main

import (
	"arena"

	"github.com/repool/repool/bench/internal/paired"
)

// With GOEXPERIMENT=arenas, the standard library's arena is a peer too. The collector
// sees its pointers.
func init() {
	otherArenas = append(otherArenas, func(depth int) paired.Side {
		return makingGarbage(parallel("Go's experiment", 1, func(n int) {
			for range n {
				a := arena.NewArena()
				stdArenaTree(a, depth)
				a.Free()
			}
		}))
	})
}

func stdArenaTree(a *arena.Arena, depth int) *branch {
	b := arena.New[branch](a)
	if depth > 1 {
		b.left, b.right = stdArenaTree(a, depth-1), stdArenaTree(a, depth-1)
		return b
	}
	b.leaf, b.marks = arena.New[leaf](a), arena.MakeSlice[int32](a, marksPerLeaf, marksPerLeaf)
	b.leaf.value, b.marks[0] = 1, 1
	return b
}
