package trace

import (
	"go/token"
	"slices"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// evaluate runs an instruction that has one outcome, and returns its value.
func (t *tracer) evaluate(s *state, at *site) *value {
	in := at.in
	if in.Op == sketch.Go || in.Op == sketch.Defer {
		if c := t.callAt(s, at); in.Op == sketch.Go {
			t.spawn(s, c)
		} else {
			s.defers = plus(s.defers, c)
		}
		return nil
	}
	args := t.operands(s, at)
	switch in.Op {
	case sketch.Copy:
		return args[0]
	case sketch.Clone:
		t.read(s, args[0], at)
		return t.newSlice(s, at, t.size(args[0], "len"), nil, t.fresh(at, 1)).but(func(v *value) { v.taint = args[0].taint })
	case sketch.Alloc:
		return t.alloc(s, at)
	case sketch.Make:
		return t.make(s, args[0], args[1], at)
	case sketch.Closure:
		v := &value{fn: t.pkg.Func(in.Name), marks: nonNil}
		for i, arg := range args {
			v.parts = append(v.parts, part{index(i), arg})
		}
		return v
	case sketch.Box:
		return box(args[0], at)
	case sketch.Assert:
		return t.assert(s, args[0], at)
	case sketch.Address:
		if args[0].ref == nil {
			return unknown
		}
		return &value{ref: t.member(args[0].ref, in.Field), marks: nonNil, taint: args[0].taint}
	case sketch.Element:
		return t.element(s, args[0], args[1], at)
	case sketch.Part:
		if ref := args[0].ref; ref != nil && ref.parent != nil {
			t.member(ref.parent, in.Field)
		}
		return t.fetched(t.part(args[0], key{link: field, name: in.Field.Name}), in.Kind)
	case sketch.Extract:
		if v := args[0].explicit(index(int(in.N))); v != nil {
			return v
		}
	case sketch.Index:
		t.use(s, args[0], at)
		if in.Kind.Scalar() {
			return t.fetched(t.part(args[0], indexKey(args[1], at)), in.Kind)
		}
	case sketch.Load:
		return t.fetch(s, args[0], in.Kind, at)
	case sketch.Store:
		t.assign(s, args[0], args[1], at)
	case sketch.Slice:
		return t.slice(s, args[0], args[1], args[2], args[3], at)
	case sketch.Lookup:
		return t.lookup(s, args[0], args[1], at)
	case sketch.Update:
		t.update(s, args[0], args[1], args[2], at)
	case sketch.Next:
		return t.next(s, args[0], at)
	case sketch.Binary, sketch.Count:
		if in.Kind == sketch.String {
			t.use(s, args[0], at)
			t.use(s, args[1], at)
		}
		if in.Token.Precedence() == token.EQL.Precedence() {
			return t.compare(in.Token, args[0], args[1], in.Kind)
		}
		return t.arithmetic(s, in.Token, args[0], args[1], at)
	case sketch.Not:
		return not(args[0])
	case sketch.Send:
		t.send(s, args[0], args[1], at)
	case sketch.Receive:
		if !args[0].has(timer) {
			t.synchronize(s)
		}
	}
	return unknown
}

func (t *tracer) alloc(s *state, at *site) *value {
	root := t.newRoot(allocated, at, key{})
	v := root.symbol().marked(nonNil)
	v.ref.fixed = at.in.Flag && at.in.Type.Elem != sketch.Struct && at.in.Type.Elem != sketch.Array
	s.heap[v.ref] = zero
	if at.in.Field != nil {
		root.field, v.ref.field = at.in.Field, at.in.Field
		t.madePool(root)
	}
	return v
}

func box(v *value, at *site) *value {
	if at.in.Type.Generic && v.typ != nil || at.in.Type.Kind == sketch.Interface {
		return v // the caller has said what the type is
	}
	return v.but(func(v *value) { v.typ, v.boxed = at.in.Type, at })
}

// assertionKey marks the key that names the outcome of a type assertion.
const assertionKey = -1

func (t *tracer) assert(s *state, v *value, at *site) *value {
	want := at.in.Type
	t.bookAssertion(s, v, at)
	ok := unknown
	switch {
	case v.typ != nil && !v.typ.Generic && !want.Generic && want.Kind != sketch.Interface:
		ok = truth(v.typ.Name == want.Name)
	case v.isZero() && v.typ == nil:
		ok = zero
	case v.ref != nil:
		ok = t.first(t.child(t.child(v.ref, key{link: later}), key{link: field, name: want.Name, n: assertionKey}))
	}
	if ok == zero {
		v = zero
	} else if want.Kind != sketch.Interface && !want.Generic && v.typ != nil {
		v = v.but(func(v *value) { v.typ, v.boxed = nil, nil })
	}
	if at.in.Flag {
		return tuple(v, ok)
	}
	return v
}

// fetch loads a value of some kind through a pointer.
func (t *tracer) fetch(s *state, p *value, kind sketch.Kind, at *site) *value {
	n := p.ref
	if n == nil {
		return unknown
	}
	t.use(s, p, at)
	if n.view {
		return t.viewOf(p, kind, at)
	}
	if array := n.array(); array != n && s.written(n) == nil {
		t.checkContainer(s, array, at)
	}
	v := t.load(s, n)
	if n.link == field && v.stored != nil && v.isWatched() && (v.ref.object() == v.ref || v.stored.frame != at.frame) {
		t.store(s, n, v.marked(lent))
	}
	if v.isVague() && v.ref.parent.key == n.key {
		v.ref.parent.field = n.field
	}
	stored := v.stored
	v = t.fetched(v, kind)
	switch {
	case (n.link == field || n.outside()) && v.isWatched():
		v = v.but(func(v *value) { v.from = n })
	case n.link == field && kind == sketch.Chan && n.name == "C":
		v = v.marked(timer)
	case n == n.region && stored != nil && stored.frame != at.frame && stored.fn.Outer == at.fn.Outer:
		v = v.but(func(v *value) { v.stored = stored }) // a callback left it in this variable
	}
	if v.ref != nil && v.ref.parent == n && n.stale() {
		t.accountOf(n).reused[n.path()] = true
	}
	return v
}

// fetched returns v as it is outside memory.
func (t *tracer) fetched(v *value, kind sketch.Kind) *value {
	if v.stored != nil || v.has(lent|owner) {
		v = v.but(func(v *value) { v.stored, v.marks = nil, v.marks&^(lent|owner) })
	}
	return tainted(v, kind)
}

// assign stores v through a pointer.
func (t *tracer) assign(s *state, p, v *value, at *site) {
	n := p.ref
	if n == nil {
		return
	}
	t.use(s, p, at)
	if n.outside() && n.object() == nil {
		t.expose(s, v, at)
		t.keepPools(s, v)
		for _, old := range []*value{n.first, t.load(s, n)} {
			if old != nil && old.ref != nil && old.stored == nil && at.in.Kind.Refers() && (v.ref == nil || !v.ref.below(old.ref)) {
				s.note(detached, old.ref, at)
			}
		}
	}
	array := n.array()
	if array != n && !isVarargs(array) {
		t.keep(s, v)
		if v.isWatched() && v.ref.link == field {
			t.blur(s, v.ref, at, 0) // a list of fields is there to be looped over
		}
	}
	if n.root.field != nil && n == n.region && !v.known.zero {
		t.handOver(s, p) // a copy of another pool is not a new one
	}
	if n.object() != nil {
		if array != n && t.assignElement(s, array, v, at) {
			return
		}
		if at.in.Kind == sketch.SliceOf && n.root.origin == pooled && isCallers(v, n.root.site) {
			s.note(lends, n, at)
		}
		t.noteOverwrite(s, n, v, at)
		t.notePayload(s, n, v, at)
	}
	if v.ref != nil || v.parts != nil {
		v = v.but(func(v *value) {
			v.from = nil
			if !isVarargs(array) && !isResult(n) && (v.stored == nil || n != n.region || n.outside()) {
				v.stored = at
			}
		})
	}
	t.store(s, n, v)
}

// isCallers reports whether a slice is nil, or was there before a Get.
func isCallers(v *value, get *site) bool {
	root := v.root()
	if root == nil || v.isWatched() {
		return v.isZero()
	}
	return root.origin == parameter || root.site != nil && precedes(root.site, get)
}

// isVarargs reports whether n is the array behind a call's variadic arguments.
func isVarargs(n *node) bool {
	return n.root.origin == allocated && n.root.site.in.Op == sketch.Alloc && n.root.site.in.Name == "varargs"
}

// isResult reports whether n is the variable of an unnamed result.
func isResult(n *node) bool {
	return n == n.region && n.root.origin == allocated && n.root.site.in.Op == sketch.Alloc && n.root.site.in.Name == ""
}

// choose runs a select statement.
func (t *tracer) choose(s *state, at *site) []outcome {
	// Of several channels, one that another goroutine was given is the one
	// that it will signal on.
	shared := func(c sketch.Instr) bool { return s.sharedChannel(t.operand(s, at.fn, c.Args[0])) }
	anyShared := slices.ContainsFunc(at.in.Cases, shared)
	var outcomes []outcome
	for i, choice := range at.in.Cases {
		after := s.clone()
		if choice.Op == sketch.Send || !anyShared || shared(choice) {
			t.evaluate(after, t.site(at.scope, at.block, &at.in.Cases[i]))
		}
		outcomes = append(outcomes, outcome{state: after, result: tuple(number(int64(i)), unknown)})
	}
	if at.in.Flag {
		outcomes = append(outcomes, outcome{state: s, result: tuple(number(-1), unknown)})
	}
	return outcomes
}
