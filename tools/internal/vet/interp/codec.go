package interp

import (
	"go/types"
	"strings"

	"github.com/repool/repool/tools/internal/vet/model"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// codec applies what an opaque call does to argument i if it encodes that or
// decodes into it, and reports whether it does.
func (t *Tracer) codec(s *State, c *Call, i int) bool {
	v := c.Args[i]
	if v.Type == nil || i != len(c.Args)-1 || c.Params[i].Kind != sketch.Interface {
		return false
	}
	typ := t.pkg.Source(v.Type)
	switch {
	case c.Has(model.Decodes) && v.Type.Kind == sketch.Pointer && v.Ref != nil && t.matters(s, v) && typ != nil && !t.decodesItself(typ):
		t.decode(s, v.Ref, typ.Underlying().(*types.Pointer).Elem(), c.At, 0)
	case !c.Has(model.Encodes):
		return false
	case !t.pkg.HasMethod(typ, model.Marshalers...):
		emit(t, t.on.Encoded, s, c.At, Typed{v, v.Type})
	}
	return true
}

func (t *Tracer) decodesItself(typ types.Type) bool {
	return t.pkg.HasMethod(typ, model.Unmarshalers...)
}

// decode merges input into the variable of some type at n.
func (t *Tracer) decode(s *State, n *Node, typ types.Type, at *Site, depth int) {
	old := t.Load(s, n)
	decoded := t.newRoot(Returned, at, Key{by: n}).symbol()
	switch u := typ.Underlying().(type) {
	case *types.Pointer:
		if depth == 0 && old.IsWatched() { // the address of a pointer stands for the pointer
			if t.decodesItself(typ) {
				t.forget(s, old, at, 0)
			} else {
				t.decode(s, old.Ref, u.Elem(), at, depth)
			}
			return
		}
	case *types.Struct:
		if !t.decodesItself(types.NewPointer(typ)) && depth < 3 {
			for i := range u.NumFields() {
				if f := u.Field(i); IsCoded(f, u.Tag(i)) {
					t.decode(s, t.member(n, t.pkg.Field(f)), f.Type(), at, depth+1)
				}
			}
			return
		}
	case *types.Map:
		if s.Noted(Tested, old.Ref) == nil {
			t.rely(s, t.EntriesTaint(s, old), Decodes, at)
		}
		if old.Ref != nil {
			t.store(s, t.Child(old.Ref, Key{Link: Element, at: at}), decoded.marked(Filled))
			return
		}
	case *types.Slice:
		if old.Ref == nil {
			break
		}
		if depth > 0 {
			t.rely(s, old.LengthTaint(), Decodes, at)
		}
		// A slice is decoded over its old elements, even beyond its length.
		if sketch.KindOf(u.Elem()) == sketch.Struct || sketch.Pins(u.Elem()) && !types.IsInterface(u.Elem()) {
			t.rely(s, t.ElementsTaint(s, old.Ref), Decodes, at)
		}
		t.store(s, old.Ref, t.changed(old.Ref, at).marked(Filled))
		t.store(s, n, &Value{Ref: old.Ref, Length: decoded, Marks: Appended})
		return
	}
	if old.Ref != nil && old.Ref.Parent == n && n.Stale() {
		t.rely(s, &Taint{Cell: n, Path: n.Path()}, Decodes, at)
	}
	t.store(s, n, decoded)
}

// IsCoded reports whether encoders see a field.
func IsCoded(f *types.Var, tag string) bool {
	return (f.Exported() || f.Embedded()) && !strings.Contains(tag, `:"-"`)
}
