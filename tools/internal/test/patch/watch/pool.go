package watch

import (
	"reflect"
	"unsafe"
)

// A watchedPool is the state of one pool, which holds a pointer to it.
type watchedPool struct {
	*tally
	warm bool // New has run, so what it makes only once exists
}

// A tally counts for all the pools that are alike.
type tally struct {
	tallyKey
	holds      reflect.Type // of the first value
	gets, puts int          // since the last log
	lastGet    uint32       // in books.gets
	taken      uint32       // counts Gets, and is never reset
}

type tallyKey struct {
	name   string    // of one of repool's pools
	create uintptr   // a sync.Pool's New
	first  callStack // of the first call
}

// poolOf returns the pool whose state is at state, for a call with this stack.
func poolOf(state *unsafe.Pointer, name string, create func() any, stack *callStack) *watchedPool {
	if *state == nil {
		key := tallyKey{name: name, first: *stack}
		if name == "" {
			key.create = reflect.ValueOf(create).Pointer()
		}
		if books.tallies[key] == nil {
			books.tallies[key] = &tally{tallyKey: key}
		}
		*state = unsafe.Pointer(&watchedPool{tally: books.tallies[key]})
	}
	return (*watchedPool)(*state)
}

// watchOn reports whether pools are watched, for repool's own.
//
//go:linkname watchOn sync.poolwatchOn
func watchOn() bool {
	if openBooks() == nil {
		return false
	}
	closeBooks()
	return true
}

// watchGet is a pool's Get. It returns what create makes, or nil without one.
// If watched is false, the pool is to work as usual.
//
//go:linkname watchGet sync.poolwatchGet
func watchGet(state *unsafe.Pointer, name string, create func() any) (x any, watched bool) {
	g := openBooks()
	if g == nil {
		return nil, false
	}
	var call poolCall
	quickCallers(call.stack[:])
	p := poolOf(state, name, create, &call.stack)
	call.pool = p.tally
	get := books.gets.number(call)
	p.gets, p.taken, p.lastGet = p.gets+1, p.taken+1, get
	if create == nil {
		g.miss = get
		tickClock()
		closeBooks()
		return nil, true
	}

	defer endNew(g.making)
	for {
		warm := p.warm
		g.making = tickClock() | madeByNew
		closeBooks()
		x = create()
		openBooks()
		p.warm = true
		// The first New may also have made what all values share.
		if warm || !hasParts(x) {
			break
		}
	}
	p.lend(x, get)
	closeBooks()
	return x, true
}

// lend notes that a Get returns x.
func (t *tally) lend(x any, get uint32) {
	if t.holds == nil {
		t.holds = reflect.TypeOf(x)
	}
	addr := uintptr(identity(unwrapped(x)))
	b := birthOf(addr)
	if b == nil {
		return
	}
	if b.get&lentByGet != 0 && books.gets.value(b.get&^getFlags).pool == t || markAt(addr) != 0 {
		get |= lentAgain
		restoreMemory(addr, true)
	}
	b.get = get | lentByGet | b.get&lentAgain
}

// watchPut is a pool's Put. If watched is false, the pool is to work as usual.
//
//go:linkname watchPut sync.poolwatchPut
func watchPut(state *unsafe.Pointer, name string, create func() any, x any) (watched bool) {
	g := openBooks()
	if g == nil {
		return false
	}
	defer closeBooks()
	var put release
	quickCallers(put.stack[:])
	p := poolOf(state, name, create, &put.stack)
	v := unwrapped(x)
	if p.puts++; p.holds == nil {
		p.holds = reflect.TypeOf(x)
	}
	addr := uintptr(identity(v))
	b := birthOf(addr)
	if b == nil || b.get&lentAgain != 0 {
		return true
	}

	w := ownerWalk{born: b.time, test: g.test}
	put.pool, put.get = p.tally, b.get&^getFlags
	if w.lent = b.get&lentByGet != 0 || put.get != 0 && books.gets.value(put.get).pool == p.tally; !w.lent {
		put.get = p.lastGet // its slice may have moved, or have a new pointer
	}
	w.put = books.puts.number(put)
	if !w.putAgain(addr) {
		books.takenAtPut[w.put] = p.taken
		w.value(v)
	}
	return true
}

// watchPutPart gives back n bytes at part that belonged to owner, as an arena does.
//
//go:linkname watchPutPart sync.poolwatchPutPart
func watchPutPart(state *unsafe.Pointer, name string, owner any, part unsafe.Pointer, n int, pointers bool) {
	g := openBooks()
	if g == nil {
		return
	}
	defer closeBooks()
	var put release
	quickCallers(put.stack[:])
	put.pool = poolOf(state, name, nil, &put.stack).tally
	put.pool.holds = reflect.TypeOf(owner)
	if b := birthOf(reflect.ValueOf(owner).Pointer()); b != nil && b.get&lentByGet != 0 {
		put.get = b.get &^ getFlags
	}
	t := reflect.TypeFor[byte]()
	if pointers {
		t = reflect.TypeFor[uintptr]()
	}
	w := ownerWalk{put: books.puts.number(put), test: g.test}
	w.mark(part, t, n/int(t.Size()), nil)
}

// freeUses is how often memory with one mark may be used before each further use
// unmarks it, so that a loop does not crawl.
const freeUses = 256

// used is called before the goroutine reads or writes marked memory.
//
//go:linkname used runtime.poolwatchUsed
func used(addr uintptr, write bool) {
	g := openBooks()
	if g == nil {
		return
	}
	defer closeBooks()
	id := markAt(addr)
	for id == 0 && addr%8 < 7 { // the access began before the mark
		addr++
		id = markAt(addr)
	}
	if id == 0 {
		return
	}
	in := incident{kind: "read", mark: id}
	if write {
		in.kind = "write"
	}
	quickCallers(in.stack[:])
	books.uses[id]++
	restoreMemory(addr, books.uses[id] > freeUses)
	logIncident(in, g.test)
}
