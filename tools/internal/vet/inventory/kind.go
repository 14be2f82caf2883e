package inventory

import (
	"go/types"

	"github.com/repool/repool/tools/internal/vet/model"
)

// Module is the import path of package repool.
const Module = model.Module

// A Kind is a type of pool.
type Kind uint8

// The types of pool.
const (
	None    Kind = iota
	Sync         // sync.Pool
	Objects      // repool.Pool
	Slices       // repool.SlicePool
	Buffers      // repool.BufferPool
	List         // repool.FreeList, or one that is made of a channel or a slice
	Arenas       // arena.Pool
	Leases       // resource.Pool
	Hook         // an interface with Get and Put, such as httputil.BufferPool
)

// KindOf returns the kind of pool that t is or points to.
func KindOf(t types.Type) Kind {
	named := Named(t)
	if named == nil || named.Obj().Pkg() == nil {
		return None
	}
	if iface, ok := named.Underlying().(*types.Interface); ok && isHook(iface) {
		return Hook
	}
	return kinds[[2]string{named.Obj().Pkg().Path(), named.Obj().Name()}]
}

var kinds = map[[2]string]Kind{
	{"sync", "Pool"}:               Sync,
	{Module, "Pool"}:               Objects,
	{Module, "SlicePool"}:          Slices,
	{Module, "BufferPool"}:         Buffers,
	{Module, "FreeList"}:           List,
	{Module + "/arena", "Pool"}:    Arenas,
	{Module + "/resource", "Pool"}: Leases,
}

// isHook reports whether an interface has a Get that returns one value, and a
// Put that takes it back. Get may take a size, if the value is a buffer.
func isHook(iface *types.Interface) bool {
	var get, put *types.Signature
	for m := range iface.Methods() {
		switch m.Name() {
		case "Get":
			get = m.Signature()
		case "Put":
			put = m.Signature()
		}
	}
	if get == nil || put == nil || get.Results().Len() != 1 || put.Params().Len() != 1 {
		return false
	}
	t := get.Results().At(0).Type()
	elem, many := Element(t)
	sized := get.Params().Len() == 1 && get.Params().At(0).Type() == types.Typ[types.Int] && (many || IsNamed(elem, "bytes", "Buffer"))
	return types.Identical(t, put.Params().At(0).Type()) && (get.Params().Len() == 0 || sized)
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

// Element strips pointers, arrays, slices and maps from t, and reports whether
// it passed through a collection.
func Element(t types.Type) (elem types.Type, many bool) {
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
	t, _ = Element(t)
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

// StructOf returns the struct that t is or points to, or nil.
func StructOf(t types.Type) *types.Struct {
	if t == nil {
		return nil
	} else if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	s, _ := t.Underlying().(*types.Struct)
	return s
}
