package repool

import (
	"bytes"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/poolcore"
	"github.com/repool/repool/internal/proc"
)

// A BufferPool reuses byte buffers and their storage.
//
// A buffer that has grown is kept while large uses are common, and replaced when
// they are rare. The zero BufferPool is ready to use. See the package
// documentation for what all pools promise.
type BufferPool struct {
	// Name lists the pool in package poolstats, and in reports of misuse.
	Name string

	// Dirty makes Put empty a buffer but leave the old bytes in its spare
	// capacity, which is otherwise zeroed.
	Dirty bool

	// Wipe makes Put zero the buffers that it drops too, for secrets. It does not
	// cover storage that a buffer outgrew. It cannot be set with Dirty.
	Wipe bool

	// MaxSize makes Put drop buffers of a greater capacity. 0 means no fixed cap.
	MaxSize int

	// MaxBytes is the most idle bytes kept. With 0, demand alone bounds them.
	MaxBytes int64

	// IdleTimeout is how long an unused buffer is kept. 0 means 5 seconds, and a
	// negative value for ever.
	IdleTimeout time.Duration

	// These copy from state what the fast path needs.
	view       engine.View[*bytes.Buffer]
	quickBelow atomic.Uintptr // Put need only clean and keep a buffer of less capacity

	state atomic.Pointer[buffers] // nil before the first use
}

// smallCleanBuffer is smallObject for buffers that are zeroed. It is lower, since
// each use pays for the whole capacity.
const smallCleanBuffer = 4 << 10

// buffers is the state of a BufferPool.
type buffers struct {
	bin       engine.Bin[*bytes.Buffer]
	smallSize int
	poolcore.Core[*bytes.Buffer]
}

// A paddedBuffer fills a cache line. Every write updates a buffer's length, so
// two that shared a line would slow each other down.
type paddedBuffer struct {
	bytes.Buffer
	_ [cacheLine - unsafe.Sizeof(bytes.Buffer{})]byte
}

func (p *BufferPool) setUp() *buffers {
	set := &poolcore.Settings{
		Kind: "BufferPool", ValueType: "*bytes.Buffer",
		Name: p.Name, MaxSize: p.MaxSize, MaxBytes: p.MaxBytes, IdleTimeout: p.IdleTimeout,
	}
	if p.Dirty && p.Wipe {
		set.Refuse("both Dirty and Wipe are set; keep Wipe to zero every buffer at Put, or Dirty to zero none")
	}
	s := &buffers{smallSize: smallCleanBuffer}
	if p.Dirty {
		s.smallSize = smallObject
	}
	s.Init(set, engine.Config{OneBin: true, StackBytes: objectStackBytes, SmallSize: s.smallSize, Slots: true})
	if poolcore.Publish(&p.state, s, &s.Core, p.Name) && engine.Inline {
		p.quickBelow.Store(uintptr(min(s.MaxSize, s.smallSize) + 1))
	}
	return poolcore.Load(&p.state)
}

func (p *BufferPool) ready() *buffers {
	if s := poolcore.Load(&p.state); s != nil {
		return s
	}
	return p.setUp()
}

// Get returns an empty buffer. Unless the pool is Dirty, its spare capacity is zero.
//
//go:norace
//go:nosplit
func (p *BufferPool) Get() *bytes.Buffer {
	if engine.Inline {
		_ = p.Dirty // a nil p must panic before the pin
		if i := proc.Pin(); p.view.Has(i) {
			own := p.view.At(i)
			if b := own.Peek(); b != nil {
				own.Take()
				proc.Unpin()
				return (*bytes.Buffer)(b)
			}
			if cells := own.Cells(); cells != nil && own.CanPop() {
				b, _ := own.Pop(cells)
				proc.Unpin()
				return b
			}
		}
		proc.Unpin()
	}
	return p.getSlow()
}

