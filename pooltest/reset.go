package pooltest

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// CheckReset fails the test for each field of a T that keeps its data through
// reset, the function that you give a pool as Reset.
//
// It fills every field, unexported ones too, calls reset, and looks at what is
// left. A field passes if it is zero or holds something else now, such as a
// default. Storage may stay: a slice or map passes if it is empty, and a pointer
// if what it points to passes. But a slice must not keep pointers or structs
// beyond its length, where they would stay alive and a decoder would find them.
//
// keep names fields that are meant to stay, such as "pool" or "Header.Version".
//
// Filling would break some structs of the standard library. It fills buffers,
// readers, builders, times and atomic values through their methods; a pointer to
// any other such struct passes if reset drops it or changes its target. Whatever
// it could not fill, it logs.
func CheckReset[T any](t testing.TB, reset func(*T), keep ...string) {
	t.Helper()
	if reset == nil {
		t.Errorf("pooltest: CheckReset got a nil function; pass the Reset function of a pool of *%v", reflect.TypeFor[T]())
		return
	}

	f, faults, failure := try(reset, keep, true)
	if failure != nil {
		f, faults, failure = try(reset, keep, false)
	}
	if failure != nil {
		t.Errorf("pooltest: resetting a %v with every field filled panicked: %v; "+
			"name the fields that must not be filled in the call of CheckReset", reflect.TypeFor[T](), failure)
		return
	}

	name := reflect.TypeFor[T]().String()
	for _, k := range keep {
		if !f.seen[k] {
			t.Errorf("pooltest: %s has no field %s to keep", name, k)
		}
	}
	for _, fault := range faults {
		t.Errorf("pooltest: after Reset, %s %s", strings.TrimSuffix(name+"."+fault.path, "."), fault.problem)
	}
	for _, path := range f.skipped {
		t.Logf("pooltest: %s.%s could not be filled, and was not checked", name, path)
	}
}

// try fills a T, resets it and returns the faults, or else what reset panicked with.
func try[T any](reset func(*T), keep []string, bold bool) (f *filler, faults []fault, failure any) {
	defer func() { failure = recover() }()

	run := func(style filler) []fault {
		v := new(T)
		f = &style
		f.bold, f.keep, f.seen = bold, keep, make(map[string]bool)
		inspect := f.fill(reflect.ValueOf(v).Elem(), "")
		reset(v)
		return inspect(reflect.ValueOf(v).Elem())
	}
	// A field that reset sets to a default can equal one filling by chance, but
	// not two that differ in it. And reset may branch on a bool, so the other
	// fields get both their fillings under each value of the bools.
	for _, pair := range [][2]filler{
		{{seed: 0, bools: true, checkBools: true}, {seed: 1, checkBools: true}},
		{{seed: 0, bools: true}, {seed: 1, bools: true}},
		{{seed: 0}, {seed: 1}},
	} {
		first, second := run(pair[0]), run(pair[1])
		for _, x := range first {
			if slices.Contains(second, x) && !slices.Contains(faults, x) {
				faults = append(faults, x)
			}
		}
	}
	return f, faults, nil
}

// A fault is a field that kept its data.
type fault struct{ path, problem string }
