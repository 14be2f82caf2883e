package main

import (
	"fmt"
	"sync"

	"github.com/repool/repool/arena"
	"github.com/repool/repool/bench/internal/paired"
)

var arenaWorkloads = []workload{treeWorkload(3, 3, 2.5), treeWorkload(6, 6, 4), treeWorkload(10, 6, 4)}

// otherArenas are peers that need a build of their own.
var otherArenas []func(depth int) paired.Side

// A branch is a node of a binary tree. Those at the bottom have a leaf and a slice.
type branch struct {
	left, right *branch
	leaf        *leaf
	marks       []int32
}

type leaf struct {
	_     string
	value float64
}

const marksPerLeaf = 4

func treeWorkload(depth int, overNew, overSyncPool float64) workload {
	nodes := 1<<depth - 1
	return workload{fmt.Sprintf("arena/%d", nodes), fmt.Sprintf("build a tree of %d nodes, and free it", nodes), func(r *report) {
		var arenas arena.Pool
		withNew := makingGarbage(parallel("new", overNew, func(n int) {
			for range n {
				newTree(depth)
			}
		}))
		sides := []paired.Side{
			parallel("repool", 0, func(n int) {
				for range n {
					a := arenas.Get()
					arenaTree(a, depth)
					arenas.Put(a)
				}
			}),
			withNew,
			parallel("sync.Pool", overSyncPool, func(n int) {
				for range n {
					freePooledTree(pooledTree(depth))
				}
			}),
		}
		for _, other := range otherArenas {
			sides = append(sides, other(depth))
		}
		r.compare(sides...)

		withNew.Target = 0.9
		r.compare(makingGarbage(parallel("repool, nil arena", 0, func(n int) {
			for range n {
				arenaTree(nil, depth)
			}
		})), withNew)
	}}
}

func arenaTree(a *arena.Arena, depth int) *branch {
	b := arena.New[branch](a)
	if depth > 1 {
		b.left, b.right = arenaTree(a, depth-1), arenaTree(a, depth-1)
		return b
	}
	b.leaf, b.marks = arena.New[leaf](a), arena.Make[int32](a, marksPerLeaf, marksPerLeaf)
	b.leaf.value, b.marks[0] = 1, 1
	return b
}

func newTree(depth int) *branch {
	b := new(branch)
	if depth > 1 {
		b.left, b.right = newTree(depth-1), newTree(depth-1)
		return b
	}
	b.leaf, b.marks = new(leaf), make([]int32, marksPerLeaf)
	b.leaf.value, b.marks[0] = 1, 1
	return b
}

var (
	branchPool = sync.Pool{New: func() any { return new(branch) }}
	leafPool   = sync.Pool{New: func() any { return new(leaf) }}
	marksPool  = sync.Pool{New: func() any { return new([marksPerLeaf]int32) }}
)

func pooledTree(depth int) *branch {
	b := branchPool.Get().(*branch)
	if depth > 1 {
		b.left, b.right = pooledTree(depth-1), pooledTree(depth-1)
		return b
	}
	b.leaf, b.marks = leafPool.Get().(*leaf), marksPool.Get().(*[marksPerLeaf]int32)[:]
	b.leaf.value, b.marks[0] = 1, 1
	return b
}

func freePooledTree(b *branch) {
	if b.leaf == nil {
		freePooledTree(b.left)
		freePooledTree(b.right)
	} else {
		marks := (*[marksPerLeaf]int32)(b.marks)
		*b.leaf, *marks = leaf{}, [marksPerLeaf]int32{}
		leafPool.Put(b.leaf)
		marksPool.Put(marks)
	}
	*b = branch{}
	branchPool.Put(b)
}
