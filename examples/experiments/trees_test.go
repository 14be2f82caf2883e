package experiments

import (
	"sync"
	"testing"

	"github.com/repool/repool/arena"
)

type treeNode struct {
	left, right *treeNode
	value       int
}

func buildTree(depth int, newNode func() *treeNode) *treeNode {
	n := newNode()
	if n.value = depth; depth > 1 {
		n.left, n.right = buildTree(depth-1, newNode), buildTree(depth-1, newNode)
	}
	return n
}

// A binary tree of 1,023 small nodes that all end together.
func BenchmarkTree(b *testing.B) {
	const depth = 10
	b.Run("NoPool", func(b *testing.B) {
		for b.Loop() {
			buildTree(depth, func() *treeNode { return new(treeNode) })
		}
	})
	textbook := sync.Pool{New: func() any { return new(treeNode) }}
	var putTree func(*treeNode)
	putTree = func(n *treeNode) {
		if n.left != nil {
			putTree(n.left)
			putTree(n.right)
		}
		*n = treeNode{}
		textbook.Put(n)
	}
	b.Run("SyncPool", func(b *testing.B) {
		for b.Loop() {
			putTree(buildTree(depth, func() *treeNode { return textbook.Get().(*treeNode) }))
		}
	})
	var arenas arena.Pool
	b.Run("Repool", func(b *testing.B) {
		for b.Loop() {
			a := arenas.Get()
			buildTree(depth, func() *treeNode { return arena.New[treeNode](a) })
			arenas.Put(a)
		}
	})
}
