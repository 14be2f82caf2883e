package trace

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// merge joins the states that agree about pooled values. Only the registers in
// live matter.
func (t *tracer) merge(states []*state, live []sketch.Reg, at *site) []*state {
	if len(states) < 2 {
		return states
	}
	for _, s := range states {
		t.steps += len(s.heap) / 2
		t.sweep(s, live, at)
	}
	states = t.group(states, live, at, true)
	if len(states) > fineStates {
		states = t.group(states, live, at, false)
	}
	return states[:min(len(states), maxStates)]
}

func (t *tracer) group(states []*state, live []sketch.Reg, at *site, fine bool) []*state {
	var groups []*state
	var signatures []uint64
	for _, s := range states {
		h := s.signature(live, fine)
		if i := slices.Index(signatures, h); i >= 0 {
			t.absorb(groups[i], s, live, at)
		} else {
			groups, signatures = append(groups, s), append(signatures, h)
		}
	}
	return groups
}

// signature hashes what must agree for two states to be joined. A fine one also
// tells apart flags, nil from non-nil, and the fields of pooled objects.
func (s *state) signature(live []sketch.Reg, fine bool) uint64 {
	h := uint64(s.guard)
	for _, r := range live {
		h += salted(uint64(r), s.regs[r].signature(fine))
	}
	for region, content := range s.heap {
		h += salted(region.id, content.signature(fine && !region.outside() || fine && region.object() != nil))
	}
	for _, d := range s.defers {
		h = mix(h, d.at.id)
		for _, arg := range d.args {
			h = mix(h, arg.signature(false))
		}
	}
	for _, r := range s.released {
		h += mix(r.addr.id, r.put.id)
	}
	for _, sh := range s.shares {
		h += sh.at.id
	}
	for _, lease := range s.leases {
		h += lease.id
	}
	for _, n := range s.notes {
		if fine && n.what != detached || n.what == ended {
			h += mix(n.node.id, uint64(n.what))
		}
	}
	return h
}

func salted(salt, h uint64) uint64 {
	if h == 0 {
		return 0
	}
	return mix(salt, h)
}

func (v *value) signature(fine bool) (h uint64) {
	switch {
	case v == nil:
		return 0
	case v.isWatched() && !v.ref.vague && (fine || !v.ref.isScalar()):
		h = v.ref.id
	case v.fn != nil && v.fn.Open:
		h = mix(uint64(v.fn.Size), uint64(len(v.fn.Name)))
	case !fine:
	case v.isZero():
		h = 1
	case v.known == one.known:
		h = 2
	case v.has(nonNil) || v.isWatched():
		h = 3
	}
	if fine {
		h += uint64(v.marks & (appended | cut | grown | partly))
		if v.isEmpty() {
			h += 4
		}
	}
	for _, p := range v.parts {
		ph := p.signature(fine)
		if fine && ph == 0 && (p.key.link == field || p.has(filled)) && v.isWatched() {
			ph = 5 // it was written
		}
		h += salted(p.key.hash(), ph)
	}
	return h
}

// isScalar reports whether n is only the identity of a number, bool or string.
func (n *node) isScalar() bool {
	return n.link == deref && n.parent.field != nil && n.parent.field.Kind.Scalar()
}

func (k key) hash() uint64 {
	h := uint64(k.n)
	for i := range len(k.name) {
		h = mix(h, uint64(k.name[i]))
	}
	return h
}

// absorb widens s to cover the paths of other too.
func (t *tracer) absorb(s, other *state, live []sketch.Reg, at *site) {
	for _, r := range live {
		if a, b := s.regs[r], other.regs[r]; a != b && a != nil && b != nil {
			s.regs[r] = t.join(a, b, t.newRoot(returned, at, key{name: "reg", n: int64(r)}))
		}
	}
	for region := range other.heap {
		if s.heap[region] == nil && region.root.origin == allocated {
			s.heap[region] = other.heap[region] // it does not exist on the first path
		} else if s.heap[region] == nil {
			s.heap[region] = t.first(region)
		}
	}
	for region, a := range s.heap {
		if b := t.load(other, region); a != b && (other.heap[region] != nil || region.root.origin != allocated) {
			s.heap[region] = t.join(a, b, t.newRoot(returned, at, key{by: region}))
		}
	}
	s.facts = minus(s.facts, func(f fact) bool { return !slices.Contains(other.facts, f) })
	for _, n := range other.notes {
		s.note(n.what, n.node, n.at)
	}
	for _, r := range other.released {
		if r.reported {
			s.silence(r)
		}
	}
}

