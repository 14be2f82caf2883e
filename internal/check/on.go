//go:build repoolcheck

package check

// Enabled reports whether the build has the repoolcheck tag.
const Enabled = true

// A Ticket travels with an idle value, and keeps its record alive.
type Ticket struct{ r *record }

func ticketFor(r *record) Ticket { return Ticket{r} }

func (t Ticket) record() *record { return t.r }
