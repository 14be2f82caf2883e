package arena

import "github.com/repool/repool/internal/check"

// This file tells checked mode about arenas and their chunks. Nothing in it is called
// without the repoolcheck tag.

//go:norace
func (sp *supply) describe(a *Arena) check.Value {
	return check.Value{What: sp.What, Regions: [3]check.Region{{Ptr: a.stored(), Len: sizeOf[Arena]()}}}
}

// releaseChunk zeroes a chunk, and has its used part watched.
//
//go:norace
func (sp *supply) releaseChunk(s *slab, c chunk, call string) check.Ticket {
	used := check.Region{Ptr: c.first, Len: c.used, Scratch: !s.pointers}
	return check.Release(check.Value{What: "a value in " + sp.What, Regions: [3]check.Region{used}}, call, func() { c.zero(s.pointers) })
}

// lendChunk panics if a chunk was written to while it was idle. It is not counted as
// lent, since its arena is.
func lendChunk(s *slab, c chunk, ticket check.Ticket) {
	ticket.End()
	if c.used = c.size; !s.pointers {
		c.zero(false) // of poison
	}
}
