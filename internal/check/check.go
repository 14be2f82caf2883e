// Package check catches the misuse of pooled memory in builds with the
// repoolcheck tag. Pools call it only if [Enabled].
//
// It tracks memory by address, across all pools. Its lock is hidden from the
// race detector, so functions that touch its tables are marked go:norace; see
// package race.
package check

import (
	"fmt"
	"sync"
	"unsafe"
	"weak"

	"github.com/repool/repool/internal/leak"
	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/internal/stack"
)

// A Value is a pooled value as the checks see it.
type Value struct {
	What string // such as `a []byte of pool "frames"`
	// Regions begins with the value itself: an object, a slice's storage or a
	// buffer's header. A buffer adds its storage, and any that it outgrew.
	Regions [3]Region
}

// A record is one release of a value. Apart from the checksums, which its
// releaser sets, it is immutable.
type record struct {
	Value
	call  string // the method that released it
	where stack.Trace
}

// A released entry lapses when the pool lets go of the value's ticket. Until
// then the record keeps the memory alive, so its addresses are not reused.
type released struct{ record weak.Pointer[record] }

//go:norace
func (r released) alive() bool { return r.record.Value() != nil }

// A lent entry keeps the memory alive itself, until no test is watching.
type lent struct {
	memory unsafe.Pointer
	loan   *leak.Loan
}

func (lent) alive() bool { return true }

var ledger struct {
	sync.Mutex // guards the rest
	released   table[released]
	lent       table[lent]
	storage    table[storage]
}

//go:norace
func lock() {
	race.Disable()
	ledger.Lock()
}

//go:norace
func unlock() {
	ledger.Unlock()
	race.Enable()
}

// Release notes that the method named call gives v to its pool. It panics if
// any of v's memory is there already. Otherwise it calls clean, then seals v.
//
//go:norace
func Release(v Value, call string, clean func()) Ticket { return ticketFor(release(v, call, clean)) }

//go:norace
func release(v Value, call string, clean func()) *record {
	r := &record{Value: v, call: call, where: stack.Capture()}
	// Look before cleaning, which would spoil the first release's seal, and
	// claim only afterwards, since clean may panic.
	r.refuse(r.claim(false))
	clean()
	r.refuse(r.claim(true))

	for i := range r.Regions {
		if r.Regions[i].Len > 0 {
			r.Regions[i].seal()
		}
	}
	race.Release(unsafe.Pointer(r))
	endLoans(&r.Regions[0])
	return r
}

// claim returns an earlier release of any of r's memory. If there is none, and
// enter is set, it enters r.
//
//go:norace
func (r *record) claim(enter bool) (earlier *record) {
	lock()
	defer unlock()
	for i := range r.Regions {
		if r.Regions[i].Len == 0 {
			continue
		}
		if n := ledger.released.find(r.Regions[i].span()); n != nil {
			if earlier = n.entry.record.Value(); earlier != nil {
				return earlier
			}
		}
	}
	for i := 0; enter && i < len(r.Regions); i++ {
		if r.Regions[i].Len > 0 {
			ledger.released.set(r.Regions[i].span(), released{weak.Make(r)})
		}
	}
	return nil
}

//go:norace
func (r *record) refuse(earlier *record) {
	if earlier == nil {
		return
	}
	race.Acquire(unsafe.Pointer(earlier))
	panic(fmt.Sprintf("repool: double Put of %s: its memory was already given back, "+
		"so two users would share it. Give each value back once.\n\nfirst %s:\n%v\nsecond %s:\n%v",
		r.What, earlier.call, earlier.where, r.call, r.where))
}

// Inspect returns a report if the ticket's value was written to since its
// release, and "" if not.
//
//go:norace
func (t Ticket) Inspect() string { return t.record().inspect() }

//go:norace
func (r *record) inspect() string {
	for i := range r.Regions {
		if r.Regions[i].Len == 0 {
			continue
		}
		if damage := r.Regions[i].damage(); damage != "" {
			return r.report(i, damage)
		}
	}
	return ""
}

//go:norace
func (r *record) report(region int, damage string) string {
	fault, remedy := "write after Put", "Finish with the value, and with every slice of it, before Put."
	if r.call != "Put" || region == outgrownRegion {
		fault, remedy = "write after Put or Grow", "Storage that was outgrown is no longer yours: use only the new storage."
	}
	return "repool: " + fault + " to " + r.What + ": " + damage + " while it was in the pool. " + remedy +
		"\n\ngiven back by " + r.call + ":\n" + r.where.String()
}

// Lend notes that v leaves its pool, with its ticket unless it is new. It
// panics if v was written to while it was there.
//
//go:norace
func Lend(v Value, t Ticket) {
	if r := t.record(); r != nil {
		r.end()
	}
	if self := &v.Regions[0]; self.Len > 0 && leak.Watching() {
		entry := lent{self.Ptr, leak.Take(v.What)}
		lock()
		ledger.lent.set(self.span(), entry)
		unlock()
	}
}

// end forgets the release, and panics if the value was written to since.
//
//go:norace
func (r *record) end() {
	race.Acquire(unsafe.Pointer(r))
	lock()
	for i := range r.Regions {
		if r.Regions[i].Len > 0 {
			ledger.released.take(r.Regions[i].span())
		}
	}
	unlock()
	if fault := r.inspect(); fault != "" {
		panic(fault)
	}
}

// endLoans ends the loan of whatever overlaps r.
//
//go:norace
func endLoans(r *Region) {
	for r.Len > 0 {
		lock()
		if !leak.Watching() {
			ledger.lent = table[lent]{}
		}
		entry, ok := ledger.lent.take(r.span())
		unlock()
		if !ok {
			return
		}
		entry.loan.Return()
	}
}
