package watch

import (
	"reflect"
	"slices"
	"strings"
)

// A layout is what the watch needs to know of a type.
type layout struct {
	links []*link
	// plain is all but the locks and atomic values, which correct code may still
	// be leaving when another goroutine calls Put.
	plain []extent
}

type extent struct{ offset, size uintptr }

// A link is a part of a value that may refer to more memory.
type link struct {
	offset uintptr
	typ    reflect.Type
	fields string // that lead to it: a line of package, type and name for each
	reused bool   // the last field is known to be reused, and is not in fields
}

// reusedField reports whether a field holds the storage of a standard buffer.
func reusedField(field string) bool {
	return field == "bytes\tBuffer\tbuf\n" || field == "bufio\tReader\tbuf\n" || field == "bufio\tWriter\tbuf\n"
}

type layoutCache map[reflect.Type]*layout

func (c layoutCache) of(t reflect.Type) *layout {
	l := c[t]
	if l == nil {
		l = new(layout)
		l.add(link{typ: t})
		c[t] = l
	}
	return l
}

func (l *layout) add(part link) {
	t := part.typ
	if slices.Contains([]string{"sync", "sync/atomic"}, t.PkgPath()) {
		return
	}
	switch t.Kind() {
	case reflect.Struct:
		name, _, _ := strings.Cut(t.Name(), "[")
		for i := range t.NumField() {
			f := t.Field(i)
			if f.PkgPath == "" {
				f.PkgPath = t.PkgPath()
			}
			inner := link{offset: part.offset + f.Offset, typ: f.Type, fields: part.fields}
			field := f.PkgPath + "\t" + name + "\t" + f.Name + "\n"
			if inner.reused = reusedField(field); !inner.reused {
				inner.fields += field
			}
			l.add(inner)
		}
		return
	case reflect.Array:
		elem := books.layouts.of(t.Elem())
		if len(elem.links) > 0 {
			l.links = append(l.links, &part)
		}
		if len(elem.plain) != 1 || elem.plain[0].size != t.Elem().Size() {
			return
		}
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Chan, reflect.Interface:
		l.links = append(l.links, &part)
	}
	start, end := part.offset, part.offset+t.Size()
	if n := len(l.plain); n > 0 && start < l.plain[n-1].offset+l.plain[n-1].size+uintptr(t.Align()) {
		start, l.plain = l.plain[n-1].offset, l.plain[:n-1] // only padding lies between
	}
	l.plain = append(l.plain, extent{start, end - start})
}
