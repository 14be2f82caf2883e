package pooltest

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// A filler puts data in every part of a value.
type filler struct {
	seed       int  // 0 or 1; the two fill every number and string differently
	bools      bool // what to fill bools with
	checkBools bool // whether a bool can be at fault
	bold       bool // also fill with things that a correct reset could trip over
	keep       []string
	seen       map[string]bool // paths of the fields met
	skipped    []string        // paths that could not be filled
	within     []reflect.Type  // the types being filled, outermost first
}

// An inspector returns the parts of a value that still hold what it was filled with.
type inspector func(reflect.Value) []fault

// maxDepth is how many levels down a filler goes.
const maxDepth = 8

func nothing(reflect.Value) []fault { return nil }

// keeps returns an inspector that faults path if still says so.
func keeps(path string, still func(reflect.Value) bool) inspector {
	return func(v reflect.Value) []fault {
		if still(v) {
			return []fault{{path, "kept its data"}}
		}
		return nil
	}
}

// field returns a field of an addressable struct, writable even if unexported.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}

// fill fills v, which is addressable and zero.
func (f *filler) fill(v reflect.Value, path string) inspector {
	if inspect, ok := f.fillStandard(v, path); ok {
		return inspect
	}
	f.within = append(f.within, v.Type())
	defer func() { f.within = f.within[:len(f.within)-1] }()

	switch v.Kind() {
	case reflect.Struct:
		return f.fillStruct(v, path)
	case reflect.Array:
		elements := f.fillElements(v, path)
		return keeps(path, func(v reflect.Value) bool { return elements.remain(v, 0, v.Len()) })
	case reflect.Slice:
		return f.fillSlice(v, path)
	case reflect.Pointer:
		return f.fillPointer(v, path)
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		f.fillBelow(key, path)
		f.fillBelow(value, path)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
		return keeps(path, func(v reflect.Value) bool { return v.MapIndex(key).IsValid() })
	case reflect.Chan:
		c := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, v.Type().Elem()), 1)
		c.Send(reflect.Zero(v.Type().Elem()))
		v.Set(c.Convert(v.Type()))
		return keeps(path, func(v reflect.Value) bool { return v.Len() > 0 })
	case reflect.Func:
		return f.fillFunc(v, path)
	case reflect.Bool:
		if v.SetBool(f.bools); !f.checkBools {
			return nothing
		}
	case reflect.Interface:
		if !f.fillInterface(v) {
			f.skipped = append(f.skipped, path)
			return nothing
		}
	default:
		f.fillScalar(v)
	}
	filled := reflect.New(v.Type()).Elem()
	filled.Set(v)
	return keeps(path, filled.Equal)
}

func (f *filler) fillScalar(v reflect.Value) {
	n := 85 + 22*f.seed // fits every kind of number
	switch {
	case v.CanInt():
		v.SetInt(int64(n))
	case v.CanUint():
		v.SetUint(uint64(n))
	case v.CanFloat():
		v.SetFloat(float64(n))
	case v.CanComplex():
		v.SetComplex(complex(float64(n), 1))
	case v.Kind() == reflect.String:
		v.SetString(f.text())
	case v.Kind() == reflect.UnsafePointer:
		v.SetPointer(unsafe.Pointer(new(int)))
	}
}

func (f *filler) text() string { return "the last user's data" + strings.Repeat("!", f.seed) }

// fillBelow fills what a pointer, slice or map leads to, unless that would go on
// for ever. It returns nil if it left v zero.
func (f *filler) fillBelow(v reflect.Value, path string) inspector {
	if len(f.within) > maxDepth || slices.Contains(f.within, v.Type()) {
		return nil
	}
	return f.fill(v, path)
}

func (f *filler) fillStruct(v reflect.Value, path string) inspector {
	inspectors := make([]inspector, v.NumField())
	for i := range inspectors {
		name := v.Type().Field(i).Name
		fieldPath := strings.TrimPrefix(path+"."+name, ".")
		f.seen[fieldPath] = true
		if inspectors[i] = nothing; name != "_" && !slices.Contains(f.keep, fieldPath) {
			inspectors[i] = f.fill(field(v, i), fieldPath)
		}
	}
	return func(v reflect.Value) (faults []fault) {
		for i, inspect := range inspectors {
			faults = append(faults, inspect(field(v, i))...)
		}
		return faults
	}
}

// elements has an inspector for each element of an array or slice, or nil.
type elements []inspector

func (f *filler) fillElements(v reflect.Value, path string) elements {
	all := make(elements, v.Len())
	for i := range all {
		all[i] = f.fillBelow(v.Index(i), path)
	}
	return all
}

// remain reports whether any element of v in [from, to) keeps data.
func (e elements) remain(v reflect.Value, from, to int) bool {
	for i := from; i < min(to, len(e)); i++ {
		if e[i] != nil && len(e[i](v.Index(i))) > 0 {
			return true
		}
	}
	return false
}

func (f *filler) fillSlice(v reflect.Value, path string) inspector {
	const length = 2
	v.Set(reflect.MakeSlice(v.Type(), length, length))
	elements, storage := f.fillElements(v, path), v.UnsafePointer()
	return func(v reflect.Value) []fault {
		switch whole := v.Slice(0, v.Cap()); {
		case elements.remain(v, 0, v.Len()), elements[0] == nil && v.Len() > 0 && v.UnsafePointer() == storage:
			return []fault{{path, "kept its data"}}
		case !isPlain(v.Type().Elem()) && elements.remain(whole, v.Len(), v.Cap()):
			return []fault{{path, "kept its data beyond its length; clear it before cutting it short"}}
		}
		return nil
	}
}

// isPlain reports whether t is a number or a bool, which append and decoders
// overwrite whole, and which keeps nothing alive.
func isPlain(t reflect.Type) bool { return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128 }

func (f *filler) fillPointer(v reflect.Value, path string) inspector {
	v.Set(reflect.New(v.Type().Elem()).Convert(v.Type()))
	skipped := len(f.skipped)
	target, inspect := v.UnsafePointer(), f.fillBelow(v.Elem(), path)
	if inspect == nil || len(f.skipped) > skipped && isOpaque(v.Type().Elem()) {
		// With nothing to see below, a pointer passes if reset dropped it or
		// did something to its target.
		f.skipped = f.skipped[:skipped]
		return keeps(path, func(v reflect.Value) bool { return v.UnsafePointer() == target && v.Elem().IsZero() })
	}
	return func(v reflect.Value) []fault {
		if v.IsNil() {
			return nil
		}
		return inspect(v.Elem())
	}
}

func (f *filler) fillFunc(v reflect.Value, path string) inspector {
	t := v.Type()
	v.Set(reflect.MakeFunc(t, func([]reflect.Value) (results []reflect.Value) {
		for i := range t.NumOut() {
			results = append(results, reflect.Zero(t.Out(i)))
		}
		return results
	}))
	closure := func(v reflect.Value) unsafe.Pointer { return *(*unsafe.Pointer)(v.Addr().UnsafePointer()) }
	filled := closure(v)
	return keeps(path, func(v reflect.Value) bool { return closure(v) == filled })
}
