package check

import (
	"bytes"
	"unsafe"
	"weak"
)

const outgrownRegion = 2

// A storage entry is what a buffer had when it was lent. It lapses with the
// buffer.
type storage struct {
	buffer weak.Pointer[bytes.Buffer]
	Region
}

//go:norace
func (s storage) alive() bool { return s.buffer.Value() != nil }

// describe returns the header and storage of b.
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
	if v := describe(what, b); v.Regions[1].Len > 0 {
		entry := storage{weak.Make(b), v.Regions[1]}
		lock()
		ledger.storage.set(v.Regions[0].span(), entry)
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
	old, ok := ledger.storage.take(v.Regions[0].span())
	unlock()
	now := &v.Regions[1]
	if ok && now.Len > old.Len && !now.span().overlaps(old.span()) {
		v.Regions[outgrownRegion] = old.Region
	}
	return Release(v, "Put", clean)
}
