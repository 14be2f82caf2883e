package bench

import (
	"context"
	"slices"
	"time"
)

// A change cannot slow a benchmark that never runs the changed code. Leaving those
// out gives the budget to the rest, and chance fewer rows to call slower.

// buildTripwire builds work's benchmarks again, with an overlay that crashes where
// the sides differ.
func (s *session) buildTripwire(ctx context.Context, work *tree, overlay map[string][]byte) {
	wired := *work
	wired.side, wired.overlay = "tripwire", overlay
	s.tripwires, _ = s.buildTree(ctx, &wired, nil) // without them, every benchmark is measured
}

// affected returns the pairs whose benchmarks reach the tripwire, or all if none does.
func (s *session) affected(ctx context.Context, pairs [][2]int) [][2]int {
	if len(pairs) < 2 {
		return pairs
	}
	some := slices.DeleteFunc(slices.Clone(pairs), func(pair [2]int) bool {
		m := s.members[pair[1]]
		i := slices.IndexFunc(s.tripwires, func(b *binary) bool { return b.pkg == m.Package })
		if i < 0 {
			return false
		}
		// It may get there only after some iterations, as when a batch fills.
		iterations := max(int(4*collectingStint/max(m.once(), time.Nanosecond)), 1)
		_, failed := s.execute(ctx, invocation{binary: s.tripwires[i], name: m.Stem(), procs: m.Procs, pace: pace{iterations, 1}})
		return failed == nil
	})
	if len(some) == 0 {
		return pairs
	}
	return some
}
