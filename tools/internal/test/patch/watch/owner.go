package watch

import (
	"reflect"
	"strings"
	"unsafe"
)

// An ownership is what the source must show for memory to be a pooled value's
// own: that the next user keeps each of these fields. A nil one needs no proof.
//
// A value surely owns itself, a slice or map that it is or points to, and what
// New made for it. It does not own what is older than its Get. What was allocated
// since may be storage that grew, or a caller's input or result. That is marked
// too, with the fields that lead to it, and the command reads the source if it is used.
type ownership struct {
	fields string // as in link, with the line "[]" for an element of a slice or array
}

type stepKey struct {
	from *ownership
	link *link // nil for an element
}

// step returns the ownership of what l leads to, from memory with ownership o.
func (o *ownership) step(l *link) *ownership {
	fields := "[]\n"
	if l != nil {
		fields = l.fields
	}
	if fields == "" {
		return o
	}
	next := books.steps[stepKey{o, l}]
	if next == nil {
		if o != nil {
			fields = o.fields + fields
		}
		next = &ownership{fields}
		books.steps[stepKey{o, l}] = next
	}
	return next
}

// Limits on the work of one Put.
const (
	mostObjects  = 256
	mostDepth    = 8
	mostElements = 32      // that are searched for links, in one slice or array
	mostProbed   = 4 << 10 // bytes of one object that are probed, or inverted
)

// An ownerWalk marks the memory that one Put gives back.
type ownerWalk struct {
	put     uint32 // in books.puts
	test    uint32
	born    uint32 // the value's birth.time
	lent    bool   // it came from a Get, or was made after a Get returned nothing
	objects int
	depth   int
}

// unwrapped returns x, or the only field of the struct that it is.
func unwrapped(x any) reflect.Value {
	v := reflect.ValueOf(x)
	for v.Kind() == reflect.Struct && v.NumField() == 1 {
		v = v.Field(0)
	}
	return v
}

// identity returns the memory that makes v the value it is, or nil.
func identity(v reflect.Value) unsafe.Pointer {
	switch v.Kind() {
	case reflect.Slice:
		if v.Cap() == 0 {
			return nil
		}
		return v.UnsafePointer()
	case reflect.Pointer, reflect.Map, reflect.Chan, reflect.UnsafePointer:
		return v.UnsafePointer()
	}
	return nil
}

// hasParts reports whether x points to a struct that refers to more memory.
func hasParts(x any) bool {
	t := reflect.TypeOf(x)
	if t == nil || t.Kind() != reflect.Pointer {
		return false
	}
	v := reflect.ValueOf(x)
	for _, l := range books.layouts.of(t.Elem()).links {
		if !v.IsNil() && l.fields != "" && *(*unsafe.Pointer)(unsafe.Add(v.UnsafePointer(), l.offset)) != nil {
			return true
		}
	}
	return false
}

// putAgain logs a second Put of the memory at addr, and reports whether it is
// sure of it.
func (w *ownerWalk) putAgain(addr uintptr) bool {
	id := markAt(addr)
	if id == 0 {
		return false
	}
	logIncident(incident{kind: "put", mark: id, stack: books.puts.value(w.put).stack}, w.test)
	return books.marks.value(id).owner == nil
}

// value marks a pooled value, which has an identity.
func (w *ownerWalk) value(v reflect.Value) {
	if v.Kind() == reflect.Pointer && v.Type().Elem().Kind() == reflect.Slice {
		// Two pointers may lead to one slice's storage.
		if storage := uintptr(identity(v.Elem())); birthOf(storage) != nil {
			w.putAgain(storage)
		}
	}
	w.target(v, nil, true)
}

