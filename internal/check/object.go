package check

import (
	"bytes"
	"reflect"
)

// Object describes a value of a Pool or a FreeList: what it points to, if
// anything. An interface that holds a pointer counts.
//
//go:norace
func Object[T any](what string, v T) Value {
	d := Value{What: what}
	if rv := reflect.ValueOf(v); rv.Kind() == reflect.Pointer && !rv.IsNil() {
		d.Regions[selfRegion] = Region{Ptr: rv.UnsafePointer(), Len: int(rv.Type().Elem().Size())}
	}
	return d
}

// ReleaseObject is [Release] for an [Object]. If v points to a slice or a buffer,
// the storage that clean leaves it is given back too, and keeps its contents.
//
//go:norace
func ReleaseObject[T any](what string, v T, clean func()) Ticket {
	return ticketFor(release(Object(what, v), "Put", func(d *Value) {
		clean()
		d.Regions[storageRegion] = storageBehind(reflect.ValueOf(v))
	}))
}

func storageBehind(v reflect.Value) Region {
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return Region{}
	}
	if b, ok := reflect.TypeAssert[*bytes.Buffer](v); ok {
		storage := describe("", b).Regions[storageRegion]
		storage.Scratch = false
		return storage
	}
	if s := v.Elem(); s.Kind() == reflect.Slice {
		return Region{Ptr: s.UnsafePointer(), Len: s.Cap() * int(s.Type().Elem().Size())}
	}
	return Region{}
}
