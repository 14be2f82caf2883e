package watch

import "sync"

// books is all that the watch knows. Only a hidden goroutine may lock it.
var books struct {
	sync.Mutex
	opened bool
	folder string // for the log; empty if pools are not watched

	tests   numbered[string]
	gets    numbered[poolCall]
	puts    numbered[release]
	marks   numbered[mark]
	layouts layoutCache
	steps   map[stepKey]*ownership

	tallies    map[tallyKey]*tally
	takenAtPut map[uint32]uint32 // tally.taken at the latest of each of puts
	uses       map[uint32]int    // of each mark
	logged     map[incident]bool
	log        watchLog
}

// A callStack holds return addresses, and then zeros.
type callStack [24]uintptr

// A poolCall is a Get or a Put.
type poolCall struct {
	pool  *tally
	stack callStack
}

// A release is a Put, with the Get before it if that is known.
type release struct {
	poolCall
	get uint32 // in books.gets
}

// A mark says why memory must not be used.
type mark struct {
	put   uint32 // in books.puts
	owner *ownership
}

// numbered gives each distinct value a number, from 1. The number 0 stands for
// the zero value.
type numbered[T comparable] struct {
	numbers map[T]uint32
	values  []T
}

func (n *numbered[T]) number(v T) uint32 {
	id, ok := n.numbers[v]
	if !ok {
		if n.numbers == nil {
			n.numbers = make(map[T]uint32)
		}
		n.values = append(n.values, v)
		id = uint32(len(n.values))
		n.numbers[v] = id
	}
	return id
}

func (n *numbered[T]) value(id uint32) *T {
	if id == 0 {
		return new(T)
	}
	return &n.values[id-1]
}

// openBooks hides the goroutine and locks the books, until closeBooks. It returns
// nil, and does neither, if pools are not watched or the watch itself is calling.
func openBooks() *goroutineState {
	g := hideGoroutine()
	if g == nil {
		return nil
	}
	books.Lock()
	if !books.opened {
		books.opened, books.folder = true, earlyGetenv("REPOOL_TEST_LOGS")
		books.takenAtPut = make(map[uint32]uint32)
		books.layouts, books.steps = make(layoutCache), make(map[stepKey]*ownership)
		books.tallies, books.uses, books.logged = make(map[tallyKey]*tally), make(map[uint32]int), make(map[incident]bool)
	}
	if books.folder == "" {
		closeBooks()
		return nil
	}
	return g
}

func closeBooks() {
	books.Unlock()
	showGoroutine()
}
