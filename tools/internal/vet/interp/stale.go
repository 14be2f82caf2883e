package interp

import (
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A Taint says that a value derives from what a Get found in an object.
type Taint struct {
	Cell   *Node
	Path   string
	Except []string // the entries of a map that were overwritten
	Length bool     // it is about a slice's length
	Table  bool     // it is in an array, which may be a cache or a compressor's table of hints
	Found  bool     // it is from a lookup that may miss
}

// Tainted returns v, of some kind, with a taint if it is stale.
func Tainted(v *Value, kind sketch.Kind) *Value {
	if v.Ref == nil || v.Ref.Link != Deref || v.Taint != nil || v.Length != nil || v.Ref.Parent.Link == top || !v.Ref.Stale() {
		return v
	}
	switch kind {
	case sketch.SliceOf, sketch.Map, sketch.Struct, sketch.Array, sketch.Other, sketch.Chan:
		return v // only some uses of these show what is in them
	}
	cell := v.Ref.Parent
	path := cell.Path()
	return v.but(func(v *Value) {
		v.Taint = &Taint{Cell: cell, Path: path, Table: strings.Contains(path, "[]") && (kind != sketch.Bool || cell.Link != Element)}
	})
}

// LengthTaint returns the taint of a slice's length, or nil if that is no longer
// what a Get found.
func (v *Value) LengthTaint() *Taint {
	if !v.IsAsGot() {
		return nil
	}
	return &Taint{Cell: v.Ref, Path: v.Ref.Path(), Length: true}
}

// IsAsGot reports whether a slice has the length that a Get found.
func (v *Value) IsAsGot() bool {
	return v.Ref != nil && v.Length == nil && v.Ref.Link == Deref && v.Ref.Stale()
}

// ElementsTaint returns the taint of an array's elements, or nil if the path has
// written any.
func (t *Tracer) ElementsTaint(s *State, array *Node) *Taint {
	content := t.Load(s, array)
	if !array.Stale() || content.Ref == nil || content.Ref.Parent != array || len(content.Parts) > 0 || content.Has(Filled) {
		return nil
	}
	return &Taint{Cell: array, Path: array.Path() + "[]"}
}

// EntriesTaint returns the taint of what is read from m, or nil if the last
// user's entries are gone.
func (t *Tracer) EntriesTaint(s *State, m *Value) *Taint {
	if m.Ref == nil || !m.Ref.Stale() {
		return nil
	}
	content := t.Load(s, m.Ref)
	if content.Ref == nil || content.Ref.Parent != m.Ref {
		return nil
	}
	taint := &Taint{Cell: m.Ref, Path: m.Ref.Path() + "[]"}
	for _, p := range content.Parts {
		if entry := p.Key.Entry(); entry != "[]" {
			taint.Except = append(taint.Except, m.Ref.Path()+entry)
		}
	}
	return taint
}

// rely notes a use of what a Get found, unless stale is nil.
func (t *Tracer) rely(s *State, stale *Taint, u Use, at *Site) {
	if stale != nil {
		emit(t, t.on.Relied, s, at, Reliance{stale, u})
	}
}

// KnownZero reports whether the path knows v to be zero, nil or empty.
func (t *Tracer) KnownZero(s *State, v *Value) bool {
	if length, ok := termOf(t.size(v, "len")); ok {
		if _, most := s.bounds(length); most <= 0 && length.sym != nil {
			return true
		}
	}
	return v.IsEmpty() || s.IsNil(v) || s.IsNil(&Value{Ref: v.unless})
}

// IsShort reports whether only the start of an array's content may have been filled.
func (s *State) IsShort(content *Value) bool {
	return content.Has(Partly) && (content.Length == nil || !s.IsNil(&Value{Ref: content.Length.unless}))
}

// HasExactLength reports whether the path has found that the slice of an array
// has one certain length, other than zero.
func (t *Tracer) HasExactLength(s *State, array *Node) bool {
	least, most := s.bounds(term{sym: t.size(&Value{Ref: array}, "len").Ref})
	return least == most && least > 0
}

// IsResizing reports whether the path has compared the length of x with
// something other than zero, as code that keeps a slice long enough does.
func (s *State) IsResizing(x *Value) bool {
	return slices.ContainsFunc(s.facts, func(f fact) bool {
		of := func(a term) bool { return a.sym != nil && a.sym.Parent.Link == later && a.sym.Parent.Parent == x.Ref }
		return of(f.a) && f.b != term{} || of(f.b) && f.a != term{}
	})
}
