package inventory

import (
	"go/types"
	"strings"
)

// Module is the import path of package repool.
const Module = "github.com/repool/repool"

// A Kind is a type of pool.
type Kind uint8

// The types of pool.
const (
	None    Kind = iota
	Sync         // sync.Pool
	Objects      // repool.Pool
	Slices       // repool.SlicePool
	Buffers      // repool.BufferPool
	Leases       // resource.Pool
	Hook         // an interface with Get and Put, such as httputil.BufferPool
)

// KindOf returns the kind of pool that t is or points to.
func KindOf(t types.Type) Kind {
	named := Named(t)
	if named == nil || named.Obj().Pkg() == nil {
		return None
	}
	switch name := named.Obj().Name(); {
	case !strings.HasSuffix(name, "Pool") && name != "pool" && !strings.HasSuffix(name, "Allocator"):
		return None
	case isHook(named):
		return Hook
	default:
		return kinds[named.Obj().Pkg().Path()+"."+name]
	}
}

var kinds = map[string]Kind{
	"sync.Pool":               Sync,
	Module + ".Pool":          Objects,
	Module + ".SlicePool":     Slices,
	Module + ".BufferPool":    Buffers,
	Module + "/resource.Pool": Leases,
}

// isHook reports whether t is an interface with a Get that returns one value
// and a Put that takes it back.
func isHook(t *types.Named) bool {
	iface, ok := t.Underlying().(*types.Interface)
	if !ok {
		return false
	}
	var get, put *types.Tuple
	for m := range iface.Methods() {
		switch m.Name() {
		case "Get":
			get = m.Signature().Results()
		case "Put":
			put = m.Signature().Params()
		}
	}
	return get.Len() == 1 && put.Len() == 1 && types.Identical(get.At(0).Type(), put.At(0).Type())
}

// Named returns the named type that t is or points to, or nil.
func Named(t types.Type) *types.Named {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// IsNamed reports whether t is, or points to, the type pkg.name.
func IsNamed(t types.Type, pkg, name string) bool {
	named := Named(t)
	return named != nil && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == pkg
}

// element strips pointers, arrays, slices and maps from t, and reports whether
// it passed through a collection.
func element(t types.Type) (elem types.Type, many bool) {
	for range 4 {
		switch u := t.Underlying().(type) {
		case *types.Pointer:
			t = u.Elem()
		case *types.Array:
			t, many = u.Elem(), true
		case *types.Slice:
			t, many = u.Elem(), true
		case *types.Map:
			t, many = u.Elem(), true
		}
	}
	return t, many
}

// Leads reports whether a value of type t is a pool, or a thin wrapper or a
// collection of them.
func Leads(t types.Type) bool { return leads(t, 2) }

func leads(t types.Type, depth int) bool {
	t, _ = element(t)
	if KindOf(t) != None {
		return true
	}
	const thin = 6
	if s, ok := t.Underlying().(*types.Struct); ok && depth > 0 && s.NumFields() <= thin {
		for f := range s.Fields() {
			if leads(f.Type(), depth-1) {
				return true
			}
		}
	}
	return false
}

// isWrapper reports whether t wraps a pool in a generic type whose Get returns
// the bare value, which so has no way back but the wrapper's Put.
func isWrapper(t types.Type) bool {
	named := Named(t)
	if named == nil || named.TypeArgs().Len() == 0 || KindOf(t) != None || !Leads(t) {
		return false
	}
	var get, put bool
	for m := range named.Origin().Methods() {
		if results := m.Signature().Results(); m.Name() == "Get" && results.Len() == 1 {
			_, get = results.At(0).Type().(*types.TypeParam)
		}
		put = put || m.Name() == "Put"
	}
	return get && put
}

// Contains reports whether copying a value of type t copies a pool.
func Contains(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return Contains(u.Elem())
	case *types.Struct:
		if KindOf(t) != None {
			return true
		}
		for f := range u.Fields() {
			if Contains(f.Type()) {
				return true
			}
		}
	}
	return false
}
