package interp

import "github.com/repool/repool/tools/internal/vet/sketch"

// Storage returns the addresses that the next user of an object will write to:
// the object, and what it keeps for reuse.
func (t *Tracer) Storage(s *State, object *Node, typ *sketch.Type) []*Node {
	owned := []*Node{object}
	var visit func(addr *Node, depth int)
	visit = func(addr *Node, depth int) {
		t.Fields(t.Load(s, addr), addr, func(f *Node, v *Value) {
			visit(f, depth)
			if depth < 3 && t.isKept(s, object, f, v) {
				owned = append(owned, v.Ref.Whole())
				visit(v.Ref.Whole(), depth+1)
			}
		})
	}
	visit(object, 0)
	content := t.Load(s, object)
	direct := typ != nil && typ.Kind == sketch.Pointer && (typ.Elem == sketch.SliceOf || typ.Elem == sketch.Map)
	if content.Ref != nil && (direct || content.Length != nil && !content.Has(Partly)) {
		owned = append(owned, content.Ref.Whole())
	}
	return owned
}

// isKept reports whether the value v of an object's field f is storage that
// goes to the pool with the object, rather than something it merely points to.
func (t *Tracer) isKept(s *State, object, f *Node, v *Value) bool {
	if v.Ref == nil || f.Field == nil || f.Field.Grows || v.Ref.Inside(object) || v.Has(Clipped) && v.IsEmpty() {
		return false
	}
	kind, own := f.Field.Kind, v.Ref.Below(object)
	switch {
	case kind != sketch.SliceOf && kind != sketch.Map && kind != sketch.Pointer:
		return false
	case v.Ref.Root.Origin == Global && !own:
		return false
	case kind == sketch.SliceOf && v.IsEmpty():
		return true
	case s.Noted(lends, f) != nil:
		return false
	case f.Field.Recycled:
		return own || v.Ref.Root.Origin == Allocated || kind == sketch.SliceOf && v.Ref.Root.Origin == Returned
	}
	return kind != sketch.Pointer && own && !v.Ref.Vague && v.Ref.Root.Origin == Pooled && s.Written(v.Ref.Whole()) != nil
}
