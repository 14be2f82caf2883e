package repool

import (
	"bytes"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/proc"
)

// A BufferPool reuses byte buffers and their storage.
//
// A buffer that has grown past 64 KiB may be dropped once every IdleTimeout,
// even while it is in demand, so that small uses cannot keep it alive. The zero
// BufferPool is ready to use. See the package documentation for what all pools
// promise.
type BufferPool struct {
	// Name lists the pool in package poolstats, and in reports of misuse.
	Name string

	// Wipe makes Put overwrite a buffer's storage, for secrets. Without it a
	// buffer is empty, but its spare capacity keeps old bytes. Wipe covers
	// buffers that Put drops, but not storage that a buffer outgrew.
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
	quickBelow atomic.Uintptr // Put need only reset and keep a buffer of less capacity

	state atomic.Pointer[buffers] // nil before the first use
}

// buffers is the state of a BufferPool.
type buffers struct {
	bin [1]engine.Bin[*bytes.Buffer]
	core[*bytes.Buffer]
	tenure *tenure
}

// A paddedBuffer fills a cache line. Every write updates a buffer's length, so
// two that shared a line would slow each other down.
type paddedBuffer struct {
	bytes.Buffer
	_ [64 - unsafe.Sizeof(bytes.Buffer{})]byte
}

func (p *BufferPool) setUp() *buffers {
	s := new(buffers)
	s.init(settings{"BufferPool", "*bytes.Buffer", p.Name, p.MaxSize, p.MaxBytes, p.IdleTimeout},
		s.bin[:], engine.Config{HandBytes: objectHandBytes, Slots: true})
	s.tenure = newTenure(s.idleTimeout)
	if engine.Inline && !p.Wipe {
		p.quickBelow.Store(uintptr(min(s.maxSize, largeBuffer) + 1))
	}
	publish(&p.state, s, &s.core, p.Name)
	return load(&p.state)
}

func (p *BufferPool) ready() *buffers {
	if s := load(&p.state); s != nil {
		return s
	}
	return p.setUp()
}

// Get returns an empty buffer.
//
//go:norace
//go:nosplit
func (p *BufferPool) Get() *bytes.Buffer {
	if engine.Inline {
		_ = p.Wipe // a nil p must panic before the pin
		if i := proc.Pin(); p.view.Has(i) {
			l := p.view.At(i)
			if b := l.Peek(); b != nil {
				l.Take()
				proc.Unpin()
				return (*bytes.Buffer)(b)
			}
			if h := l.Hand(); h != nil && l.CanPop() {
				b, _ := l.Pop(h)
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
	it, ok := s.store.Get(0, 0)
	s.store.Mirror(&p.view)
	if !ok {
		it.Value = &new(paddedBuffer).Buffer
	}
	if check.Enabled {
		if !ok && s.maxSize >= check.FirstStorage {
			it.Value.Grow(check.FirstStorage)
		}
		check.LendBuffer(s.what, it.Value, it.Ticket)
	}
	return it.Value
}

// Put empties b and keeps it for a later Get. The caller must not use b again,
// nor any slice that it returned. A nil b is ignored.
//
//go:norace
//go:nosplit
func (p *BufferPool) Put(b *bytes.Buffer) {
	if b == nil {
		p.ready()
		return
	}
	if engine.Inline && uintptr(b.Cap()) < p.quickBelow.Load() {
		b.Reset()
		if i := proc.Pin(); p.view.Has(i) {
			l := p.view.At(i)
			if l.CanFill(b.Cap()) {
				l.SetSize(b.Cap())
				l.Fill(unsafe.Pointer(b))
				proc.Unpin()
				return
			}
			if h := l.Hand(); h != nil && l.CanPush(h, b.Cap()) {
				l.Push(h, b, b.Cap())
				proc.Unpin()
				return
			}
		}
		proc.Unpin()
	}
	p.putSlow(b)
}

//go:norace
func (p *BufferPool) putSlow(b *bytes.Buffer) {
	s := p.ready()
	it := engine.Item[*bytes.Buffer]{Value: b, Size: b.Cap()}
	if check.Enabled {
		it.Ticket = check.ReleaseBuffer(s.what, b, func() { p.clean(b) })
	} else {
		p.clean(b)
	}
	switch {
	case it.Size > s.maxSize:
		s.store.Count(engine.TooLarge)
	case it.Size > largeBuffer && s.tenure.over(b, it.Size, s.store.Sweeps()):
		s.store.Count(engine.Dropped)
	default:
		s.store.Put(0, it)
		s.store.Mirror(&p.view)
	}
}

func (p *BufferPool) clean(b *bytes.Buffer) {
	b.Reset()
	if p.Wipe {
		clear(b.AvailableBuffer()[:b.Cap()])
	}
}

// Clear lets go of every idle buffer.
func (p *BufferPool) Clear() { p.ready().store.Clear() }

// Stats returns the pool's statistics.
func (p *BufferPool) Stats() Stats { return Stats(p.ready().store.Stats()) }
