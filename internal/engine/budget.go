package engine

import "sync/atomic"

// cacheLine covers the largest line in common use, and pairs of smaller lines
// that are fetched together.
const cacheLine = 128

// A budget keeps a store within MaxBytes. A shared value is paid for exactly. A
// private stack gets credit in advance, so that the fast path need not ask. A nil
// budget has no limit.
type budget struct {
	max  int64 // never changes
	free atomic.Int64
	// loose is the credit that private stacks may still be given. One P's credit is
	// no use to another P, so all of it together is a quarter of max at most.
	loose atomic.Int64

	_ [cacheLine - 24]byte // every P writes to it
}

//go:norace
func newBudget(maxBytes int64) *budget {
	b := &budget{max: maxBytes}
	b.free.Store(maxBytes)
	b.loose.Store(maxBytes / 4)
	return b
}

// take pays for n bytes, if it can.
//
//go:norace
func (b *budget) take(n int) bool {
	if b == nil {
		return true
	}
	_, ok := withdraw(&b.free, n, n)
	return ok
}

// give undoes take.
//
//go:norace
func (b *budget) give(n int) {
	if b != nil {
		b.free.Add(int64(n))
	}
}

// advance returns most bytes of credit for a private stack or, if the store is nearly
// full, no fewer than least. That includes paid, the bytes of the values that the
// stack starts with.
//
//go:norace
func (b *budget) advance(paid, least, most int) (credit int, ok bool) {
	if b == nil {
		return most, true
	}
	if _, ok := withdraw(&b.loose, most, most); !ok {
		return 0, false
	}
	extra, ok := withdraw(&b.free, least-paid, most-paid)
	if ok {
		credit = paid + extra
	}
	b.loose.Add(int64(most - credit))
	return credit, ok
}

// settle ends a private stack's credit, leaving kept bytes paid for.
//
//go:norace
func (b *budget) settle(credit, kept int) {
	if b != nil {
		b.free.Add(int64(credit - kept))
		b.loose.Add(int64(credit))
	}
}

// withdraw takes as much as it can from a balance, between least and most.
//
//go:norace
func withdraw(balance *atomic.Int64, least, most int) (int, bool) {
	for {
		old := balance.Load()
		if old < int64(least) {
			return 0, false
		}
		if n := min(old, int64(most)); balance.CompareAndSwap(old, old-n) {
			return int(n), true
		}
	}
}
