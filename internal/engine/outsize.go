package engine

import (
	"math/bits"

	"github.com/repool/repool/internal/proc"
	"github.com/repool/repool/internal/race"
)

// Where values grow and share a bin, every one of them meets a large use sooner or
// later, and small uses then keep it from ever being idle. A pool seldom knows how
// much of a value was used. But a value that comes back small proves a small use.
//
// So each Put of a value is evidence against those about four times its size or
// more, and evidencePerDrop of it drops one of them. Its replacement is small, and
// gives evidence until a large use meets it. If more than one use in
// evidencePerDrop is large, that is too little for another drop, and the drops die
// out. If fewer are, they multiply until no large value is left.
//
// When all values are large there is no evidence, so a few are dropped on trial after
// a sweep, and after every third while that leads to nothing. While they are seen to be little used, trials begin at once, and get
// an eighth as frequent each time.
const (
	evidencePerDrop = 8
	fullUseWeight   = 16 // the evidence that a use which is known to be large cancels
	evidenceKept    = 32 // either way; more where many values are in use
	putsPerTrial    = 32 // at least, so trials cost a steady large use little
	firstEarlyTrial = 8
	sizeLevels      = 24
)

// Use is what a pool knows of how much of a value its last user needed.
type Use uint8

// A full use is one of about a quarter of the value's size, or more.
const (
	UseUnknown Use = iota
	UseLikelySmall
	UseSmall
	UseFull
)

// A sizeHistory is one P's record of the values over the store's SmallSize. Level
// 0 is those up to twice that, and each further level is a doubling. Its counts
// wrap around.
type sizeHistory struct {
	large       uint32             // Puts at all levels
	puts        [sizeLevels]uint32 // at each
	spent       [sizeLevels]uint32 // the evidence against each that is no longer counted
	doubted     uint32             // Puts since the last trial that were not known to be full uses
	leftLarge   uint32             // full uses whose values may still be about
	trialsLeft  uint8              // of those that a sweep began
	trialSweep  uint32             // the store's sweeps at the last trial
	idleSweeps  uint8              // to let pass before the next trial
	earlyTrials uint8              // since the last drop on evidence
}

// Outsized reports whether a value over the store's SmallSize should be dropped,
// because the uses that it meets need far less. If so, the Put has been counted.
// If not, the caller goes on to Put or Count.
//
//go:norace
func (s *Store[T]) Outsized(b *Bin[T], size int, use Use) (drop bool) {
	if Inline {
		if i := proc.Pin(); b.Has(i) {
			p := b.At(i)
			drop = s.judge(b, p, p.ownPuts(), size, use)
			if proc.Unpin(); drop {
				s.Count(b, Dropped)
			}
			return drop
		}
		proc.Unpin()
	}
	race.Disable()
	p := s.enter(b)
	if drop = s.judge(b, p, p.ownPuts(), size, use); drop {
		p.counts[Dropped]++
	}
	b.leave(p)
	race.Enable()
	return drop
}

// judge is Outsized for the caller's PerP, which has had the given number of Puts
// before this one.
//
//go:norace
func (s *Store[T]) judge(b *Bin[T], p *PerP[T], puts uint32, size int, use Use) (drop bool) {
	sweeps := s.sweeps.Load()
	if p.sizes == nil {
		p.sizes = &sizeHistory{trialSweep: sweeps}
	}
	h := p.sizes
	level := min(bits.Len(uint(size-1))-bits.Len(uint(s.smallSize)), sizeLevels-1)
	smaller := puts - h.large
	h.large++
	h.puts[level]++
	if level == 0 {
		return false
	}
	for _, n := range h.puts[:level-1] {
		smaller += n
	}
	evidence := int64(max(int32(smaller-h.spent[level]), -evidenceKept))
	lent := b.state.demand.lent.Load()
	evidence = min(evidence, max(evidenceKept, lent/4))

	// A use that looks small may have asked for the room all the same. It is believed
	// only of as many values as full uses may have left behind.
	believed := use == UseSmall && h.leftLarge > 0
	switch {
	case use == UseFull:
		evidence -= fullUseWeight
		if int64(h.leftLarge) <= 16*lent {
			h.leftLarge++
		}
	case believed && evidence >= evidencePerDrop:
		drop = true
		h.leftLarge--
	case evidence >= evidencePerDrop:
		evidence -= evidencePerDrop
		drop, h.earlyTrials, h.idleSweeps = true, 0, 0
	default:
		if drop = h.trialDue(sweeps, use, lent); believed {
			evidence++
		}
	}
	h.spent[level] = smaller - uint32(evidence)

	// Have a new value made in its place. Otherwise a small use would be given the
	// idle large values one after another, and none would be left for the next burst.
	p.skipIdle = p.skipIdle || drop
	return drop
}

// trialDue counts a doubtful Put, and reports whether to drop it on trial.
//
//go:norace
func (h *sizeHistory) trialDue(sweeps uint32, use Use, lent int64) bool {
	switch h.doubted++; {
	case h.trialsLeft > 0:
		h.trialsLeft--
	case use != UseUnknown && uint64(h.doubted) >= firstEarlyTrial<<(3*h.earlyTrials):
		h.earlyTrials++
	case sweeps-h.trialSweep <= uint32(h.idleSweeps) || h.doubted < putsPerTrial:
		return false
	default:
		h.idleSweeps = min(h.idleSweeps+1, 2)
		h.trialsLeft = uint8(min(int64(h.doubted/(2*putsPerTrial)), lent/8, 16))
	}
	h.doubted, h.trialSweep = 0, sweeps
	return true
}