// target marks what v refers to, and goes on from there. top says that v is the
// pooled value.
func (w *ownerWalk) target(v reflect.Value, owner *ownership, top bool) {
	p, t := identity(v), v.Type()
	switch t.Kind() {
	case reflect.Pointer:
		t = t.Elem()
		w.mark(p, t, 1, owner)
		w.links(p, t, owner, top)
	case reflect.Slice:
		w.mark(p, t.Elem(), v.Cap(), owner)
		w.elements(p, t.Elem(), v.Cap(), owner)
	case reflect.Map:
		w.mark(p, reflect.TypeFor[int](), 1, owner) // every operation names a map's first word
	case reflect.Chan:
		w.mark(p, reflect.TypeFor[[3]int](), 1, owner) // a send names the third
	default:
		w.mark(p, reflect.TypeFor[bool](), 1, owner)
	}
}

// mark marks n values of type t at p.
func (w *ownerWalk) mark(p unsafe.Pointer, t reflect.Type, n int, owner *ownership) {
	w.objects++
	addr, size := uintptr(p), t.Size()*uintptr(n)
	if size == 0 || len(books.marks.values) == mostMarks {
		return
	}
	id := books.marks.number(mark{w.put, owner})
	var flip uintptr
	if owner == nil {
		plain := books.layouts.of(t).plain
		if len(plain) == 1 && plain[0].size == t.Size() {
			plain = []extent{{0, size}} // all n at once
		}
		for _, e := range plain {
			if probeMemory(addr+e.offset, min(e.size, mostProbed)) {
				logIncident(incident{kind: "race", mark: id, probed: extent{addr + e.offset, e.size}}, w.test)
			}
		}
		// A string may share these bytes, and comparing it goes unseen. Spoil them
		// until the first use that is seen: a test that finds a wrong string prints it.
		if t.Kind() == reflect.Uint8 || t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8 {
			flip = min(size, mostProbed)
		}
	}
	markMemory(addr, size, id, flip)
}

func (w *ownerWalk) elements(p unsafe.Pointer, t reflect.Type, n int, owner *ownership) {
	if len(books.layouts.of(t).links) > 0 {
		owner = owner.step(nil)
		for i := range uintptr(min(n, mostElements)) {
			w.links(unsafe.Add(p, i*t.Size()), t, owner, false)
		}
	}
}

// links follows each link of the t at p to the memory that the value may own.
func (w *ownerWalk) links(p unsafe.Pointer, t reflect.Type, owner *ownership, top bool) {
	if w.depth == mostDepth {
		return
	}
	w.depth++
	for _, l := range books.layouts.of(t).links {
		at := unsafe.Add(p, l.offset)
		switch {
		case w.objects >= mostObjects:
		case l.typ.Kind() == reflect.Array:
			w.elements(at, l.typ.Elem(), l.typ.Len(), owner.step(l))
		case l.typ.Kind() == reflect.Interface && (*[2]uintptr)(at)[0] != 0 || birthOf(*(*uintptr)(at)) != nil:
			w.follow(reflect.NewAt(l.typ, at).Elem(), l, owner, top)
		}
	}
	w.depth--
}

func (w *ownerWalk) follow(v reflect.Value, l *link, owner *ownership, top bool) {
	storage := v.Kind() == reflect.Slice || v.Kind() == reflect.Map
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	addr := uintptr(identity(v))
	b := birthOf(addr)
	if b == nil {
		return
	}
	if id := markAt(addr); id != 0 {
		if m := books.marks.value(id); m.put == w.put || m.owner == nil {
			return
		}
	}
	young := b.time&^madeByNew >= w.born&^madeByNew
	switch {
	case b.time == w.born && b.time&madeByNew != 0:
		w.target(v, nil, false)
	case l.reused && (young || v.Len() == 0):
		w.target(v, owner.step(l), false)
	case l.fields == "":
		if storage && !l.reused && (top || young && !owner.endsInElement()) {
			w.target(v, owner, false)
		}
	case young && w.lent && b.get&lentByGet == 0: // what another Get returned is that pool's
		w.target(v, owner.step(l), false)
	}
}

func (o *ownership) endsInElement() bool {
	return o != nil && strings.HasSuffix(o.fields, "[]\n")
}
