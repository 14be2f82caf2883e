package trace

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A value is what is known about the content of a register or an address. It
// never changes.
//
// An unknown value is a symbol: "whatever was first at some address". Its ref
// is the deref child of that address, which serves as what it points to if it
// is a pointer, slice, string or map, and as its identity in any case.
type value struct {
	ref   *node
	known literal
	parts []part // the fields, elements or captured variables that differ from the rest
	marks mark

	length, capacity *value       // of a slice, if not the symbol's own
	typ              *sketch.Type // inside an interface
	boxed            *site        // where it was made an interface
	fn               *sketch.Func
	test             *test  // of a bool, what it says
	measures         *node  // of a number, the storage whose size it tells
	unless           *node  // of a buffer that was drained, the error without which it is empty
	taint            *taint // it derives from the last user's data
	stored           *site  // in memory, who wrote it
	from             *node  // the field that a pooled value was loaded from
}

// A literal is a constant. Its zero value is no constant.
type literal struct {
	zero  bool // the zero value of any type; with parts, of the rest
	isInt bool // a bool is 0 or 1
	n     int64
	text  string
}

type part struct {
	key key
	*value
}

// A mark is a set of things that are known about a value.
type mark uint32

const (
	nonNil  mark = 1 << iota
	input        // a number that comes from outside and has no known bound
	counter      // it derives from a reference count or an atomic update
	guessed      // a bool that follows from a flag or a type that the path knows nothing of
	length       // with measures: a length, not a capacity
	timer        // a channel that gives up on waiting
	limited      // a reader with a limit

	// Of a slice.
	appended // this user made it longer
	cut      // it was made shorter
	advanced // its start was dropped, for good
	grown    // its capacity has no bound; also of a map's content
	clipped  // it has no spare capacity
	entire   // it covers a whole array
	pinning  // its elements point to other objects
	bulky    // it was made on the path, and is not small

	// Of the content of an object or an array.
	filled    // this user wrote to it
	partly    // only its start was overwritten
	handedOut // code that is chosen at run time has had it

	// Of a value in memory.
	lent  // it was in use there for a while, and is not being kept
	owner // it was put from there, and so is known to be dead
)

var (
	zero    = &value{known: literal{zero: true, isInt: true}}
	one     = number(1)
	unknown = &value{}
)

func number(n int64) *value { return &value{known: literal{zero: n == 0, isInt: true, n: n}} }

func truth(b bool) *value {
	if b {
		return one
	}
	return zero
}

func tuple(values ...*value) *value {
	if len(values) == 1 {
		return values[0]
	}
	v := &value{parts: make([]part, len(values))}
	for i, p := range values {
		v.parts[i] = part{index(i), p}
	}
	return v
}

// index is the key of a tuple's member or a closure's variable.
func index(i int) key { return key{link: field, n: int64(i)} }

func (v *value) isZero() bool       { return v.known.zero && len(v.parts) == 0 }
func (v *value) isConst() bool      { return v.known != literal{} && len(v.parts) == 0 }
func (v *value) has(m mark) bool    { return v.marks&m != 0 }
func (v *value) isEmpty() bool      { return v.isZero() || v.length != nil && v.length.isZero() }
func (v *value) isVague() bool      { return v.ref != nil && v.ref.vague && v.length == nil }
func (v *value) isWatched() bool    { return v.ref != nil && v.ref.object() != nil }
func (v *value) int() (int64, bool) { return v.known.n, v.known.isInt }

// root returns the root of what v refers to, or nil.
func (v *value) root() *node {
	if v.ref == nil {
		return nil
	}
	return v.ref.root
}

// but returns a copy of v with a change.
func (v *value) but(change func(*value)) *value {
	c := *v
	change(&c)
	return &c
}

func (v *value) marked(m mark) *value {
	if v.marks&m == m {
		return v
	}
	return v.but(func(v *value) { v.marks |= m })
}

// explicit returns the part of v that was written under k, or nil.
func (v *value) explicit(k key) *value {
	for _, p := range v.parts {
		if p.key == k {
			return p.value
		}
	}
	return nil
}

// with returns v with one part replaced.
func (v *value) with(k key, p *value) *value {
	c := *v
	c.parts = append(make([]part, 0, len(v.parts)+1), v.parts...)
	if i := slices.IndexFunc(c.parts, func(p part) bool { return p.key == k }); i >= 0 {
		c.parts[i].value = p
	} else {
		c.parts = append(c.parts, part{k, p})
	}
	return &c
}

// part returns a field or an element of v.
func (t *tracer) part(v *value, k key) *value {
	if p := v.explicit(k); p != nil {
		return p
	}
	// An element may be one that was written under another name.
	doubt := (k.link == element || k.link == window) && (len(v.parts) > 0 || v.has(filled))
	switch {
	case v.known.zero && !doubt:
		return zero
	case v.ref == nil || v.ref.parent == nil:
		return unknown
	case doubt:
		return t.first(t.child(t.child(v.ref.parent, key{link: later}), k))
	}
	return t.first(t.child(v.ref.parent, k))
}

// fields calls visit for each field of v that has been mentioned on any path.
// The value lives at addr, which may be nil.
func (t *tracer) fields(v *value, addr *node, visit func(n *node, p *value)) {
	if addr == nil {
		if v.ref == nil || v.ref.link != deref {
			return
		}
		addr = v.ref.parent
	}
	if addr.depth >= maxNesting {
		return
	}
	for _, p := range v.parts {
		if p.key.link == field {
			t.child(addr, p.key)
		}
	}
	for _, n := range addr.children {
		if n.link == field {
			visit(n, t.part(v, n.key))
		}
	}
}

// indexKey returns the key of the element that i selects.
func indexKey(i *value, at *site) key {
	switch {
	case i.isConst():
		return key{link: element, n: i.known.n, name: i.known.text}
	case i.ref != nil:
		return key{link: element, by: i.ref}
	}
	return key{link: element, at: at}
}

// size returns the length or, for "cap", the capacity of a slice or string.
func (t *tracer) size(v *value, name string) *value {
	switch {
	case name == "len" && v.length != nil:
		return v.length
	case name == "cap" && v.capacity != nil:
		return v.capacity
	case v.isConst():
		return number(v.known.n)
	case v.ref == nil:
		return unknown
	}
	return t.first(t.child(v.ref, key{link: later, name: name})).marked(input)
}
