package arena

import "github.com/repool/repool/internal/check"

// An Arena hands out values that end together. One goroutine uses it at a time.
//
// The zero Arena is ready to use, and belongs to no pool: call Reset between uses.
// It must not be copied after its first use.
type Arena struct {
	_ noCopy

	// table has a slab for each type; see table.go. While the arena is idle its length
	// is 0, so that every call takes the slow path and finds that out.
	table []slab
	slabs []*slab // those in the table
	idle  bool

	finished     []finishedChunk // chunks in use that are no slab's current one
	mostFinished int             // in one use, since the last trim
	keptBytes    int             // of the slabs' current chunks, as of the last Reset
	resets       uint
	text         []byte  // strings are appended to it; its length is never reduced
	supply       *supply // of large chunks; nil until an arena of no pool needs one
}

// A slab is an arena's storage for one type.
type slab struct {
	key       typeKey // 0: this place in the table is free
	chunk             // the current one
	valueSize int
	peak      int // the most bytes that a use has needed since the last trim
	bins      *chunkBins
	pointers  bool
}

type finishedChunk struct {
	chunk
	key typeKey
}

// An arena keeps one small chunk of each type from use to use. Larger ones go back to
// its supply, so that a rare large use leaves no arena large, and the next one can
// have them whichever arena it gets.
const (
	firstChunk = 256
	maxKept    = 16<<10 - 8 // the runtime puts a word in front
	usualChunk = 64 << 10   // the size of those that the supply has for small values
	maxChunk   = 1 << 29

	resetsPerTrim = 64
)

// noCopy makes go vet report a copy.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

func (a *Arena) mustBeInUse() {
	if a != nil && a.idle {
		panic("repool: use of an arena after its Put, or a second Put; get another from the pool")
	}
}

// isKept reports whether an arena may keep a chunk of that size. With checks it keeps
// none, so that all are held back and watched.
func isKept(size int) bool { return size <= maxKept && !check.Enabled && !check.Watched }

// chunkWithRoom returns a chunk of s that has room for n values.
func (a *Arena) chunkWithRoom(s *slab, n int, newChunk func(int) chunk) *chunk {
	need := n * s.valueSize
	if need <= s.size-s.used {
		return &s.chunk
	}
	if need > maxKept { // it gets a chunk to itself, and the current one goes on
		a.finished = append(a.finished, finishedChunk{a.obtain(s, n, newChunk), s.key})
		return &a.finished[len(a.finished)-1].chunk
	}

	n = min(max(firstChunk, 4*s.size, 2*need), maxKept) / s.valueSize
	if n*s.valueSize <= s.size {
		n = usualChunk / s.valueSize
	}
	next := a.obtain(s, n, newChunk)
	if s.size > 0 {
		a.finished = append(a.finished, finishedChunk{s.chunk, s.key})
	}
	s.chunk, s.peak = next, maxKept
	return &s.chunk
}

// obtain returns an empty chunk for at least n values.
func (a *Arena) obtain(s *slab, n int, newChunk func(int) chunk) chunk {
	if isKept(n * s.valueSize) {
		return newChunk(n)
	}
	if a.supply == nil {
		a.supply = newSupply(&Pool{})
	}
	return a.supply.getChunk(s, n, newChunk)
}

// Reset ends all that was made in a, apart from strings, and leaves it ready for more.
// It does nothing to a nil arena.
func (a *Arena) Reset() {
	if a != nil {
		a.reset("Reset")
	}
}

// reset is Reset, on behalf of the method named call.
func (a *Arena) reset(call string) {
	a.mustBeInUse()
	a.keptBytes = 0
	for _, s := range a.slabs {
		if !isKept(s.size) && s.size > 0 {
			a.releaseLarge(s, s.chunk, call)
			s.chunk = chunk{}
		} else if s.used > 0 {
			s.zero(s.pointers)
			s.peak, s.used = max(s.peak, s.used), 0
		}
		a.keptBytes += s.size
	}
	if len(a.finished) > 0 {
		a.releaseFinished(call)
	}
	if a.resets++; a.resets%resetsPerTrim == 0 {
		a.trim()
	}
}

// releaseLarge gives back a chunk that the arena does not keep.
func (a *Arena) releaseLarge(s *slab, c chunk, call string) {
	if check.Watched && check.Watching() {
		a.supply.putChunkWatched(a, s, c)
	} else {
		a.supply.putChunk(s, c, call)
	}
}

// releaseFinished gives back the large chunks. Of the small ones, each slab keeps its
// largest.
func (a *Arena) releaseFinished(call string) {
	for _, f := range a.finished {
		s := a.find(f.key)
		if !isKept(f.size) {
			a.releaseLarge(s, f.chunk, call)
			continue
		}
		if f.zero(s.pointers); f.size > s.size {
			a.keptBytes += f.size - s.size
			s.first, s.size = f.first, f.size
		}
	}
	a.mostFinished = max(a.mostFinished, len(a.finished))
	clear(a.finished)
	a.finished = a.finished[:0]
}

// trim lets go of what the uses since the last trim have not needed. The arena is empty.
func (a *Arena) trim() {
	unused := 0
	for _, s := range a.slabs {
		if s.peak < s.size/8 && s.size > firstChunk || s.peak == 0 {
			a.keptBytes -= s.size
			s.chunk = chunk{}
		}
		if s.peak == 0 {
			unused++
		}
	}
	if unused > len(a.slabs)/2+minTable {
		a.rebuildTable(len(a.slabs)-unused, func(s *slab) bool { return s.peak > 0 })
	}
	for _, s := range a.slabs {
		s.peak = 0
	}
	if a.mostFinished <= cap(a.finished)/8 {
		a.finished = nil
	}
	a.mostFinished = 0
}

// size returns the bytes that an empty arena holds.
func (a *Arena) size() int {
	return sizeOf[Arena]() + a.keptBytes + cap(a.text) + cap(a.table)*sizeOf[slab]() + cap(a.finished)*sizeOf[finishedChunk]()
}
