//go:build !repoolcheck

package check

// Enabled reports whether the build has the repoolcheck tag.
const Enabled = false

// A Ticket travels with an idle value. Without the tag it takes no space.
type Ticket struct{}

func ticketFor(*record) Ticket { return Ticket{} }

func (Ticket) record() *record { return nil }
