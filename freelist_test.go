package repool_test

import (
	"testing"

	"github.com/repool/repool"
)

func TestFreeListMakesAndCleansNothing(t *testing.T) {
	reusesAtOnce(t)
	var list repool.FreeList[*object]
	if o, ok := list.Get(); o != nil || ok {
		t.Fatalf("an empty list gave %v, %v", o, ok)
	}
	list.Put(nil)
	o := new(object)
	for i := range 3 {
		o.id = i
		list.Put(o)
		if got, ok := list.Get(); got != o || !ok || got.id != i {
			t.Errorf("got %+v, %v; want the same object, with id %d", got, ok, i)
		}
	}
	list.Put(o)
	list.Clear()
	wantStats(t, list.Stats(), repool.Stats{Gets: 4, Hits: 3, Puts: 4, Expired: 1})
}

func TestFreeListKeepsZeroValues(t *testing.T) {
	reusesAtOnce(t)
	var list repool.FreeList[int]
	for _, want := range []int{0, 5, 0} {
		list.Put(want)
		if got, ok := list.Get(); got != want || !ok {
			t.Errorf("got %d, %v; want %d", got, ok, want)
		}
	}
}

func TestFreeListLimits(t *testing.T) {
	oneP(t)
	list := repool.FreeList[[]byte]{Size: func(s []byte) int { return cap(s) }, MaxSize: 100, MaxBytes: 150}
	for _, size := range []int{101, 100, 100, 50} {
		list.Put(make([]byte, size))
	}
	wantStats(t, list.Stats(), repool.Stats{Puts: 4, Drops: 2, DropsBySize: 1, DropsByBudget: 1, Idle: 2, IdleBytes: 150})

	blind := repool.FreeList[*object]{Name: "blind", MaxSize: 1} //repool:ignore on purpose
	wantPanic(t, func() { blind.Get() }, `FreeList[*repool_test.object] "blind"`, "set Size")
	wantPanic(t, func() { (*repool.FreeList[*int])(nil).Get() }, "nil pointer")
}
