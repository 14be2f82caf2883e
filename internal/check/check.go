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
	What    string // such as `a []byte of pool "frames"`
	Regions [3]Region
}

// The indexes of a value's regions.
const (
	selfRegion     = iota // an object, a slice's storage or a buffer's header
	storageRegion         // a buffer's storage, or that of a slice that an object is
	outgrownRegion        // storage that a buffer had when it was lent
)

// A record is one release of a value. Its releaser sets the checksums, and
// then order, under the ledger's lock. The rest is immutable.
type record struct {
	Value
	call  string // the method that released it
	where stack.Trace
	order uint64 // among releases, from 1; 0 until it is sealed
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
	releases   uint64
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
func Release(v Value, call string, clean func()) Ticket {
	return ticketFor(release(v, call, func(*Value) { clean() }))
}

// release is Release, with a clean that may add regions.
//
//go:norace
func release(v Value, call string, clean func(*Value)) *record {
	r := &record{Value: v, call: call, where: stack.Capture()}
	// Look before cleaning, which would spoil the first release's seal, and
	// claim only afterwards, since clean may panic.
	r.refuse(r.claim(false))
	clean(&r.Value)
	r.refuse(r.claim(true))

	for i := range r.Regions {
		if r.Regions[i].Len > 0 {
			r.Regions[i].seal()
		}
	}
	race.Unordered(r.nextUserAfterPut)
	lock()
	ledger.releases++
	r.order = ledger.releases
	unlock()
	endLoans(&r.Regions[selfRegion])
	endLoans(&r.Regions[storageRegion]) // it may have come from a SlicePool
	return r
}

// nextUserAfterPut tells the race detector that it writes the value. Its
// name is for those who read the report.
//
//go:norace
func (r *record) nextUserAfterPut() {
	for i := range r.Regions {
		if r.Regions[i].Len > 0 {
			race.Write(r.Regions[i].Ptr, r.Regions[i].Len)
		}
	}
	race.Release(unsafe.Pointer(r))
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

// Lend notes that v leaves its pool, with its ticket unless it is new. It
// panics if v was written to while it was there.
//
//go:norace
func Lend(v Value, t Ticket) {
	t.End()
	if self := &v.Regions[selfRegion]; self.Len > 0 && leak.Watching() {
		entry := lent{self.Ptr, leak.Take(v.What)}
		lock()
		ledger.lent.set(self.span(), entry)
		unlock()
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
