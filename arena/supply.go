package arena

import (
	"sync"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/engine"
	"github.com/repool/repool/internal/poolcore"
	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/internal/sizeclass"
)

// stackBytes is how much of its idle arenas a P may keep to itself.
const stackBytes = 256 << 10

// A supply is the state of a Pool: its idle arenas, and the large chunks that they
// share. An arena of no pool has a supply to itself. It is read only by go:norace
// functions; see package race.
type supply struct {
	arenas engine.Bin[stored]
	poolcore.Core[stored]
	binsByType sync.Map // from typeKey to *chunkBins
}

// chunkBins holds the idle chunks of one type, by the size class of their length.
type chunkBins [sizeclass.Count]engine.Bin[stored]

//go:norace
func newSupply(p *Pool) *supply {
	s := new(supply)
	s.Init(&poolcore.Settings{
		Kind: "arena.Pool", ValueType: "*arena.Arena",
		Name: p.Name, MaxBytes: p.MaxBytes, IdleTimeout: p.IdleTimeout,
	}, engine.Config{StackBytes: stackBytes, Slots: true})
	return s
}

// binsOf returns the bins for the chunks of a slab.
//
//go:norace
func (sp *supply) binsOf(s *slab) *chunkBins {
	if s.bins == nil {
		var bins *chunkBins
		key := s.key
		race.Apart(func() { bins = sp.lookUp(key) })
		s.bins = bins
	}
	return s.bins
}

//go:norace
func (sp *supply) lookUp(key typeKey) *chunkBins {
	bins, ok := sp.binsByType.Load(key)
	if !ok {
		fresh := new(chunkBins)
		for i := range fresh {
			fresh[i].Parts = true
		}
		bins, _ = sp.binsByType.LoadOrStore(key, fresh)
	}
	return bins.(*chunkBins)
}

// getChunk returns an empty chunk for between n and about 2n values of a slab's type.
//
//go:norace
func (sp *supply) getChunk(s *slab, n int, newChunk func(int) chunk) chunk {
	const borrowed = 3 // classes above its own
	bins, class := sp.binsOf(s), sizeclass.Up(n)
	it, ok := sp.Store.Get(&bins[class], bins[class+1:class+1+borrowed]...)
	if !ok {
		return newChunk(sizeclass.Len(class))
	}
	c := chunk{first: it.Value, size: it.Size}
	if check.Enabled {
		lendChunk(s, c, it.Ticket)
	}
	return c
}

// putChunk zeroes a chunk of a slab and keeps it, on behalf of the method named call.
//
//go:norace
func (sp *supply) putChunk(s *slab, c chunk, call string) {
	it := engine.Item[stored]{Value: c.first, Size: c.size}
	if check.Enabled {
		it.Ticket = sp.releaseChunk(s, c, call)
	} else {
		c.zero(s.pointers)
	}
	sp.Store.Put(&sp.binsOf(s)[sizeclass.Down(c.size/s.valueSize)], it)
}
