package trace

import (
	"strconv"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// An origin says where the storage under a root node comes from.
type origin uint8

const (
	parameter origin = iota
	global
	allocated // made on the path
	returned  // the result of something that was not followed
	pooled    // the result of a Get
	leased    // the result of an Acquire
)

// A link is the way from a node to its child.
type link uint8

const (
	top     link = iota // none: the node is a root
	deref               // to the storage that the node's first content refers to
	field               // to a field
	element             // to an element or a map entry
	window              // to a part of an array that starts somewhere inside it
	later               // to the same place after an unknown change
)

// A key names a child.
type key struct {
	link link
	name string
	n    int64
	by   *node // a symbolic index
	at   *site
}

// A node is an address. It is named by the way to it from a root, and so is
// the same on every path. A node that is reached by deref is a region: a whole
// object, of which its other descendants are parts.
type node struct {
	key
	id       uint64
	depth    int // how many nodes are above it
	parent   *node
	root     *node
	region   *node
	children []*node
	field    *sketch.Field
	first    *value // see symbol

	vague   bool // it is below a later link
	view    bool // what is loaded from it still refers to it
	buffer  bool // the storage of a bytes.Buffer
	fixed   bool // a variable that is assigned only once, or a context
	watched bool // it is put in a pool, on some path
	holder  bool // it is above a watched node

	// Of a root only.
	origin origin
	site   *site
	loan   *loan
}

type nodeKey struct {
	parent *node
	origin origin
	key    key
}

func (t *tracer) newRoot(o origin, at *site, k key) *node {
	k.at = at
	nk := nodeKey{origin: o, key: k}
	n := t.nodes[nk]
	if n == nil {
		n = &node{key: k, id: mix(uint64(len(t.nodes)), 2), origin: o, site: at}
		n.root, n.region = n, n
		t.nodes[nk] = n
		n.first = &value{ref: t.child(n, key{link: deref})}
	}
	return n
}

func (t *tracer) child(parent *node, k key) *node {
	nk := nodeKey{parent: parent, key: k}
	n := t.nodes[nk]
	if n == nil {
		n = &node{key: k, id: mix(uint64(len(t.nodes)), 2), depth: parent.depth + 1, parent: parent, root: parent.root, region: parent.region}
		n.vague = parent.vague || k.link == later
		n.view = parent.view
		if k.link == deref {
			n.region = n
		}
		parent.children = append(parent.children, n)
		t.nodes[nk] = n
	}
	return n
}

// member returns the address of field f of the struct at parent.
func (t *tracer) member(parent *node, f *sketch.Field) *node {
	n := t.child(parent, key{link: field, name: f.Name})
	if n.field == nil || f.Recycled {
		n.field = f
	}
	return n
}

// symbol returns the value that a root stands for.
func (n *node) symbol() *value { return n.first }

// first returns what was at an address before the path wrote there.
func (t *tracer) first(n *node) *value {
	if n.first == nil {
		n.first = &value{ref: t.child(n, key{link: deref})}
	}
	return n.first
}

// changed returns what is at an address after an unknown change.
func (t *tracer) changed(n *node, at *site) *value {
	return t.first(t.child(n, key{link: later, at: at}))
}

// fresh returns the unknown result number i of a site.
func (t *tracer) fresh(at *site, i int) *value {
	return t.newRoot(returned, at, key{n: int64(i)}).symbol()
}

// array returns the array that n is a window on or an element of, or n.
func (n *node) array() *node {
	for m, region := n, n.region; m != region; m = m.parent {
		if m.link == element || m.link == window {
			n = m.parent
		}
	}
	return n
}

// whole returns the array that n is a window on, or n.
func (n *node) whole() *node {
	for n.link == window {
		n = n.parent
	}
	return n
}

// inside reports whether n is m or a part of it.
func (n *node) inside(m *node) bool {
	return n.region == m.region && n.below(m)
}

// below reports whether n is m or is reached through it.
func (n *node) below(m *node) bool {
	for ; n != nil; n = n.parent {
		if n == m {
			return true
		}
	}
	return false
}

// followed reports whether a root is something whose fate is checked.
func (n *node) followed() bool {
	return n.origin == pooled || n.origin == leased || n.origin == allocated && n.field != nil
}

// object returns the pooled object that n is reached through, or nil.
func (n *node) object() *node {
	if n.root.origin == pooled || n.root.origin == leased {
		return n.root.symbol().ref
	}
	for ; n != nil; n = n.parent {
		if n.watched {
			return n
		}
	}
	return nil
}

// watch marks n as something that is put in a pool, and reports whether that
// is news.
func (n *node) watch() bool {
	if n.object() != nil {
		return false
	}
	n.watched = true
	for ; n != nil; n = n.parent {
		n.holder = true
	}
	return true
}

// stale reports whether n still belongs to what a Get handed out.
func (n *node) stale() bool { return n.root.origin == pooled && !n.vague && !n.root.loan.clean }

// outside reports whether n outlives the traced function whatever that does.
func (n *node) outside() bool { return n.root.origin == parameter || n.root.origin == global }

// path names n inside its pooled object, such as ".header.keys[]". All the
// elements of an array have one name.
func (n *node) path() string {
	if n.link == top {
		return ""
	}
	path := n.parent.path()
	if n.array() != n && n.parent.array() != n.parent {
		return path
	}
	switch n.link {
	case field:
		return path + "." + n.name
	case element, window:
		return path + "[]"
	}
	return path
}

// entry names a map entry with a constant key, for use after a path.
func (k key) entry() string {
	if k.by != nil || k.at != nil {
		return "[]"
	}
	return "[" + k.name + strconv.FormatInt(k.n, 10) + "]"
}
