package trace

import (
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// bulkySize is the length from which a payload is worth pooling.
const bulkySize = 256

// newSlice returns a slice of new storage that holds content.
func (t *tracer) newSlice(s *state, at *site, length, capacity, content *value) *value {
	ref := t.newRoot(allocated, at, key{name: "array"}).symbol().ref
	s.heap[ref] = content
	return &value{ref: ref, length: length, capacity: capacity}
}

func (t *tracer) make(s *state, length, capacity *value, at *site) *value {
	v := t.newSlice(s, at, length, capacity, zero)
	v.marks = nonNil
	if at.in.Kind == sketch.Map {
		v.capacity = nil
	}
	if capacity == nil {
		return v
	}
	if n, ok := capacity.int(); !ok && at.in.Kind == sketch.SliceOf || n >= bulkySize {
		v.marks |= bulky
	}
	if s.unbounded(capacity) {
		v.marks |= grown
	}
	return v
}

// slice returns x[low:high:limit]. The bounds may be nil.
func (t *tracer) slice(s *state, x, low, high, limit *value, at *site) *value {
	if x.ref == nil {
		if x.isZero() {
			return zero
		}
		x = t.fresh(at, 0)
	}
	v := *x
	if typ := at.in.Type; at.in.Kind == sketch.Pointer {
		v = value{ref: x.ref, length: number(typ.Len), capacity: number(typ.Len), marks: nonNil | entire}
		if root := x.ref.root; root.origin == allocated && root.site.in.Name == "makeslice" && typ.Len >= bulkySize {
			v.marks |= bulky
		}
	} else if typ != nil && typ.Pins {
		v.marks |= pinning
	}
	if high != nil {
		if high.taint != nil && !high.taint.length {
			t.expose(s, high, at)
		}
		t.bookStretch(s, x, high, at)
		t.dropTail(s, x)
		v.length = high
		if at.repeats() > 0 && high.has(length) && high.measures == x.ref.whole() && high.ref != t.size(x, "len").ref {
			v.length = t.changed(x.ref, at) // a loop that pops may leave it empty
		}
		v.marks &^= cut | entire | appended | clipped
		if high.isConst() || high.has(input) && (high.measures == nil || high.has(length)) {
			v.marks |= cut
		}
		if x.has(appended) && !high.isZero() {
			v.marks |= appended
		}
	}
	if limit != nil {
		v.capacity = limit
		if limit.ref == high.ref && limit.known == high.known {
			v.marks |= clipped
		}
	}
	if low != nil && !low.isZero() {
		v.ref = t.child(x.ref, key{link: window, at: at})
		v.length, v.capacity = t.fresh(at, 1), nil
		v.marks = v.marks&^entire | cut | advanced
		if n, ok := either(high, unknown).int(); ok && low.known.isInt {
			v.length = number(n - low.known.n)
		} else if high == nil && s.unbounded(t.size(x, "len")) || high != nil && s.unbounded(high) {
			v.length = v.length.marked(input)
		}
	}
	v.typ, v.boxed = nil, nil
	return &v
}

// dropTail accounts for a slice being cut short: what was stored in it may be
// among the elements that are dropped.
func (t *tracer) dropTail(s *state, x *value) {
	content := s.written(x.ref)
	if content == nil || !x.has(appended) {
		return
	}
	for _, p := range content.parts {
		content = content.with(p.key, p.marked(owner))
	}
	t.store(s, x.ref, content)
}

// element returns &x[i].
func (t *tracer) element(s *state, x, i *value, at *site) *value {
	if x.ref == nil {
		return unknown
	}
	if x.ref.root.origin == allocated && !isVarargs(x.ref) {
		t.keep(s, &value{ref: x.ref.whole()})
	}
	if i.taint != nil && !i.taint.length {
		t.expose(s, i, at)
	}
	if at.in.Kind == sketch.SliceOf {
		t.bookFill(s, x, at)
	}
	return &value{ref: t.child(x.ref, indexKey(i, at)), marks: nonNil}
}

// assignElement notes a store into a pooled array. It reports whether that is
// part of a loop that clears the array, which then counts as done.
func (t *tracer) assignElement(s *state, array *node, v *value, at *site) (cleared bool) {
	if v.taint != nil && v.taint.cell.array() == array && v.ref != nil && v.ref.root.origin == returned {
		t.book(s, v.taint, extends, at)
	}
	if at.block.InLoop && (v.isEmpty() || v.known.isInt && v.known.n < 0) {
		t.wipe(s, array, at)
		return true
	}
	if content := t.load(s, array); content.has(partly) {
		t.store(s, array, content.but(func(v *value) { v.marks &^= partly }))
	}
	return false
}

// wipe empties an array or a map.
func (t *tracer) wipe(s *state, array *node, at *site) {
	t.store(s, array, t.changed(array, at).marked(t.load(s, array).marks&grown))
	if array.stale() {
		t.accountOf(array).deliberate[array.path()+"[]"] = true
	}
}

// grow returns x with more elements. Open says that there is no limit to them.
func (t *tracer) grow(s *state, x *value, open bool, at *site) *value {
	t.use(s, x, at)
	t.exposeLength(s, x, extends, at)
	v := *x
	if x.ref == nil || x.has(clipped) {
		content := zero
		if x.ref != nil && !x.isEmpty() {
			content = t.load(s, x.ref)
		}
		v = *t.newSlice(s, at, nil, nil, content)
	}
	v.length, v.capacity, v.typ, v.unless = t.fresh(at, 2), nil, nil, nil
	v.marks = v.marks&^entire | appended
	if object := v.ref.object(); open || at.repeats() > 0 && (object == nil || object.root.site == nil || at.repeats() > object.root.site.repeats()) {
		v.marks |= grown
		v.length = v.length.marked(input)
		s.unmeasure(v.ref)
	} else if x.length != nil && x.length.has(input) {
		v.length = v.length.marked(input)
	}
	if v.ref.object() != nil {
		t.store(s, v.ref, t.load(s, v.ref).marked(filled))
	}
	return &v
}

// append returns append(x, more...).
func (t *tracer) append(s *state, x, more *value, at *site) *value {
	t.read(s, more, at)
	if more.isEmpty() {
		return x
	}
	v := t.grow(s, x, s.unbounded(t.size(more, "len")), at)
	if typ := at.in.Call.Result; typ != nil && typ.Pins {
		v.marks |= pinning
	}
	if more.ref == nil {
		return v
	}
	for i, p := range either(s.written(more.ref), unknown).parts {
		if v.ref.object() == nil {
			t.expose(s, p.value, at)
		}
		if t.matters(s, p.value) {
			if v.ref.root.origin != allocated { // in a local list, a lease is followed until the list is read
				t.keep(s, p.value)
			}
			t.store(s, t.child(v.ref, key{link: element, n: int64(i), at: at}), p.but(func(v *value) { v.stored = at }))
		}
	}
	return v
}

// fill notes that the elements of x are overwritten. If count is not nil, only
// that many are, and they need not be all.
func (t *tracer) fill(s *state, x, count *value, at *site) {
	t.use(s, x, at)
	if x.ref == nil {
		return
	}
	t.bookFill(s, x, at)
	array := x.ref.whole()
	after := t.changed(array, at).marked(filled)
	if old := t.load(s, array); count != nil && isUntouched(old, array) && (x.length == nil || x.has(entire)) {
		after = after.but(func(v *value) { v.marks, v.length = v.marks|partly, count })
	}
	t.store(s, array, after)
}

// read notes that the elements of a slice or a string are read.
func (t *tracer) read(s *state, x *value, at *site) {
	t.use(s, x, at)
	if x.ref != nil && x.ref.stale() && !x.ref.isScalar() && !x.isEmpty() {
		t.exposeLength(s, x, reads, at)
		t.exposeElements(s, x, at)
	}
}

// viewOf returns a value of some kind that shares the storage of x.
func (t *tracer) viewOf(x *value, kind sketch.Kind, at *site) *value {
	if x.ref == nil || kind != sketch.String && kind != sketch.SliceOf && kind != sketch.Pointer && kind != sketch.Function {
		return unknown
	}
	ref := t.child(x.ref, key{link: window, name: "view", at: at})
	ref.view = true
	return &value{ref: ref, length: t.fresh(at, 2).marked(input), taint: x.taint}
}

func (t *tracer) builtin(s *state, c *call) *value {
	at, args := c.at, c.args
	switch c.Name {
	case "len", "cap":
		return t.measureOf(s, args[0], c.Name, c.Args[0].Kind, at)
	case "append":
		return t.append(s, args[0], args[len(args)-1], at)
	case "copy":
		t.read(s, args[1], at)
		t.keep(s, args[1])
		count, size := t.fresh(at, 0).marked(input), t.size(args[1], "len")
		if size.isConst() || s.compared(size) {
			t.fill(s, args[0], nil, at)
		} else {
			t.fill(s, args[0], count, at)
		}
		return count
	case "clear":
		if t.use(s, args[0], at); args[0].ref != nil && (c.Args[0].Kind == sketch.Map || !args[0].isEmpty()) {
			t.wipe(s, args[0].ref.whole(), at)
		}
	case "delete":
		t.delete(s, args[0], args[1], at)
	case "recover":
		return zero // no path that panics is followed
	case "close":
		t.use(s, args[0], at)
	case "min":
		if s.unbounded(args[0]) && s.unbounded(args[len(args)-1]) {
			return t.fresh(at, 0).marked(input)
		}
	case "max":
		if s.unbounded(args[0]) || s.unbounded(args[len(args)-1]) {
			return t.fresh(at, 0).marked(input)
		}
	case "ssa:wrapnilchk", "Add", "SliceData", "StringData":
		return args[0]
	case "String", "Slice":
		if args[0].ref != nil {
			return &value{ref: args[0].ref.array(), length: args[1]}
		}
	}
	return unknown
}