//go:norace
func (p *BufferPool) getSlow() *bytes.Buffer {
	s := p.ready()
	it, ok := s.Store.Get(&s.bin)
	s.Store.Mirror(&s.bin, &p.view)
	if !ok {
		it.Value = &new(paddedBuffer).Buffer
	}
	if check.Watched && check.Watching() {
		return lendWatched(&s.Watch, it.Value)
	}
	if check.Enabled {
		if !ok && s.MaxSize >= check.FirstStorage {
			it.Value.Grow(check.FirstStorage)
		}
		check.LendBuffer(s.What, it.Value, it.Ticket)
		emptyBuffer(it.Value, !p.Dirty) // of poison
	}
	return it.Value
}

// Put empties b and keeps it for a later Get. The caller must not use b again,
// nor any slice that it returned or was made from. A nil b is ignored.
//
//go:norace
//go:nosplit
func (p *BufferPool) Put(b *bytes.Buffer) {
	if !engine.Inline || b == nil || uintptr(b.Cap()) >= p.quickBelow.Load() {
		p.putGeneral(b)
		return
	}
	if b.Reset(); !p.Dirty {
		clear(storageOf(b))
	}
	if i := proc.Pin(); p.view.Has(i) {
		own, size := p.view.At(i), b.Cap()
		if own.CanFill(size) {
			own.SetSize(size)
			own.Fill(unsafe.Pointer(b))
			proc.Unpin()
			return
		}
		if cells := own.Cells(); cells != nil && own.CanPush(cells, size) {
			own.Push(cells, b, size)
			proc.Unpin()
			return
		}
	}
	proc.Unpin()
	p.keep(p.state.Load(), engine.Item[*bytes.Buffer]{Value: b, Size: b.Cap()})
}

//go:norace
func (p *BufferPool) putGeneral(b *bytes.Buffer) {
	s := p.ready()
	if b == nil {
		return
	}
	if check.Watched && check.Watching() {
		emptyBuffer(b, !p.Dirty)
		putWatched(&s.Core, &s.bin, b)
		return
	}
	it := engine.Item[*bytes.Buffer]{Value: b, Size: b.Cap()}
	fits := it.Size <= s.MaxSize
	if !fits {
		s.Store.Count(&s.bin, engine.TooLarge)
	} else if it.Size > s.smallSize {
		fits = !s.Store.Outsized(&s.bin, it.Size, lastUse(b))
	}
	zero := p.Wipe || fits && !p.Dirty
	if check.Enabled {
		it.Ticket = check.ReleaseBuffer(s.What, b, func() { emptyBuffer(b, zero) })
	} else {
		emptyBuffer(b, zero)
	}
	if fits {
		p.keep(s, it)
	}
}

func (p *BufferPool) keep(s *buffers, it engine.Item[*bytes.Buffer]) {
	s.Store.Put(&s.bin, it)
	s.Store.Mirror(&s.bin, &p.view)
}

// emptyBuffer empties b. It zeroes the storage, or else just what lastUse looks at.
func emptyBuffer(b *bytes.Buffer, zero bool) {
	if b.Reset(); zero {
		clear(storageOf(b))
	} else if b.Cap() > smallObject {
		*marker(b) = [cacheLine]byte{}
	}
}

// lastUse says how much of a large buffer its user needed. Reading drains a
// buffer, so its length is only a lower bound. But a use that reached the marker
// has changed it, unless it wrote zeroes.
//
//go:norace
func lastUse(b *bytes.Buffer) engine.Use {
	emptied := *b
	emptied.Reset()
	switch written := b.Cap() - b.Available(); {
	case written > b.Cap()/4 || *marker(&emptied) != [cacheLine]byte{}:
		return engine.UseFull
	case written > 0:
		return engine.UseSmall
	}
	return engine.UseLikelySmall
}

// marker returns a few bytes at a quarter of the storage of a large, empty buffer.
// They are zero when it is lent.
func marker(b *bytes.Buffer) *[cacheLine]byte { return (*[cacheLine]byte)(storageOf(b)[b.Cap()/4:]) }

// storageOf returns all the storage of an empty buffer.
func storageOf(b *bytes.Buffer) []byte {
	spare := b.AvailableBuffer()
	return spare[:cap(spare)]
}

// Clear lets go of every idle buffer.
func (p *BufferPool) Clear() { p.ready().Store.Clear() }

// Stats returns the pool's statistics.
func (p *BufferPool) Stats() Stats { return Stats(p.ready().Store.Stats()) }
