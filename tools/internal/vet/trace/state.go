package trace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A state is what is known at one point of one path. Its slices other than
// regs are shared between clones, and so are never changed in place.
type state struct {
	locals
	heap     map[*node]*value // the content of the regions that were written
	facts    []fact
	notes    []note
	released []*release
	shares   []*share
	leases   []*node // not ended yet
}

// The locals are the part of a state that belongs to the running function.
type locals struct {
	regs    []*value
	defers  []*call
	guesses bool // it has branched on a flag or a type that it knows nothing of
	caution
}

// A caution says that a Put may not mean what it seems to, because of the
// branch that leads to it. It lasts through the blocks that the branch rules.
type caution struct {
	// Under a branch on a reference count, a Put may or may not be the last
	// user's. The guard is the block that the branch led to, or 0.
	guard   int
	guarded bool // the same, in a caller

	// Under a branch on a flag or a type that the path knows nothing of, a Put
	// counts only until the function returns, as its callers may know better.
	doubt   int
	doubter *frame // the same, in this caller
}

func (c caution) isGuarded() bool { return c.guarded || c.guard != 0 }

// doubts returns the frame that a Put at a site is doubted in, or nil.
func (c caution) doubts(at *site) *frame {
	if c.doubt != 0 {
		return at.frame
	}
	return c.doubter
}

// A release is storage that has gone back to a pool.
type release struct {
	addr     *node
	object   *node // what was put: addr, or something that holds it
	put      *site
	lease    bool
	reported bool
	doubtful *frame // it is forgotten when this returns
	under    int    // the doubt that the path had at the Put
}

// A note is something that the path has done with a node.
type note struct {
	what noteKind
	node *node
	at   *site
}

type noteKind uint8

const (
	tested   noteKind = iota // it branched on the stale content of the node
	assumed                  // it runs only if stale content of the object is not zero
	measured                 // it compared the size of the node since that last grew
	sized                    // it compared the size of the node with anything
	detached                 // it overwrote the pointer by which the caller reached the node
	ended                    // it ended the lease
	lends                    // it pointed this field of a pooled value at its caller's storage
)

func (s *state) clone() *state {
	c := *s
	c.regs, c.heap = slices.Clone(s.regs), maps.Clone(s.heap)
	return &c
}

// plus returns list with one more item, leaving list as it is.
func plus[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

// minus returns list without some items, leaving list as it is.
func minus[T any](list []T, drop func(T) bool) []T {
	if !slices.ContainsFunc(list, drop) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), drop)
}

func (s *state) note(what noteKind, n *node, at *site) {
	if s.noted(what, n) == nil {
		s.notes = plus(s.notes, note{what, n, at})
	}
}

// noted returns where the path did something with n, or nil.
func (s *state) noted(what noteKind, n *node) *site {
	for _, note := range s.notes {
		if note.what == what && note.node == n {
			return note.at
		}
	}
	return nil
}

// releaseOf returns the release that covers an address, or nil.
func (s *state) releaseOf(n *node) *release {
	for _, r := range s.released {
		if n != nil && n.inside(r.addr) {
			return r
		}
	}
	return nil
}

// silence keeps one fault from being reported again further down the path.
func (s *state) silence(r *release) {
	s.released = slices.Clone(s.released)
	for i, other := range s.released {
		if other.put == r.put {
			quiet := *other
			quiet.reported = true
			s.released[i] = &quiet
		}
	}
}

// outside returns the written regions that outlive the traced function.
func (s *state) outside() []*node {
	var regions []*node
	for region := range s.heap {
		if region.outside() && s.releaseOf(region) == nil {
			regions = append(regions, region)
		}
	}
	slices.SortFunc(regions, func(a, b *node) int { return cmp.Compare(a.id, b.id) })
	return regions
}

// load returns the content of an address.
func (t *tracer) load(s *state, n *node) *value {
	if n != n.region {
		return t.part(t.load(s, n.parent), n.key)
	}
	if v := s.heap[n]; v != nil {
		return v
	}
	return t.first(n)
}

// written is like load, but returns nil if the path has not written there.
func (s *state) written(n *node) *value {
	if n == n.region {
		return s.heap[n]
	}
	if v := s.written(n.parent); v != nil {
		return v.explicit(n.key)
	}
	return nil
}

// store sets the content of an address.
func (t *tracer) store(s *state, n *node, v *value) {
	if n == n.region {
		s.heap[n] = v
		return
	}
	t.store(s, n.parent, t.load(s, n.parent).with(n.key, v))
}

// reach calls visit for v and everything that the path knows v to lead to,
// with the last store on the way there.
func (t *tracer) reach(s *state, v *value, visit func(v *value, stored *site)) {
	t.walk(s, v, 0, visit)
}

// walk is like reach, but stops at the values that have one of some marks.
func (t *tracer) walk(s *state, v *value, stop mark, visit func(v *value, stored *site)) {
	var seen []*node
	var walk func(v *value, stored *site)
	walk = func(v *value, stored *site) {
		if v.has(stop) {
			return
		}
		if v.stored != nil {
			stored = v.stored
		}
		visit(v, stored)
		for _, p := range v.parts {
			walk(p.value, stored)
		}
		if v.ref == nil || slices.Contains(seen, v.ref) {
			return
		}
		seen = append(seen, v.ref)
		if content := s.written(v.ref); content != nil {
			walk(content, stored)
		}
	}
	walk(v, nil)
}

// matters reports whether v leads to anything whose fate is checked.
func (t *tracer) matters(s *state, v *value) (matters bool) {
	t.reach(s, v, func(v *value, _ *site) {
		if v.ref != nil && (v.ref.holder || v.ref.root.followed() || v.isWatched()) || v.fn != nil && v.fn.Open {
			matters = true
		}
	})
	return matters
}

// forget drops what is known about the storage that v leads to, since unknown
// code may have changed it.
func (t *tracer) forget(s *state, v *value, at *site, marks mark) {
	var addrs []*node
	var collect func(v *value, depth int)
	collect = func(v *value, depth int) {
		for _, p := range v.parts {
			collect(p.value, depth)
		}
		n := v.ref
		if n == nil || depth > 4 || slices.Contains(addrs, n) {
			return
		}
		content := s.written(n)
		if content == nil && len(n.children) == 0 && n.object() != n && (depth > 0 || n.object() == nil) {
			return // nothing is known, and nothing will be assumed
		}
		addrs = append(addrs, n)
		if content != nil && n.link == deref && len(content.parts) == 0 {
			collect(content, depth+1) // a variable
		} else if content != nil {
			collect(&value{parts: content.parts}, depth+1)
		}
	}
	collect(v, 0)
	for _, n := range addrs {
		if !n.fixed {
			t.blur(s, n, at, marks)
		}
	}
}

// blur forgets the content of one address. Recycled storage is taken to stay
// where it is.
func (t *tracer) blur(s *state, n *node, at *site, marks mark) {
	after := t.changed(n, at).marked(marks)
	if n.object() != nil {
		t.fields(t.load(s, n), n, func(f *node, old *value) {
			if f.field == nil || !f.field.Recycled || old.ref == nil || !old.ref.below(n) || old.ref.inside(n) {
				return
			}
			kept := &value{ref: old.ref, marks: old.marks & nonNil}
			if f.field.Kind == sketch.SliceOf {
				kept.length = t.changed(f, at)
			}
			after = after.with(f.key, kept)
			t.blur(s, old.ref, at, marks)
		})
	}
	t.store(s, n, after)
}
