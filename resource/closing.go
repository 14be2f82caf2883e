package resource

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"
)

// This file is how a pool closes resources when Config.Close is nil.

// closeByMethod calls the Close method of v or of its address, if any.
func closeByMethod[T any](v T, timeout time.Duration) error {
	method := closeMethod(v)
	if method == nil {
		method = closeMethod(&v)
	}
	if method == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return method(ctx)
}

// closeMethod returns v's Close method in one form, or nil.
func closeMethod(v any) func(context.Context) error {
	switch v := v.(type) {
	case interface{ Close() error }:
		return func(context.Context) error { return v.Close() }
	case interface{ Close() }:
		return func(context.Context) error { v.Close(); return nil }
	case interface{ Close(context.Context) error }:
		return func(ctx context.Context) error { return v.Close(ctx) }
	case interface{ Close(context.Context) }:
		return func(ctx context.Context) error { v.Close(ctx); return nil }
	}
	return nil
}

// closeShapes is the methods that closeMethod knows.
var closeShapes = []reflect.Type{
	reflect.TypeFor[interface{ Close() error }](),
	reflect.TypeFor[interface{ Close() }](),
	reflect.TypeFor[interface{ Close(context.Context) error }](),
	reflect.TypeFor[interface{ Close(context.Context) }](),
}

// checkClosable returns an error if closeByMethod would leave part of a T open.
func checkClosable[T any]() error {
	t := reflect.TypeFor[T]()
	if closer := withClose(t); closer != nil {
		if slices.ContainsFunc(closeShapes, closer.Implements) {
			return nil
		}
		return fmt.Errorf("resource: Close is nil, and the pool cannot call the Close method of %v; "+
			"set Close to a function that does", t)
	}
	if part, ok := closablePart(t); ok {
		return fmt.Errorf("resource: Close is nil and %v has no Close method, but it holds %v, which would never be closed; "+
			"give the type a Close method or set Config.Close (to a function that only returns nil, if that part is shared)", t, part)
	}
	return nil
}

// withClose returns t or the pointer to it, whichever has a Close method, or nil.
func withClose(t reflect.Type) reflect.Type {
	for _, t := range []reflect.Type{t, reflect.PointerTo(t)} {
		if _, ok := t.MethodByName("Close"); ok {
			return t
		}
	}
	return nil
}

// A typePart is a type that is reached from another.
type typePart struct {
	typ  reflect.Type
	path string // the fields on the way, each after a dot
}

func (p typePart) String() string {
	if p.path == "" {
		return p.typ.String()
	}
	return fmt.Sprintf("%v in field %s", p.typ, p.path[1:])
}

// closablePart returns the nearest part of t that has a Close method.
func closablePart(t reflect.Type) (typePart, bool) {
	seen := map[reflect.Type]bool{}
	for next := []typePart{{typ: t}}; len(next) > 0; next = next[1:] {
		p := next[0]
		if seen[p.typ] || p.typ == reflect.TypeFor[reflect.Value]() { // whose Close is for channels
			continue
		}
		seen[p.typ] = true
		if withClose(p.typ) != nil {
			return p, true
		}
		switch p.typ.Kind() {
		case reflect.Struct:
			for i := range p.typ.NumField() {
				field := p.typ.Field(i)
				next = append(next, typePart{field.Type, p.path + "." + field.Name})
			}
		case reflect.Map:
			next = append(next, typePart{p.typ.Key(), p.path}, typePart{p.typ.Elem(), p.path})
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
			next = append(next, typePart{p.typ.Elem(), p.path})
		}
	}
	return typePart{}, false
}
