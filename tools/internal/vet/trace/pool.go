package trace

import (
	"fmt"
	"slices"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A poolRef is a pool as one call sees it.
type poolRef struct {
	id       string       // names its account
	instance string       // also tells apart the variables that wrap it
	pool     *sketch.Pool // never nil
	many     bool
}

// A loan is what one Get hands out.
type loan struct {
	poolRef
	get   *site
	typ   *sketch.Type // nil until the code says
	clean bool         // the pool sees to it that nothing stale is in it
}

func (l *loan) learn(typ *sketch.Type) {
	if typ != nil && (l.typ == nil || l.typ.Generic || l.typ.Source() == nil && typ.Name == l.typ.Name) {
		l.typ = typ
	}
}

// poolAt identifies the pool that a method is called on.
func (t *tracer) poolAt(c *call) poolRef {
	var ref poolRef
	named := false // by a variable or field that is not part of a generic wrapper
	for n := c.args[0].ref; n != nil; n = n.parent {
		ref.many = ref.many || n.link == element
		if n.field == nil || n.field.ID == "" || n.link == top {
			continue
		}
		if ref.instance == "" {
			ref.pool = t.pkg.Pool(n.field.ID)
		}
		if ref.instance += n.field.ID + " "; !named {
			ref.id, named = ref.instance, !n.field.Generic
		}
	}
	if ref.pool == nil {
		ref.pool = &sketch.Pool{Name: "the pool", Kind: c.Pool}
	}
	if n := c.args[0].ref; ref.id == "" && n != nil {
		ref.id = fmt.Sprint(t.root.Name, n.id)
		ref.many = ref.many || n.root.origin == returned // chosen at run time
	}
	ref.many = ref.many || ref.pool.Many
	return ref
}

// poolCall runs a method of a memory pool.
func (t *tracer) poolCall(s *state, c *call) []outcome {
	t.noteTraffic(c)
	switch {
	case c.Name == "Get":
		return only(s, t.get(s, c))
	case c.Name == "Put":
		return t.put(s, c, c.args[1])
	case c.Pool == inventory.Slices && (c.Name == "Grow" || c.Name == "Append"):
		// The old storage goes back to the pool whenever it is outgrown.
		t.useAll(s, c.args[2], c.at)
		if r := s.releaseOf(c.args[1].ref); r != nil {
			t.use(s, c.args[1], c.at)
		} else {
			t.release(s, c, t.poolAt(c), c.args[1])
		}
		v := t.lend(c, true).marked(nonNil)
		return only(s, v.but(func(v *value) { v.length = t.fresh(c.at, 1) }))
	}
	return only(s, t.results(c, nil))
}

// lend returns a new pooled value.
func (t *tracer) lend(c *call, clean bool) *value {
	root := t.newRoot(pooled, c.at, key{})
	root.loan = &loan{poolRef: t.poolAt(c), get: c.at, clean: clean}
	root.loan.learn(c.Result)
	return root.symbol()
}

func (t *tracer) get(s *state, c *call) *value {
	pool := t.poolAt(c).pool
	if put := func(r *release) bool { return !r.lease }; t.inTest() && slices.ContainsFunc(s.released, put) {
		// A test that gets again after a Put is looking at the reuse itself.
		s.released = minus(s.released, put)
		return t.lend(c, true)
	}
	switch c.Pool {
	case inventory.Sync:
		v := t.lend(c, false)
		t.accountOf(v.ref).noteGet(c.at)
		if len(pool.New) > 0 {
			v = v.marked(nonNil)
		}
		return v
	case inventory.Objects:
		v := t.lend(c, !pool.Sure || !pool.Dirty && len(pool.Reset) != 1)
		t.accountOf(v.ref).noteGet(c.at)
		return v.marked(nonNil)
	case inventory.Slices:
		if n, ok := c.args[1].int(); ok && n < 0 {
			t.report(&t.attempt.books, fault(finding.Misconfigured, "Get panics on a negative length", "ask for 0 or more"), t.local(c.at))
		}
		return t.lend(c, !pool.Sure || !pool.Dirty).but(func(v *value) { v.length = c.args[1] })
	case inventory.Buffers:
		return t.lend(c, true).marked(nonNil)
	}
	return t.lend(c, true)
}

func (t *tracer) put(s *state, c *call, v *value) []outcome {
	ref := t.poolAt(c)
	if c.Pool == inventory.Sync {
		t.bookSupply(s, ref, v, c.at)
		t.checkBoxing(s, v, c.at)
	}
	if root := c.args[0].root(); t.inTest() && !c.at.fn.InTest() && root != nil && root.origin == allocated && root.site.fn.InTest() {
		return only(s, nil) // a test has passed a pool of its own, with no other users
	}
	if earlier := s.releaseOf(v.ref); earlier != nil {
		if !s.isGuarded() {
			t.reportSecondPut(s, earlier, v, c.at)
		}
		return only(s, nil)
	}
	outcomes := only(s, nil)
	if pool := ref.pool; c.Pool == inventory.Objects && v.ref != nil && (!pool.Sure || !pool.Dirty) {
		outcomes = t.cleanAtPut(s, c, pool, v)
	}
	for _, o := range outcomes {
		t.release(o.state, c, ref, v)
	}
	return outcomes
}

// cleanAtPut does what a repool.Pool does to a value that is put.
func (t *tracer) cleanAtPut(s *state, c *call, pool *sketch.Pool, v *value) []outcome {
	if pool.Sure && len(pool.Reset) == 1 {
		if fn := t.pkg.Func(pool.Reset[0]); fn != nil {
			if outcomes, ok := t.inline(s, c.at, fn, []*value{v}); ok {
				return outcomes
			}
		}
	}
	if pool.Sure && len(pool.Reset)+len(pool.New) == 0 {
		t.store(s, v.ref, zero)
	} else {
		t.blur(s, v.ref, c.at, 0)
	}
	return only(s, nil)
}

// release hands the storage of v to a pool.
func (t *tracer) release(s *state, c *call, ref poolRef, v *value) {
	if v.ref == nil || v.known.zero || s.isNil(v) {
		return
	}
	object := v.ref.whole()
	if object.watch() {
		t.again = true
	}
	if object.outside() {
		t.opens(c.at)
	}
	typ := t.typeOf(v)
	owned := t.storage(s, object, typ)
	if c.Pool == inventory.Sync || c.Pool == inventory.Objects || c.Pool == inventory.Slices {
		t.bookHandback(s, ref, v, typ, owned, c.at)
	}
	if s.isGuarded() {
		return // others may still hold references, and they know it
	}
	if v.from != nil {
		if held := s.written(v.from); held != nil && held.ref == v.ref {
			t.store(s, v.from, held.marked(owner))
		}
	}
	for _, addr := range owned {
		s.released = plus(s.released, &release{addr: addr, object: object, put: c.at, doubtful: s.doubts(c.at), under: s.doubt})
	}
	t.checkShares(s)
}

// typeOf returns the type of a value that is put, or nil.
func (t *tracer) typeOf(v *value) *sketch.Type {
	if loan := v.ref.root.loan; (v.typ == nil || v.typ.Generic) && loan != nil && v.ref.whole() == v.ref.object() {
		return loan.typ
	}
	return v.typ
}

// storage returns the addresses that the next user of an object will write to:
// the object, and what it keeps for reuse.
func (t *tracer) storage(s *state, object *node, typ *sketch.Type) []*node {
	owned := []*node{object}
	var visit func(addr *node, depth int)
	visit = func(addr *node, depth int) {
		t.fields(t.load(s, addr), addr, func(f *node, v *value) {
			visit(f, depth)
			if depth < 3 && t.isKept(s, object, f, v) {
				owned = append(owned, v.ref.whole())
				visit(v.ref.whole(), depth+1)
			}
		})
	}
	visit(object, 0)
	content := t.load(s, object)
	direct := typ != nil && typ.Kind == sketch.Pointer && (typ.Elem == sketch.SliceOf || typ.Elem == sketch.Map)
	if content.ref != nil && (direct || content.length != nil && !content.has(partly)) {
		owned = append(owned, content.ref.whole())
	}
	return owned
}

// isKept reports whether the value v of an object's field f is storage that
// goes to the pool with the object, rather than something it merely points to.
func (t *tracer) isKept(s *state, object, f *node, v *value) bool {
	if v.ref == nil || f.field == nil || v.ref.inside(object) || v.has(clipped) && v.isEmpty() {
		return false
	}
	kind, own := f.field.Kind, v.ref.below(object)
	switch {
	case kind != sketch.SliceOf && kind != sketch.Map && kind != sketch.Pointer:
		return false
	case v.ref.root.origin == global && !own:
		return false
	case kind == sketch.SliceOf && v.isEmpty():
		return true
	case s.noted(lends, f) != nil:
		return false
	case f.field.Recycled:
		return own || v.ref.root.origin == allocated || kind == sketch.SliceOf && v.ref.root.origin == returned
	}
	return kind != sketch.Pointer && own && !v.ref.vague && v.ref.root.origin == pooled && s.written(v.ref.whole()) != nil
}
