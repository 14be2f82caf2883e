package layout

import (
	"bytes"
	"reflect"
	"testing"
	"unsafe"
)

func wantMeasure[T any](t *testing.T, v T, extra int, wantHidden bool) {
	t.Helper()
	want := int(unsafe.Sizeof(v)) + extra
	if size, hidden := Of(reflect.TypeFor[T]()).Measure(unsafe.Pointer(&v)); size != want || hidden != wantHidden {
		t.Errorf("%T: got %d, %v; want %d, %v", v, size, hidden, want, wantHidden)
	}
}

func TestMeasure(t *testing.T) {
	type nested struct {
		_     bool
		text  string
		pairs [2]struct{ numbers []int32 }
		bytes.Buffer
		next *nested
		err  error
	}
	var n nested
	wantMeasure(t, n, 0, false)
	n.text, n.pairs[1].numbers, n.Buffer = "abc", make([]int32, 1, 10), *bytes.NewBuffer(make([]byte, 0, 100))
	wantMeasure(t, n, 3+40+100, false)
	wantMeasure(t, nested{next: &n}, 0, true)
	wantMeasure(t, nested{err: bytes.ErrTooLarge}, 0, true)
	wantMeasure(t, map[int]int{}, 0, true)
	wantMeasure(t, make([]*int, 0, 2), 2*int(unsafe.Sizeof(&n)), true)
	wantMeasure(t, [1 << 16]byte{}, 0, false)
	wantMeasure(t, [maxWords]string{maxWords - 1: "x"}, 1, false)
	wantMeasure(t, [maxWords + 1]string{maxWords: "x"}, 0, true)
}
