package main

import (
	"container/list"
	"io"
)

var (
	turn   int
	byKey  = map[int][]byte{}
	recent list.List
)

func inMap() {
	turn++
	byKey[turn%4] = thumbnail(100 << 10)
}

func thumbnail(size int) []byte {
	pixels := make([]byte, size) // map: leave
	return pixels
}

func inList() {
	if recent.PushFront(icon(256 << 10)); recent.Len() > 32 {
		recent.Remove(recent.Back())
	}
}

func icon(size int) []byte {
	return make([]byte, size) // list: leave
}

func dropped() { io.Discard.Write(preview(100 << 10)) }

func preview(size int) []byte {
	return make([]byte, size) // dropped: slice
}

type node struct {
	left, right *node
	value       *int64
}

func tree() {
	root := parse() // tree: arena
	turn += int(*root.value)
}

func parse() *node { return branch(10) }

func branch(depth int) *node {
	if depth == 0 {
		return &node{}
	}
	value := new(int64)
	return &node{branch(depth - 1), branch(depth - 1), value}
}

func rows() {
	turn += len(readRows()) // rows: arena
}

func readRows() (all []*[8]int) {
	for range 1000 {
		all = append(all, newRow())
	}
	return all
}

func newRow() *[8]int { return new([8]int) }

var ring [16]*node

func lone() {
	for i := range 5000 {
		ring[i%16] = &node{} // lone: leave
	}
}

func descend(depth int) {
	if depth > 0 {
		descend(depth - 1)
	}
	for range 1000 {
		scribble()
	}
}

func scribble() {
	io.Discard.Write(make([]byte, 100)) // deep: leave
}
