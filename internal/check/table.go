package check

import "math/rand/v2"

// A span is the addresses from start up to, but not including, end.
type span struct{ start, end uintptr }

func (s span) overlaps(t span) bool { return s.start < t.end && t.start < s.end }

// A mortal is an entry that can lapse without being removed.
type mortal interface{ alive() bool }

// A table maps spans that do not overlap to entries. It is a treap, because a
// lookup is by overlap and go:norace code cannot use a map. The zero value is
// empty.
type table[E mortal] struct {
	root  *node[E]
	added int // since the last purge
	kept  int // by the last purge
}

type node[E mortal] struct {
	span
	entry       E
	priority    uint32
	left, right *node[E]
}

// find returns a live node that overlaps s, or nil. It removes the lapsed ones
// that it meets.
//
//go:norace
func (t *table[E]) find(s span) *node[E] {
	for link := &t.root; *link != nil; {
		switch n := *link; {
		case s.end <= n.start:
			link = &n.left
		case n.end <= s.start:
			link = &n.right
		case n.entry.alive():
			return n
		default:
			*link = join(n.left, n.right)
		}
	}
	return nil
}

// set adds an entry in place of any that overlap s.
//
//go:norace
func (t *table[E]) set(s span, e E) {
	for _, ok := t.take(s); ok; {
		_, ok = t.take(s)
	}
	if t.added++; t.added > t.kept+64 {
		t.added, t.kept = 0, 0
		t.root = t.purge(t.root)
	}
	before, after := split(t.root, s.start)
	t.root = join(join(before, &node[E]{span: s, entry: e, priority: rand.Uint32()}), after)
}

// take removes and returns one live entry that overlaps s.
//
//go:norace
func (t *table[E]) take(s span) (e E, ok bool) {
	n := t.find(s)
	if n == nil {
		return e, false
	}
	before, rest := split(t.root, n.start)
	_, after := split(rest, n.end)
	t.root = join(before, after)
	return n.entry, true
}

//go:norace
func (t *table[E]) purge(n *node[E]) *node[E] {
	if n == nil {
		return nil
	}
	n.left, n.right = t.purge(n.left), t.purge(n.right)
	if !n.entry.alive() {
		return join(n.left, n.right)
	}
	t.kept++
	return n
}

// list appends the tree's nodes to a slice of the caller's, until that has limit.
//
//go:norace
func (n *node[E]) list(to []*node[E], limit int) []*node[E] {
	if n == nil || len(to) >= limit {
		return to
	}
	return n.right.list(n.left.list(append(to, n), limit), limit)
}

// split parts a tree into the nodes that start before at, and the others.
//
//go:norace
func split[E mortal](n *node[E], at uintptr) (before, after *node[E]) {
	switch {
	case n == nil:
		return nil, nil
	case n.start < at:
		n.right, after = split(n.right, at)
		return n, after
	default:
		before, n.left = split(n.left, at)
		return before, n
	}
}

// join undoes split.
//
//go:norace
func join[E mortal](before, after *node[E]) *node[E] {
	switch {
	case before == nil:
		return after
	case after == nil:
		return before
	case before.priority > after.priority:
		before.right = join(before.right, after)
		return before
	default:
		after.left = join(before, after.left)
		return after
	}
}
