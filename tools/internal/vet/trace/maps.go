package trace

import (
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// lookup returns m[k].
func (t *tracer) lookup(s *state, m, k *value, at *site) *value {
	t.use(s, m, at)
	t.use(s, k, at)
	t.expose(s, k, at)
	v, ok := t.fresh(at, 0), t.fresh(at, 1)
	if m.ref != nil {
		entry := indexKey(k, at)
		content := t.load(s, m.ref)
		if known := content.explicit(entry); known != nil && known.ref != nil {
			v = t.fetched(known, at.in.Kind).but(func(v *value) { v.from = t.child(m.ref, entry) })
		} else if taint := t.entriesTaint(s, m); known == nil && taint != nil {
			if k.isConst() {
				taint.path = m.ref.path() + entry.entry()
			}
			taint.found = at.in.Flag
			v = v.but(func(v *value) { v.taint = taint })
			ok = ok.but(func(v *value) { v.taint = taint })
		}
	}
	if at.in.Flag {
		return tuple(v, ok)
	}
	return v
}

// entriesTaint returns the taint of what is read from m, or nil if the last
// user's entries are gone.
func (t *tracer) entriesTaint(s *state, m *value) *taint {
	if m.ref == nil || !m.ref.stale() {
		return nil
	}
	content := t.load(s, m.ref)
	if content.ref == nil || content.ref.parent != m.ref {
		return nil
	}
	taint := &taint{cell: m.ref, path: m.ref.path() + "[]"}
	for _, p := range content.parts {
		if entry := p.key.entry(); entry != "[]" {
			taint.except = append(taint.except, m.ref.path()+entry)
		}
	}
	return taint
}

// update runs m[k] = v.
func (t *tracer) update(s *state, m, k, v *value, at *site) {
	t.use(s, m, at)
	t.keep(s, v)
	if m.ref == nil {
		return
	}
	if m.ref.outside() {
		t.keepPools(s, v)
	}
	entry := indexKey(k, at)
	object := m.ref.object()
	if object == nil || v.taint != nil && v.taint.cell == m.ref {
		t.expose(s, v, at)
	}
	if object == nil {
		t.expose(s, k, at)
	}
	// Filling in what a lookup missed, with something worth keeping, is a cache.
	if s.noted(tested, m.ref) != nil && !v.isConst() && v.taint == nil && m.ref.stale() {
		t.accountOf(m.ref).deliberate[m.ref.path()+"[]"] = true
	}
	stored := func(v *value) *value { return v.but(func(v *value) { v.stored = at }) }
	content := t.load(s, m.ref).with(entry, stored(v).marked(filled))
	if k.isWatched() && k.length != nil { // a string that shares pooled bytes
		entry.name += "key"
		content = content.with(entry, stored(k))
	}
	if object != nil && !k.isConst() && (object.root.site == nil || at.repeats() > object.root.site.repeats()) && at.repeats() > 0 {
		content.marks |= grown
		s.unmeasure(m.ref)
	}
	t.store(s, m.ref, content)
}

// delete runs delete(m, k).
func (t *tracer) delete(s *state, m, k *value, at *site) {
	if t.use(s, m, at); m.ref == nil {
		return
	}
	if k.isConst() {
		t.store(s, t.child(m.ref, indexKey(k, at)), zero)
	} else {
		t.wipe(s, m.ref, at) // it may be any entry, or each in turn
	}
}

// next returns the next (ok, key, value) of a range over a map or a string.
func (t *tracer) next(s *state, m *value, at *site) *value {
	t.use(s, m, at)
	taint := m.taint
	if !at.in.Flag {
		taint = t.entriesTaint(s, m)
	}
	entry := func(i int) *value { return t.fresh(at, i).but(func(v *value) { v.taint = taint }) }
	if m.ref != nil {
		t.checkContainer(s, m.ref, at)
	}
	return tuple(t.fresh(at, 0), entry(1), entry(2))
}

// measureOf returns len(x) or cap(x).
func (t *tracer) measureOf(s *state, x *value, name string, kind sketch.Kind, at *site) *value {
	size := t.size(x, name)
	if kind == sketch.Map || kind == sketch.Chan {
		size = t.fresh(at, 0).marked(input)
	}
	if !x.isWatched() || size.isConst() && name == "len" {
		return size
	}
	return size.but(func(v *value) {
		v.measures, v.taint = x.ref.whole(), x.taint
		v.marks &^= length
		if name != "len" {
			return
		}
		v.marks |= length
		if kind == sketch.Map {
			v.taint = t.entriesTaint(s, x)
		} else if kind == sketch.SliceOf && isAsGot(x) {
			v.taint = &taint{cell: x.ref, path: x.ref.path(), length: true}
		}
	})
}

// mapCall runs a function of package maps, or a method of a map of strings such
// as http.Header. It returns nil for one that it does not know.
func (t *tracer) mapCall(s *state, c *call) *value {
	m, at := c.args[0], c.at
	for _, arg := range c.args {
		t.use(s, arg, at)
	}
	readAll := func(m *value) {
		if stale := t.entriesTaint(s, m); stale != nil {
			t.book(s, stale, reads, at)
		}
	}
	switch {
	case c.Name == "Copy" || c.Name == "Insert":
		readAll(c.args[1])
		t.update(s, m, t.fresh(at, 1), t.fresh(at, 2), at)
	case c.Name == "Add":
		t.expose(s, t.lookup(s, m, c.args[1], at), at)
		fallthrough
	case c.Name == "Set":
		t.update(s, m, c.args[1], c.args[2], at)
	case c.Name == "Del":
		t.delete(s, m, c.args[1], at)
	case c.Name == "DeleteFunc":
		t.delete(s, m, unknown, at)
	case c.Recv != "" && c.named("Get", "Has", "Values"):
		return t.lookup(s, m, c.args[1], at)
	case c.named("Write", "Encode", "Clone", "Keys", "Values", "All", "Equal"):
		readAll(m)
		for i := 1; i < len(c.args); i++ {
			t.stream(s, c, i)
		}
	default:
		return nil
	}
	return t.results(c, nil)
}
