package arena

import (
	"sync/atomic"
	"time"

	"github.com/repool/repool"
	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/poolcore"
	"github.com/repool/repool/internal/proc"
)

// A Pool reuses arenas, and lets them share their storage.
//
// The zero Pool is ready to use, and safe for many goroutines at once. Get and Put may
// be on different ones. Set its fields before its first use, and do not copy it
// afterwards. What it holds follows demand, as in package repool.
type Pool struct {
	// Name lists the pool in package poolstats, and in reports of misuse.
	Name string

	// MaxBytes is the most idle bytes kept. With 0, demand alone bounds them. It does
	// not limit an arena that is in use.
	MaxBytes int64

	// IdleTimeout is how long unused storage is kept. 0 means 5 seconds, and a negative
	// value for ever.
	IdleTimeout time.Duration

	view  engine.View[stored]    // a copy of that of the supply's arenas
	state atomic.Pointer[supply] // nil before the first use
}

func (p *Pool) ready() *supply {
	if s := poolcore.Load(&p.state); s != nil {
		return s
	}
	return p.setUp()
}

func (p *Pool) setUp() *supply {
	s := newSupply(p)
	poolcore.Publish(&p.state, s, &s.Core, p.Name)
	return poolcore.Load(&p.state)
}

// Get returns an empty arena.
//
//go:norace
func (p *Pool) Get() *Arena {
	if engine.Inline {
		_ = p.MaxBytes // a nil p must panic before the pin
		if i := proc.Pin(); p.view.Has(i) {
			own := p.view.At(i)
			if a := own.Peek(); a != nil {
				own.Take()
				proc.Unpin()
				return arenaAt(a).lend()
			}
			if cells := own.Cells(); cells != nil && own.CanPop() {
				a, _ := own.Pop(cells)
				proc.Unpin()
				return arenaAt(a).lend()
			}
		}
		proc.Unpin()
	}
	return p.getSlow()
}

//go:norace
func (p *Pool) getSlow() *Arena {
	s := p.ready()
	it, ok := s.Store.Get(&s.arenas)
	s.Store.Mirror(&s.arenas, &p.view)
	a := arenaAt(it.Value)
	if !ok {
		a = &Arena{supply: s}
	}
	if check.Watched && check.Watching() {
		s.Watch.Get(func() any { return a })
	} else if check.Enabled {
		check.Lend(s.describe(a), it.Ticket)
	}
	return a.lend()
}

func (a *Arena) lend() *Arena {
	a.table, a.idle = a.table[:cap(a.table)], false
	return a
}

// Put ends all that was made in a, apart from strings, and keeps its storage for a later
// Get. The caller must not use a again: while it is idle, that panics. It need not have
// come from this pool. A nil a is ignored.
//
//go:norace
func (p *Pool) Put(a *Arena) {
	s := p.ready()
	if a == nil {
		return
	}
	if check.Watched && check.Watching() {
		s.putWatched(a)
		return
	}
	it := engine.Item[stored]{Value: a.stored()}
	if check.Enabled {
		it.Ticket = check.Release(s.describe(a), "Put", func() { it.Size = a.retire(s) })
	} else {
		it.Size = a.retire(s)
	}
	s.Store.Put(&s.arenas, it)
}

// retire makes a an idle arena of s, and returns its size.
func (a *Arena) retire(s *supply) int {
	if a.reset("Put"); a.supply != s {
		a.supply = s
		for _, slab := range a.slabs {
			slab.bins = nil
		}
	}
	a.table, a.idle = a.table[:0], true
	return a.size()
}

// Clear lets go of all idle storage.
func (p *Pool) Clear() { p.ready().Store.Clear() }

// Stats returns the pool's statistics. They count arenas, but IdleBytes includes the
// storage that the arenas share.
func (p *Pool) Stats() repool.Stats { return repool.Stats(p.ready().Store.Stats()) }
