package arena_test

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/repool/repool/arena"
)

type word struct {
	text string
	next *word
}

var arenas = arena.Pool{Name: "sentences"}

// longestWord builds a list that ends with the call, and returns a string that does not.
func longestWord(sentence []byte) string {
	a := arenas.Get()
	defer arenas.Put(a) // every word ends here

	var list *word
	for text := range bytes.FieldsSeq(sentence) {
		list = arena.Of(a, word{a.String(text), list})
	}
	longest := ""
	for w := list; w != nil; w = w.next {
		if len(w.text) > len(longest) {
			longest = w.text
		}
	}
	return longest
}

func Example() {
	fmt.Println(longestWord([]byte("values that end together")))
	// Output: together
}

func ExamplePool() {
	var pool arena.Pool
	for range 3 {
		a := pool.Get()
		count := arena.New[int](a)
		*count++
		fmt.Print(*count, " ")
		pool.Put(a)
	}
	fmt.Println(pool.Stats().Gets)
	pool.Clear()
	// Output: 1 1 1 3
}

func ExampleArena_Reset() {
	var a arena.Arena
	var kept [][]int
	for batch := range 2 {
		row := arena.Make[int](&a, 3, 3)
		row[batch] = 7
		kept = append(kept, slices.Clone(row)) // a copy on the heap
		a.Reset()
	}
	fmt.Println(kept)
	// Output: [[7 0 0] [0 7 0]]
}

func ExampleArena_String() {
	var a arena.Arena
	name := a.String([]byte("gopher"))
	a.Reset()
	a.String([]byte("another"))
	fmt.Println(name)
	// Output: gopher
}

func ExampleNew() {
	var a arena.Arena
	inArena, onHeap := arena.New[word](&a), arena.New[word](nil)
	fmt.Println(*inArena == *onHeap)
	// Output: true
}

func ExampleOf() {
	var a arena.Arena
	list := arena.Of(&a, word{"hello", arena.Of(&a, word{text: "world"})})
	fmt.Println(list.text, list.next.text)
	// Output: hello world
}

func ExampleMake() {
	var a arena.Arena
	s := arena.Make[int](&a, 2, 5)
	fmt.Println(s, cap(s))
	// Output: [0 0] 5
}

func ExampleAppend() {
	var a arena.Arena
	var squares []int
	for i := range 4 {
		squares = arena.Append(&a, squares, i*i)
	}
	fmt.Println(squares)
	// Output: [0 1 4 9]
}

func ExampleClone() {
	var a arena.Arena
	scratch := []byte("abc")
	token := arena.Clone(&a, scratch)
	scratch[0] = 'x'
	fmt.Printf("%s\n", token)
	// Output: abc
}