// join returns a value that covers a and b. What they disagree on becomes a
// symbol under name.
func (t *tracer) join(a, b *value, name *node) *value {
	if a == b {
		return a
	}
	v := *a
	v.marks = (a.marks|b.marks)&^nonNil | a.marks&b.marks
	if a.ref != b.ref || a.known != b.known || a.fn != b.fn || a.test != b.test {
		v = value{ref: t.changed(name, nil).ref, marks: v.marks & (nonNil | input | counter), stored: a.stored}
		if isDirty(a) && isDirty(b) {
			v.ref = t.first(name).ref
		}
	} else if a.length != b.length {
		v.length = t.join(t.size(a, "len"), t.size(b, "len"), t.child(name, key{link: field, name: "len"}))
	}
	if a.typ != b.typ {
		v.typ = nil
	}
	if a.capacity != b.capacity {
		v.capacity = nil
	}
	if b.taint == nil {
		v.taint = nil
	}
	v.parts = nil
	for _, p := range slices.Concat(a.parts, b.parts) {
		if v.explicit(p.key) != nil {
			continue
		}
		joined := p.value // an element that only one path wrote is kept
		if p.key.link == field || a.explicit(p.key) != nil && b.explicit(p.key) != nil {
			joined = t.join(t.part(a, p.key), t.part(b, p.key), t.child(name, p.key))
		}
		v.parts = append(v.parts, part{p.key, joined})
	}
	return &v
}

// isDirty reports whether v is certainly something that this user supplied.
func isDirty(v *value) bool {
	return !v.isEmpty() && !v.isConst() && v.ref != nil && !v.ref.vague && !v.ref.stale()
}

// reachable returns a test for whether the running function, or anything after
// it, can still get at a node. Things that were made before the call can.
func (s *state) reachable(values []*value, f *frame) func(*node) bool {
	roots := make(map[*node]bool)
	var mark func(v *value)
	mark = func(v *value) {
		if v == nil {
			return
		}
		if v.ref != nil {
			roots[v.ref.root] = true
		}
		if v.unless != nil {
			roots[v.unless.root] = true
		}
		if v.test != nil {
			mark(v.test.x)
			mark(v.test.y)
		}
		mark(v.length)
		for _, p := range v.parts {
			mark(p.value)
		}
	}
	for _, v := range values {
		mark(v)
	}
	live := func(n *node) bool {
		return n == nil || roots[n.root] || n.root.site == nil || n.root.site.within(f) == nil
	}
	done := make(map[*node]bool, len(s.heap))
	for count := -1; count != len(roots); {
		count = len(roots)
		for region, content := range s.heap {
			if !done[region] && live(region) {
				done[region] = true
				mark(content)
			}
		}
	}
	return live
}

func (s *state) values(live []sketch.Reg) []*value {
	values := make([]*value, len(live))
	for i, r := range live {
		values[i] = s.regs[r]
	}
	return values
}

// sweep drops what the path can no longer get at. A lease that goes so is lost.
func (t *tracer) sweep(s *state, regs []sketch.Reg, at *site) {
	values := s.values(regs)
	for _, d := range s.defers {
		values = append(values, d.args...)
	}
	live := s.reachable(values, at.frame)
	for region := range s.heap {
		if !live(region) {
			delete(s.heap, region)
		}
	}
	s.facts = minus(s.facts, func(f fact) bool { return !live(f.a.sym) || !live(f.b.sym) })
	s.notes = minus(s.notes, func(n note) bool { return !live(n.node) })
	s.released = minus(s.released, func(r *release) bool { return !live(r.addr) })
	s.shares = minus(s.shares, func(sh *share) bool { return !slices.ContainsFunc(sh.targets, live) })
	for _, lease := range s.leases {
		if !live(lease) {
			t.reportLeak(lease, at)
		}
	}
	s.leases = minus(s.leases, func(lease *node) bool { return !live(lease) })
}
