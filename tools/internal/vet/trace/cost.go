package trace

import (
	"maps"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// checkBoxing reports a Put whose argument is allocated for it.
func (t *tracer) checkBoxing(s *state, v *value, at *site) {
	if v.typ == nil || v.boxed == nil {
		return
	}
	var r report
	switch root := v.root(); {
	case v.typ.Boxes:
		r = fault(finding.NonPointer, "Put of a "+v.typ.Short+" allocates each time, to make an interface of it", "pool a pointer to it")
		if v.typ.Kind == sketch.SliceOf {
			r.Remedy = "pool a pointer to the slice, or use a repool.SlicePool"
		}
	case root != nil && root.origin == allocated && root.site.in.Op == sketch.Alloc && v.typ.Elem == sketch.SliceOf && root.site.in.Name != "new":
		held := t.load(s, v.ref).root()
		if held == nil || held.origin != pooled && held.origin != parameter {
			return
		}
		r = fault(finding.NonPointer, "Put of the address of a local slice allocates a new slice header each time", "put back the pointer that Get returned, or use a repool.SlicePool")
	default:
		return
	}
	f := common(v.boxed, at)
	var get *site
	if v.ref != nil {
		get = t.source(v.ref, f)
	}
	t.report(&t.attempt.books, r, at.within(f), step{"Get", get})
}

// smallLength is the least limit on a length that counts as a cap on size.
const smallLength = 16

// measure notes a comparison of the size of pooled storage.
func (t *tracer) measure(s *state, test *test, at *site) {
	for _, pair := range [][2]*value{{test.x, test.y}, {test.y, test.x}} {
		size, limit := pair[0], pair[1]
		if size.measures == nil {
			continue
		}
		s.note(sized, size.measures, at)
		if n, ok := limit.int(); at.block.Gate || ok && n < smallLength && size.has(length) || limit.isZero() {
			continue
		}
		if !limit.has(input) || limit.measures != nil || size == test.y && test.less { // the last: size > limit
			s.note(measured, size.measures, at)
		}
	}
}

// unmeasure notes that storage has grown since its size was compared.
func (s *state) unmeasure(n *node) {
	s.notes = minus(s.notes, func(o note) bool { return o.what == measured && o.node == n.whole() })
}

func (s *state) isMeasured(owned []*node) bool {
	return slices.ContainsFunc(s.notes, func(n note) bool {
		return n.what == measured && (n.node.below(owned[0]) || slices.Contains(owned, n.node))
	})
}

// isSized reports whether the path has looked at the size of any storage of an object.
func (s *state) isSized(object *node) bool {
	return slices.ContainsFunc(s.notes, func(n note) bool { return n.what == sized && n.node.below(object) })
}

// auditSizes reports growable storage that is put back whatever its size.
func (c *checker) auditSizes(a *account) {
	for _, h := range a.handbacks {
		at := c.local(h.put)
		if a.many || a.capped[at.in] || at != h.put && !h.put.fn.Generic && h.put.fn.Pkg != c.pkg.Path() {
			continue
		}
		path, ok := c.growable(h)
		if !ok {
			continue
		}
		what := "storage that grows with its input"
		if path = strings.TrimSuffix(strings.TrimSuffix(path, "[]"), "."+bytesField.Name); path != "" {
			what = "field " + path[1:] + ", which grows with its input,"
		}
		r := fault(finding.UnboundedSize, what+" goes back whatever its size, so one large use can pin memory for good", "skip the Put when the capacity is over a limit, or use a repool pool")
		c.report(&c.books, r, at, step{"Get", c.firstGet(a)})
	}
}

// growable returns the path of some storage in h that may be of any size.
func (c *checker) growable(h *handback) (string, bool) {
	for _, path := range slices.Sorted(maps.Keys(h.cells)) {
		left := h.cells[path]
		if left.marks&grown != 0 && !left.foreign {
			return path, true
		}
		if h.seen || !left.length.zero {
			continue
		}
		// It is emptied for its next user, by a function that knows nothing of its last.
		f := fieldAt(h.typ, path)
		if path == "" || f != nil && (c.pkg.Habits(f).Appended || f.Pkg().Path() == "bytes") {
			return path, true
		}
	}
	return "", !h.seen && h.typ != nil && h.typ.Buffer && len(h.cells) == 0
}

// A madePool is a pool, or something that holds one, made during the trace.
type madePool struct {
	root *node
	gets []*site
	fed  bool // something has been put in it
	warm bool // a second Get has come after that
	kept bool // it outlives the call, or may
}

func (t *tracer) madePool(root *node) {
	if !slices.ContainsFunc(t.made, func(m *madePool) bool { return m.root == root }) {
		t.made = append(t.made, &madePool{root: root})
	}
}

// noteTraffic notes a Get or a Put, if its pool was made during the trace.
func (t *tracer) noteTraffic(c *call) {
	for _, m := range t.made {
		switch {
		case m.root != c.args[0].root():
		case c.Name == "Put":
			m.fed = true
		case c.Name == "Get" && !slices.Contains(m.gets, c.at):
			m.warm = m.warm || m.fed && len(m.gets) > 0
			m.gets = append(m.gets, c.at)
		}
	}
}

// checkMadePools reports pools that live for a single use.
func (t *tracer) checkMadePools() {
	if name := t.root.Short; name == "main" || strings.HasPrefix(name, "init") || t.inTest() {
		return
	}
	for _, m := range t.made {
		made := m.root.site
		repeated := func(get *site) bool { return get.repeats() > made.repeats() || get.block.InLoop && !made.block.InLoop }
		if m.kept || m.warm || len(m.gets) == 0 || slices.ContainsFunc(m.gets, repeated) {
			continue
		}
		f := common(made, m.gets[0])
		if made.frame != f && inventory.KindOf(made.in.Type.Source()) == inventory.None && made.depth > f.depth+1 {
			continue // the pool is a detail of something larger
		}
		r := fault(finding.Ineffective, "this pool is made anew on each call, so it is always empty", "keep it in a package variable or a long-lived struct")
		t.report(&t.attempt.books, r, made.within(f), step{"Get", m.gets[0].within(f)})
	}
}

// flagDeferred marks the deferred calls that a pass of a loop has left with a
// pooled value which nothing else needs any more.
func (t *tracer) flagDeferred(s *state, regs []sketch.Reg, at *site) {
	if len(s.defers) == 0 || at.block.Short {
		return
	}
	live := s.reachable(s.values(regs), at.frame)
	for i, d := range s.defers {
		if d.at.scope != at.scope {
			continue
		}
		t.reach(s, tuple(d.args...), func(v *value, _ *site) {
			if root := v.root(); v.isWatched() && root.site.within(at.frame) != nil &&
				root.site.within(at.frame).scope == at.scope && !live(root) {
				flagged := *d
				flagged.piledUp = root
				s.defers = slices.Clone(s.defers)
				s.defers[i] = &flagged
			}
		})
	}
}

func (t *tracer) checkPiledUp(s *state, c *call) {
	if slices.ContainsFunc(s.released, func(r *release) bool { return r.object.root == c.piledUp }) {
		r := fault(finding.Ineffective, "this deferred call runs only when the function returns, so each pass of the loop takes another value", "give it back at the end of the pass, or move the loop's body into a function")
		t.report(&t.attempt.books, r, c.at, step{"Get", t.source(c.piledUp, c.at.frame)})
	}
}

// A payload is new storage that is put in an object just got.
type payload struct {
	loan    *loan
	path    string
	array   *node
	at      *site
	checked bool // only after a look at what was there
	given   bool // it goes to the caller, and so cannot be reused
}

func (t *tracer) notePayload(s *state, n *node, v *value, at *site) {
	if v.has(grown) && v.ref != t.load(s, n).ref {
		s.notes = minus(s.notes, func(o note) bool { return o.what == measured && o.node.below(n) })
	}
	if n.root.origin != pooled || n.vague {
		return
	}
	for _, p := range v.parts {
		if p.key.link == field {
			t.notePayload(s, t.child(n, p.key), p.value, at)
		}
	}
	if old := t.load(s, n); v.isZero() && n == n.object() && old.has(appended) {
		t.payloads = append(t.payloads, &payload{loan: n.root.loan, array: old.ref.whole(), at: at, checked: true})
	}
	if v.has(appended) || !v.has(bulky) && !isNewBuffer(v) || v.ref.root.site.repeats() > n.root.site.repeats() || t.accountOf(n).pool.Kind == inventory.Slices {
		return
	}
	if v.typ != nil || v.ref.root.site.within(at.frame) == nil && v.ref.root.site.frame != n.root.site.frame {
		return // it is the caller's, and only passes through
	}
	if made := v.ref.root.site; v.ref.link == window || made.frame != at.frame && precedes(made, n.root.site) {
		return // it was made for something else, and the value only carries it
	}
	checked := slices.ContainsFunc(s.notes, func(o note) bool { return o.node.root == n.root })
	t.payloads = append(t.payloads, &payload{loan: n.root.loan, path: n.path(), array: v.ref, at: at, checked: checked})
}

// givePayloads notes the payloads that v leads to other than through their objects.
func (t *tracer) givePayloads(s *state, v *value) {
	if len(t.payloads) == 0 || v.isWatched() && v.ref.root.origin == pooled && v.ref == v.ref.object() {
		return
	}
	t.reach(s, v, func(v *value, _ *site) {
		for _, p := range t.payloads {
			p.given = p.given || v.ref != nil && v.ref.below(p.array)
		}
	})
}

func (t *tracer) bookPayloads() {
	for _, p := range t.payloads {
		a := t.attempt.books.account(p.loan.poolRef)
		a.payloads = extend(a.payloads, p)
	}
}

// auditPayloads reports pools whose values are only shells.
func (c *checker) auditPayloads(a *account) {
	for _, p := range a.payloads {
		if !c.isOurs(p.loan.get, p.at) || slices.ContainsFunc(a.payloads, func(o *payload) bool { return o.path == p.path && o.given || o.path != p.path && o.array == p.array }) {
			continue
		}
		dropped := len(a.handbacks) > 0 && !slices.ContainsFunc(a.handbacks, func(h *handback) bool {
			left, _ := h.cells.at(p.path)
			return !left.known.zero
		})
		if (p.checked || a.reused[p.path]) && !dropped {
			continue
		}
		what := "the pooled value's storage"
		if p.path != "" {
			what = "field " + p.path[1:]
		}
		r := fault(finding.Ineffective, what+" is allocated anew at each use, so the pool saves only the shell around it", "allocate it in New, and reuse it")
		c.report(&c.books, r, c.local(p.at), step{"Get", c.local(p.loan.get)})
	}
	for _, as := range a.assertions {
		if as.typ.Name == "*strings.Builder" {
			r := fault(finding.Ineffective, "a strings.Builder drops its storage at Reset, so it is allocated anew at each use", "pool a bytes.Buffer, or drop the pool")
			c.report(&c.books, r, c.local(as.loan.get))
			break
		}
	}
}

func isNewBuffer(v *value) bool {
	root := v.root()
	if root == nil || root.origin != allocated || v.ref != root.symbol().ref {
		return false
	}
	in := root.site.in
	return in.Op == sketch.Alloc && in.Type.Buffer
}
