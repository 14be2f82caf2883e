package repool

import (
	"bytes"
	"time"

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

	state lazy[buffers]
}

// buffers is the state of a BufferPool.
type buffers struct {
	bin     [1]engine.Bin[*bytes.Buffer]
	maxFast int // a buffer up to this size needs no second look; -1 with Wipe
	core[*bytes.Buffer]
	tenure *tenure
}

func (p *BufferPool) setUp() *buffers {
	s := new(buffers)
	s.init(settings{"BufferPool", "*bytes.Buffer", p.Name, p.MaxSize, p.MaxBytes, p.IdleTimeout},
		s.bin[:], objectHandBytes)
	s.maxFast, s.tenure = min(s.maxSize, largeBuffer), newTenure(s.idleTimeout)
	if p.Wipe {
		s.maxFast = -1
	}
	return publish(&p.state, s, &s.core, p.Name)
}

func (p *BufferPool) ready() *buffers {
	if s := p.state.get(); s != nil {
		return s
	}
	return p.setUp()
}

// Get returns an empty buffer.
//
//go:norace
func (p *BufferPool) Get() *bytes.Buffer {
	if s := p.state.get(); engine.Inline && s != nil {
		if l := s.bin[0].Local(proc.Pin()); l != nil {
			if it, ok := l.Pop(); ok {
				proc.Unpin()
				return it.Value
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
	if !ok {
		it.Value = new(bytes.Buffer)
	}
	if check.Enabled {
		check.LendBuffer(s.what, it.Value, it.Ticket)
	}
	return it.Value
}

// Put empties b and keeps it for a later Get. The caller must not use b again,
// nor any slice that it returned. A nil b is ignored.
//
//go:norace
func (p *BufferPool) Put(b *bytes.Buffer) {
	if s := p.state.get(); engine.Inline && s != nil && b != nil && b.Cap() <= s.maxFast {
		b.Reset()
		if l := s.bin[0].Local(proc.Pin()); l != nil && l.Push(b, b.Cap()) {
			proc.Unpin()
			return
		}
		proc.Unpin()
	}
	p.putSlow(b)
}

//go:norace
func (p *BufferPool) putSlow(b *bytes.Buffer) {
	s := p.ready()
	if b == nil {
		return
	}
	it := engine.Item[*bytes.Buffer]{Value: b, Size: b.Cap()}
	if check.Enabled {
		it.Ticket = check.ReleaseBuffer(s.what, b, func() { p.clean(b) })
	} else {
		p.clean(b)
	}
	switch {
	case it.Size > s.maxSize:
		s.store.Count(engine.TooLarge)
	case it.Size > largeBuffer && s.tenure.over(b, it.Size):
		s.store.Count(engine.Dropped)
	default:
		s.store.Put(0, it)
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
