package engine

import (
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/race"
)

// A batch is a stack of values that were all put between the same two sweeps.
// Values never move between batches. Its fields are guarded by the lock of the
// PerP that has it, but the cells of a private stack belong to its P.
type batch[T any] struct {
	cells     []cell[T] // one more than it can hold; the first free one has the total size
	n         int       // values, while it is shared; a private stack's count is in its PerP
	age       int       // sweeps since its values were put
	valueSize int       // what a value was seen to hold, which can be more than a UniformSize
	next      *batch[T]
}

type cell[T any] struct {
	ticket check.Ticket
	value  T
	below  int // bytes in the cells before this one, so that taking a value need not subtract
}

//go:norace
func (b *batch[T]) bytes() int { return b.cells[b.n].below }

//go:norace
func (b *batch[T]) capacity() int { return len(b.cells) - 1 }

// given and taken tell the race detector that a value passed through cell i.
// They are called inside race.Disable. A checked store moves values on behalf of
// others, and there the ticket has this job.

//go:norace
func (b *batch[T]) given(i int) {
	if race.Enabled && b.cells[i].ticket == (check.Ticket{}) {
		race.Enable()
		race.Release(unsafe.Pointer(&b.cells[i]))
		race.Disable()
	}
}

//go:norace
func (b *batch[T]) taken(i int) {
	if race.Enabled && b.cells[i].ticket == (check.Ticket{}) {
		race.Enable()
		race.Acquire(unsafe.Pointer(&b.cells[i]))
		race.Disable()
	}
}
