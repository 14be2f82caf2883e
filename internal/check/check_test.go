package check

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/repool/repool/internal/leak"
	"github.com/repool/repool/internal/race"
)

func ofBytes(b []byte) Value { return Value{What: "some bytes", Regions: [3]Region{Bytes(b)}} }

func noCleaning() {}

// skipUnderRace is for a test that uses released memory on purpose.
func skipUnderRace(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector would report the misuse first")
	}
}

func panicOf(f func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	f()
	return ""
}

func TestReleaseLastsAsLongAsItsRecord(t *testing.T) {
	skipUnderRace(t)
	b := make([]byte, 100)
	r := release(ofBytes(b), "Put", func(*Value) {})
	again := func() { release(ofBytes(b[99:]), "Put", func(*Value) {}) }
	if message := panicOf(again); !strings.Contains(message, "double Put of some bytes") {
		t.Errorf("got %q, want a double Put", message)
	}
	r.end()
	again()
	runtime.GC() // nothing holds that record
	again()
}

func TestDamage(t *testing.T) {
	skipUnderRace(t)
	scratch, object := make([]byte, 33), &[4]int{1, 2, 3, 4}
	for want, tc := range map[string]struct {
		Region
		write func()
	}{
		"byte 32 of 33 became 0x01": {Bytes(scratch), func() { scratch[32] = 1 }},
		"contents changed":          {Region{Ptr: unsafe.Pointer(object), Len: int(unsafe.Sizeof(*object))}, func() { object[3]++ }},
	} {
		audit := StartAudit()
		r := release(Value{Regions: [3]Region{tc.Region}}, "Grow", func(*Value) {})
		if reports := audit.Reports(); len(reports) > 0 {
			t.Errorf("untouched memory: %s", reports)
		}
		tc.write()
		if reports := audit.Reports(); len(reports) != 1 || !strings.Contains(reports[0], want) {
			t.Errorf("the audit found %q, want %q", reports, want)
		}
		if message := panicOf(r.end); !strings.Contains(message, want) || !strings.Contains(message, "TestDamage") {
			t.Errorf("got %q, want %q and the stack", message, want)
		}
	}
}

func TestLoansEndByOverlap(t *testing.T) {
	watch := leak.Start()
	defer watch.Stop()
	returned, kept := make([]byte, 100), make([]byte, 100)
	Lend(ofBytes(returned), Ticket{})
	Lend(ofBytes(kept), Ticket{})
	Release(ofBytes(returned[50:]), "Put", noCleaning)
	if n := len(watch.Outstanding()); n != 1 {
		t.Errorf("%d loans are outstanding, want 1", n)
	}
}

func TestOutgrownStorageIsPoisoned(t *testing.T) {
	skipUnderRace(t)
	b := bytes.NewBufferString("text")
	old := b.Bytes()
	LendBuffer("a buffer", b, Ticket{})
	b.Grow(1000)
	if ReleaseBuffer("a buffer", b, b.Reset); old[0] != Poison {
		t.Errorf("the old storage reads %q", old)
	}
}

type switched struct{ on *bool }

func (s switched) alive() bool { return *s.on }

func TestTableAgainstModel(t *testing.T) {
	type entry struct {
		span
		switched
	}
	var tree table[switched]
	var model []entry
	rng := rand.New(rand.NewPCG(1, 1))
	for step := range 20_000 {
		start := uintptr(rng.IntN(5000))
		s := span{start, start + 1 + uintptr(rng.IntN(20))}
		overlaps := func(e entry) bool { return e.overlaps(s) }
		switch rng.IntN(4) {
		case 0, 1:
			on := true
			e := entry{s, switched{&on}}
			tree.set(s, e.switched)
			model = append(slices.DeleteFunc(model, overlaps), e)
		case 2:
			if i := slices.IndexFunc(model, overlaps); i >= 0 {
				*model[i].on = false
				model = slices.Delete(model, i, i+1)
			}
		default:
			got, ok := tree.take(s)
			i := slices.IndexFunc(model, func(e entry) bool { return overlaps(e) && (!ok || e.switched == got) })
			if ok != (i >= 0) {
				t.Fatalf("step %d: take(%v) = %v, but the model has index %d", step, s, ok, i)
			}
			if ok {
				model = slices.Delete(model, i, i+1)
			}
		}
	}
}
