package trace

import (
	"go/types"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A taint says that a value derives from what a Get found in an object. That is
// a fault only if the value is then used, and if some Put leaves data there.
type taint struct {
	cell   *node
	path   string
	except []string // the entries of a map that were overwritten
	length bool     // it is about a slice's length
	table  bool     // it is in an array field, which may be a cache or a compressor's table of hints
	found  bool     // it is from a lookup that may miss
}

// A use is what is done with stale data.
type use uint8

const (
	extends use = iota // more is added to it
	decodes            // input is merged into it
	reads
	steers  // a branch depends on it
	handout // it is given to code that is not known
)

// An exposure is one use of stale data.
type exposure struct {
	*taint
	use  use
	loan *loan
	at   *site
}

// tainted returns v, of some kind, with a taint if it is stale.
func tainted(v *value, kind sketch.Kind) *value {
	if v.ref == nil || v.ref.link != deref || v.taint != nil || v.length != nil || v.ref.parent.link == top || !v.ref.stale() {
		return v
	}
	switch kind {
	case sketch.SliceOf, sketch.Map, sketch.Struct, sketch.Array, sketch.Other, sketch.Chan:
		return v // only some uses of these show what is in them
	}
	cell := v.ref.parent
	table := kind != sketch.Bool && cell.array() != cell && cell.array().path() != ""
	return v.but(func(v *value) { v.taint = &taint{cell: cell, path: cell.path(), table: table} })
}

// isAsGot reports whether a slice has the length that a Get found.
func isAsGot(x *value) bool {
	return x.ref != nil && x.length == nil && x.ref.link == deref && x.ref.stale()
}

// isUntouched reports whether content is what a Get found in an array.
func isUntouched(content *value, array *node) bool {
	return array.stale() && content.ref != nil && content.ref.parent == array && len(content.parts) == 0 && !content.has(filled)
}

// isZero reports whether the path knows v to be zero, nil or empty.
func (t *tracer) isZero(s *state, v *value) bool {
	if length, ok := termOf(t.size(v, "len")); ok {
		if _, most := s.bounds(length); most <= 0 && length.sym != nil {
			return true
		}
	}
	return v.isEmpty() || s.isNil(v) || s.isNil(&value{ref: v.unless})
}

func (t *tracer) book(s *state, stale *taint, u use, at *site) {
	object := stale.cell.object()
	if !stale.cell.stale() || u != extends && (stale.table || s.noted(assumed, object) != nil) {
		return
	}
	if t.isZero(s, t.first(stale.cell)) || stale.cell.link == deref && t.isZero(s, &value{ref: stale.cell}) {
		return
	}
	// Deep in an object or in its methods, rules apply that are not known here.
	if u != extends && (strings.Count(stale.path, ".") > 2 || at.depth-common(at, object.root.site).depth > 2) {
		return
	}
	t.accountOf(stale.cell).expose(exposure{stale, u, object.root.loan, at})
}

// expose notes that v, and what the path has built in it, is put to use.
func (t *tracer) expose(s *state, v *value, at *site) {
	var visit func(v *value, depth int)
	visit = func(v *value, depth int) {
		if v.taint != nil && !v.taint.length {
			if v.taint.found && v.taint.cell.stale() && v.ref != nil && v.ref.root.n == 0 {
				return // the value from a cache
			}
			t.book(s, v.taint, reads, at)
		} else if v.taint != nil && at.in.Op == sketch.Return {
			t.book(s, v.taint, reads, at)
		}
		for _, p := range v.parts {
			visit(p.value, depth)
		}
		if v.ref != nil && v.ref.root.origin == allocated && v.fn == nil && depth < 2 && !v.isWatched() {
			visit(either(s.written(v.ref), unknown), depth+1)
		}
	}
	if v.fn == nil {
		visit(v, 0)
	}
}

// exposeBranch notes that a branch depends on cond.
func (t *tracer) exposeBranch(s *state, cond *value, at *site) {
	if cond.taint == nil {
		return
	}
	s.note(tested, cond.taint.cell, at)
	asserts := slices.ContainsFunc(at.block.Succs, func(i int) bool { return at.fn.Blocks[i].Doomed })
	if !asserts {
		t.book(s, cond.taint, steers, at)
	}
}

// exposeLength notes that the length of x is relied on.
func (t *tracer) exposeLength(s *state, x *value, u use, at *site) {
	if isAsGot(x) && (u != extends || !s.isResizing(x)) {
		t.book(s, &taint{cell: x.ref, path: x.ref.path(), length: true}, u, at)
	}
}

// isResizing reports whether the path has compared the length of x with
// something other than zero, as code that keeps a slice long enough does.
func (s *state) isResizing(x *value) bool {
	return slices.ContainsFunc(s.facts, func(f fact) bool {
		of := func(a term) bool { return a.sym != nil && a.sym.parent.link == later && a.sym.parent.parent == x.ref }
		return of(f.a) && f.b != term{} || of(f.b) && f.a != term{}
	})
}

// exposeElements notes that all the elements of x are read.
func (t *tracer) exposeElements(s *state, x *value, at *site) {
	array := x.ref.whole()
	content := t.load(s, array)
	if isUntouched(content, array) && x.ref == array && (x.has(cut|entire) || array.root.loan.pool.Kind == inventory.Slices) {
		t.book(s, &taint{cell: array, path: array.path() + "[]"}, reads, at)
	}
	if content.has(partly) && (isAsGot(x) || x.has(entire)) && !s.compared(content.length) {
		get := array.root.site
		f := common(at, get)
		r := fault(finding.MissingReset, "the whole buffer is used though only its start was filled, so the rest is the last user's data", "slice it to the count that was filled, or clear it first")
		t.report(&t.attempt.books, r, at.shown(f), step{"Get", get.shown(f)})
	}
}

// exposeResult notes what the traced function returns.
func (t *tracer) exposeResult(s *state, result *value, at *site) {
	t.expose(s, result, at)
	values := []*value{result}
	for _, p := range result.parts {
		values = append(values, p.value)
	}
	for _, v := range values {
		switch {
		case v.ref == nil || !v.ref.stale():
		case v.ref == v.ref.object() && t.root.Exported:
			t.exposeHandout(s, v, at)
		case v.ref.parent == v.ref.object() && v.ref.root.loan.typ != nil && v.ref.root.loan.typ.Elem == sketch.Struct:
			t.exposeFields(s, v, v.ref.root.loan.typ.Source(), reads, false, at) // a copy
		}
	}
}

// exposeHandout notes that a pooled object goes to code that is not known.
func (t *tracer) exposeHandout(s *state, v *value, at *site) {
	if v.ref != nil && v.ref.stale() && v.ref == v.ref.object() {
		t.exposeFields(s, t.load(s, v.ref), v.ref.root.loan.typ.Source(), handout, false, at)
	}
}

// exposeWhole notes that v, of some type, is encoded.
func (t *tracer) exposeWhole(s *state, v *value, typ types.Type, at *site) {
	if typ == nil || v.ref == nil {
		return
	}
	if _, ok := typ.Underlying().(*types.Pointer); ok {
		v = t.load(s, v.ref)
	}
	t.exposeFields(s, v, typ, reads, true, at)
}

// exposeFields notes a use of every field of v, whose type typ is or points to.
func (t *tracer) exposeFields(s *state, v *value, typ types.Type, u use, codedOnly bool, at *site) {
	var visit func(v *value, typ types.Type, depth int)
	visit = func(v *value, typ types.Type, depth int) {
		switch st := typ.Underlying().(type) {
		case *types.Struct:
			for i := range st.NumFields() {
				if f := st.Field(i); depth < 3 && (!codedOnly || isCoded(f, st.Tag(i))) && (f.Exported() || f.Pkg().Path() == t.pkg.Path() || depth == 0) {
					visit(t.part(v, key{link: field, name: f.Name()}), f.Type(), depth+1)
				}
			}
		case *types.Slice:
			t.exposeLength(s, v, u, at)
		case *types.Map:
			if stale := t.entriesTaint(s, v); stale != nil {
				t.book(s, stale, u, at)
			}
		default:
			if stale := tainted(v, sketch.KindOf(typ)).taint; stale != nil {
				t.book(s, stale, u, at)
			}
		}
	}
	if typ == nil {
		return
	}
	if p, ok := typ.Underlying().(*types.Pointer); ok {
		typ = p.Elem()
	}
	visit(v, typ, 0)
}

// noteOverwrite spots state that is meant to last from one user to the next: a
// function looks at a field, and then sets it up or brings it up to date.
func (t *tracer) noteOverwrite(s *state, n *node, v *value, at *site) {
	if !n.stale() {
		return
	}
	deliberate := t.accountOf(n).deliberate
	counts := v.taint != nil && v.taint.cell == n
	if counts && n.field != nil && containsWord(n.field.Name, "gen", "seq", "epoch", "version", "uses", "reuse", "strike") {
		deliberate[n.path()] = true
	}
	setsUp := v.ref != nil && !at.in.Kind.Scalar() && at.in.Kind != sketch.Interface && !v.ref.outside() && v.ref.root != n.root
	for _, note := range s.notes {
		if note.what != tested || note.node.root != n.root || at.within(note.at.frame) == nil {
			continue
		}
		same := note.node == n || note.node.parent == n && note.node.link == deref
		switch {
		case !same:
			if setsUp && at.frame == note.at.frame {
				deliberate[note.node.path()] = true // a flag that says whether n is set up
			}
		case v.known == one.known && at.in.Kind == sketch.Bool:
			if n.field != nil && containsWord(n.field.Name, "init", "ready", "setup", "alloc", "pool", "used", "warm", "built") {
				deliberate[n.path()] = true
			}
		case v.isEmpty() || v.isConst():
			deliberate[n.path()] = deliberate[n.path()] || at.frame == note.at.frame
		case counts && at.in.Kind == sketch.Number:
		case setsUp, s.compared(t.first(n)), s.isResizing(t.first(n)), at.in.Kind == sketch.Interface && v.root() != nil && v.root().origin != parameter && !isError(n):
			deliberate[n.path()] = true
		}
	}
}

func isError(n *node) bool { return n.field != nil && containsWord(n.field.Name, "err") }

func containsWord(name string, words ...string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(name, w) })
}
