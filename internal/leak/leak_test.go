package leak

import (
	"slices"
	"testing"
)

func TestWatchesSeeLaterLoans(t *testing.T) {
	if Watching() || Take("unwatched") != nil {
		t.Fatal("a loan was recorded with nobody watching")
	}
	outer := Start()
	first, returned := Take("first"), Take("returned")
	inner := Start()
	second := Take("second")
	returned.Return()
	returned.Return()

	if got := inner.Outstanding(); !slices.Equal(got, []*Loan{second}) {
		t.Errorf("the inner watch has %v, want the second loan", got)
	}
	inner.Stop()
	if got := outer.Outstanding(); !slices.Equal(got, []*Loan{first, second}) {
		t.Errorf("the outer watch has %v, want the first and second loans", got)
	}
	outer.Stop()
	if first.Return(); Watching() || open.next != &open {
		t.Error("loans are still kept after the last watch")
	}
}
