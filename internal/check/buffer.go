package check

import (
	"bytes"
	"unsafe"
	"weak"
)

// FirstStorage is the storage to give a new buffer, so that there is some to
// watch if it grows. A bytes.Buffer would begin with as much.
const FirstStorage = 64

// A storage entry is what a buffer had when it was lent. It lapses with the
// buffer.
type storage struct {
	buffer weak.Pointer[bytes.Buffer]
	Region
}

//go:norace
func (s storage) alive() bool { return s.buffer.Value() != nil }

// describe returns the header and storage of b.
//
//go:norace
func describe(what string, b *bytes.Buffer) Value {
	emptied := *b // its spare capacity is the whole storage
	emptied.Reset()
	return Value{What: what, Regions: [3]Region{header(b), Bytes(emptied.AvailableBuffer())}}
}

func header(b *bytes.Buffer) Region {
	return Region{Ptr: unsafe.Pointer(b), Len: int(unsafe.Sizeof(*b))}
}

// LendBuffer is [Lend] for a buffer. It remembers the buffer's storage.
//
//go:norace
func LendBuffer(what string, b *bytes.Buffer, t Ticket) {
	Lend(Value{What: what, Regions: [3]Region{header(b)}}, t)
	if v := describe(what, b); v.Regions[storageRegion].Len > 0 {
		entry := storage{weak.Make(b), v.Regions[storageRegion]}
		lock()
		ledger.storage.set(v.Regions[selfRegion].span(), entry)
		unlock()
	}
}

// ReleaseBuffer is [Release] for a buffer. If the buffer has grown since it was
// lent, its old storage is sealed too: a slice of that was valid only by luck.
//
//go:norace
func ReleaseBuffer(what string, b *bytes.Buffer, clean func()) Ticket {
	v := describe(what, b)
	lock()
	old, ok := ledger.storage.take(v.Regions[selfRegion].span())
	if now := &v.Regions[storageRegion]; ok && now.Len > old.Len && !now.span().overlaps(old.span()) && !inUse(old.span()) {
		v.Regions[outgrownRegion] = old.Region
	}
	unlock()
	return Release(v, "Put", clean)
}

// inUse reports whether storage that has left one buffer may now be another's, as
// after a swap. The caller holds the lock.
//
//go:norace
func inUse(s span) bool {
	const mostChecked = 256 // among more lent buffers than this, assume so
	lent := ledger.storage.root.list(nil, mostChecked)
	if len(lent) == mostChecked || ledger.released.find(s) != nil {
		return true
	}
	for _, n := range lent {
		// The buffer's user may be writing to it, so read a single word: the
		// pointer of the slice that a bytes.Buffer begins with.
		if b := n.entry.buffer.Value(); b != nil {
			if at := *(*uintptr)(unsafe.Pointer(b)); s.start <= at && at < s.end {
				return true
			}
		}
	}
	return false
}
