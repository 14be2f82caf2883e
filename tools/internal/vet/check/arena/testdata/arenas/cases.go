package arenas

import (
	"io"
	"slices"

	"github.com/repool/repool/arena"
)

type node struct {
	id   int
	name string
	next *node
}

var arenas arena.Pool

func Returned() *node {
	a := arenas.Get()
	defer arenas.Put(a)
	return arena.New[node](a) // want escape
}

func parse(a *arena.Arena, ids []int) (head *node) {
	for _, id := range ids {
		head = arena.Of(a, node{id: id, next: head})
	}
	return head
}

func FromAHelper(ids []int) *node {
	a := arenas.Get()
	defer arenas.Put(a)
	return parse(a, ids) // want escape
}

func ThroughAnother() *node {
	a := arenas.Get()
	defer arenas.Put(a)
	first := arena.Of(a, node{next: arena.New[node](a)})
	return first.next // want escape
}

func InAHeapValue() *node {
	a := arenas.Get()
	defer arenas.Put(a)
	return &node{next: arena.New[node](a)} // want escape
}

var cache = map[int][]int{}

func Stored(id int) {
	a := arenas.Get()
	defer arenas.Put(a)
	cache[id] = arena.Append(a, []int(nil), id) // want escape
}

func Spawned(w io.Writer, data []byte) {
	a := arenas.Get()
	defer arenas.Put(a)
	go w.Write(arena.Clone(a, data)) // want escape
}

func AfterPut() int {
	a := arenas.Get()
	ids := arena.Make[int](a, 4, 4)
	arenas.Put(a)
	return ids[0] // want use-after-put
}

func IdleArena() {
	a := arenas.Get()
	arenas.Put(a)
	arena.New[node](a) // want use-after-put
}

func Twice() {
	a := arenas.Get()
	defer arenas.Put(a)
	arenas.Put(a) // want double-put
}

func AfterReset() int {
	var a arena.Arena
	n := arena.New[node](&a)
	a.Reset()
	return n.id // want use-after-put
}

func AfterAnothersReset(a *arena.Arena) *node {
	defer a.Reset()
	return arena.New[node](a) // want escape
}

func FromTheLastPass(ids []int) (sum int) {
	a := arenas.Get()
	defer arenas.Put(a)
	last := new(node)
	for _, id := range ids {
		sum += last.id // want use-after-put
		last = arena.Of(a, node{id: id})
		a.Reset()
	}
	return sum
}

// The rest is correct.

func Copies(data []byte, outside *node) (string, []byte, int, *node) {
	a := arenas.Get()
	defer arenas.Put(a)
	n := arena.Of(a, node{id: 1, name: a.String(data), next: outside})
	return n.name, slices.Clone(arena.Clone(a, data)), n.id, n.next
}

func UsedAgainAfterReset(ids []int) (sum int) {
	a := arenas.Get()
	defer arenas.Put(a)
	for _, id := range ids {
		a.Reset()
		sum += arena.Of(a, node{id: id}).id
	}
	return sum
}

func NeverPut() *node { return arena.New[node](new(arena.Arena)) }

func OnTheHeap(ids []int) *node { return parse(nil, ids) }

func CallerEndsIt() (*node, func()) {
	a := arenas.Get()
	return arena.New[node](a), func() { arenas.Put(a) }
}

func TwoArenas(long *arena.Arena) *node {
	short := arenas.Get()
	defer arenas.Put(short)
	return arena.Of(long, node{id: arena.New[node](short).id})
}
