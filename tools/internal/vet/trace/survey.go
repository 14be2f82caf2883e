package trace

import (
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A condition is the state that a part of an object is left in.
type condition uint8

const (
	untouched condition = iota // as it was found
	clean
	constant // a constant that is not zero
	dirty
	exposed // unknown, since code that is chosen at run time has had it
	vague   // unknown, since a function that was not followed has had it
)

// A cell describes one part of an object as it goes to the pool.
type cell struct {
	condition
	known            literal
	length, capacity literal
	marks            mark
	foreign          bool  // it refers to storage that is not the object's own
	at               *site // where it was written
}

// A survey describes an object, by the paths of its parts. A path that is
// missing is in the condition of the longest one that leads to it.
type survey map[string]cell

func (sv survey) at(path string) (cell, string) {
	elements := strings.HasSuffix(path, "]")
	for p := path; ; p = p[:max(0, strings.LastIndexAny(p, ".["))] {
		if c, ok := sv[p]; ok {
			if elements && p != path && !c.foreign && c.condition < exposed && !c.known.zero {
				return cell{}, path // the length of a slice says nothing of its elements
			}
			return c, p
		}
		if p == "" {
			return cell{}, path
		}
	}
}

// cleaned counts the fields that are clean.
func (sv survey) cleaned() (n int) {
	for path, c := range sv {
		if c.condition == clean && path != "" && !c.foreign {
			n++
		}
	}
	return n
}

type surveyor struct {
	*tracer
	s     *state
	owned []*node
	cells survey
}

// survey describes v, which has some type and keeps the storage in owned.
func (t *tracer) survey(s *state, v *value, typ *sketch.Type, owned []*node) survey {
	sv := &surveyor{t, s, owned, make(survey)}
	if typ != nil && (typ.Kind == sketch.SliceOf || typ.Kind == sketch.Map) || v.length != nil {
		sv.value(v, v.ref.whole().parent, "", 0)
	} else {
		sv.value(t.load(s, v.ref), v.ref, "", 0)
	}
	return sv.cells
}

// value describes the value v that is at addr.
func (sv *surveyor) value(v *value, addr *node, path string, depth int) {
	c := sv.classify(v, addr)
	if c.condition != untouched {
		sv.cells[path] = c
	}
	sv.elements(v, path)
	if sv.isBlank(v, addr) {
		sv.cells[path+"[]"] = cell{condition: clean}
	}
	if depth > 6 || addr == nil {
		return
	}
	sv.fields(v, addr, func(f *node, p *value) {
		if c.condition == untouched || v.explicit(f.key) != nil {
			sv.value(p, f, path+"."+f.name, depth+1)
		}
	})
	// What came from another pool is kept for reuse like the object's own storage.
	if v.ref == nil || sv.s.isNil(v) || c.foreign && (v.ref.root.origin != pooled || v.ref != v.ref.object()) || c.condition >= exposed && v.length == nil {
		return
	}
	target := v.ref.whole()
	if addr.field != nil && (addr.field.Kind == sketch.Pointer || addr.field.Kind == sketch.Interface) {
		sv.value(sv.load(sv.s, target), target, path, depth+2)
	} else if content := sv.s.written(target); content != nil {
		sv.elements(content, path)
	}
}

// isBlank reports whether v is a new map or slice, or a map from elsewhere that
// the path has emptied.
func (sv *surveyor) isBlank(v *value, addr *node) bool {
	if v.ref == nil {
		return false
	}
	content, root := either(sv.s.written(v.ref), unknown), v.ref.root
	if content.isVague() {
		return !v.ref.stale() && len(content.parts) == 0 && addr != nil && addr.field != nil && addr.field.Kind == sketch.Map
	}
	return content.isZero() && root.origin == allocated && (v.length != nil || root.site.in.Op == sketch.Make)
}

func (sv *surveyor) classify(v *value, addr *node) cell {
	c := cell{known: v.known, marks: v.marks, at: v.stored}
	if v.length != nil {
		c.length = v.length.known
		if sv.s.compared(v.length) && sv.s.noted(sized, either(v.ref, addr)) != nil {
			c.marks &^= cut // the path has made sure of it
		}
	}
	if v.capacity != nil {
		c.capacity = v.capacity.known
	}
	own := v.ref != nil && (v.ref.whole().parent == addr || slices.Contains(sv.owned, v.ref.whole()))
	switch {
	case v.known.zero || len(v.parts) == 0 && sv.isZero(sv.s, v):
		c.condition = clean
	case v.isConst():
		c.condition = constant
	case v.has(handedOut):
		c.condition = exposed
	case v.isVague(), v.length != nil && v.length.isVague() && v.length.measures == nil:
		c.condition = vague
	case v.ref != nil && v.ref.parent == addr && v.length == nil:
		c.condition = untouched
	case own && v.length == nil:
		c.condition = clean // new storage; what is in it is described apart
	default:
		c.condition, c.foreign = dirty, !own
	}
	return c
}

// elements describes the content of an array or a map.
func (sv *surveyor) elements(content *value, path string) {
	all := cell{marks: content.marks}
	if content.has(filled) {
		all.condition = dirty
	} else if content.isVague() && content.length == nil {
		all.condition = vague
	}
	for _, p := range content.parts {
		switch entry := p.key.entry(); {
		case p.key.link != element && p.key.link != window:
		case p.has(filled) && entry != "[]": // a map's entry
			sv.cells[path+entry] = cell{condition: dirty}
		case !p.isZero(), p.has(filled):
			all.condition = dirty
		}
	}
	if all.condition == dirty || all.condition == vague && sv.cells[path].condition != vague && sv.cells[path].condition != exposed {
		sv.cells[path+"[]"] = all
	}
}
