package check

import (
	"math"
	"unsafe"

	"github.com/repool/repool/internal/race"
)

// Damaged reports whether the ticket's value was written to since its release.
// It may be called inside race.Disable.
func (t Ticket) Damaged() bool { return t.record().damaged() != nil }

// End forgets the release, if there is one, and panics if the value was written
// to since.
func (t Ticket) End() {
	if r := t.record(); r != nil {
		r.end()
	}
}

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
	if region := r.damaged(); region != nil {
		panic(r.report(region))
	}
}

// damaged returns a region that has changed, or nil.
//
//go:norace
func (r *record) damaged() *Region {
	for i := range r.Regions {
		if r.Regions[i].changed() {
			return &r.Regions[i]
		}
	}
	return nil
}

//go:norace
func (r *record) report(region *Region) string {
	fault, remedy := "write after Put", "Finish with the value, and with every slice of it, before Put."
	if r.call != "Put" || region == &r.Regions[outgrownRegion] {
		fault, remedy = "write after Put or Grow", "Storage that was outgrown is no longer yours: use only the new storage."
	}
	return "repool: " + fault + " to " + r.What + ": " + region.damage() + " while it was in the pool. " + remedy +
		"\n\ngiven back by " + r.call + ":\n" + r.where.String()
}

// An Audit covers the values released after it began.
type Audit struct{ since uint64 }

// StartAudit begins an audit.
//
//go:norace
func StartAudit() Audit {
	lock()
	defer unlock()
	return Audit{ledger.releases}
}

// Reports describes each of the audit's values that is still in a pool and has
// been written to.
//
//go:norace
func (a Audit) Reports() (reports []string) {
	type finding struct {
		*record
		region *Region
	}
	var found []finding
	lock()
	for _, n := range ledger.released.root.list(nil, math.MaxInt) {
		// A record has a node for each region; look at it once.
		if r := n.entry.record.Value(); r != nil && r.order > a.since && n.span == r.Regions[selfRegion].span() {
			if region := r.damaged(); region != nil {
				found = append(found, finding{r, region})
			}
		}
	}
	unlock()
	for _, f := range found {
		race.Acquire(unsafe.Pointer(f.record))
		reports = append(reports, f.report(f.region))
	}
	return reports
}
