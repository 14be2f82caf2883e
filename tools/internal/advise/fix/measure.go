package fix

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/repool/repool/tools/internal/advise/fix/rewrite"
	"github.com/repool/repool/tools/internal/bench"
	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/stats"
)

// A Measurement is the rows of repool bench, for time and for bytes.
type Measurement []result.Row

func (s *session) measure(ctx context.Context, before, after *patch) (Measurement, error) {
	m, err := s.measureFor(ctx, s.Budget, before, after)
	if err == nil && s.Patient && m.tooBrief() && m.slower() == nil {
		return s.measureFor(ctx, 4*s.Budget, before, after)
	}
	return m, err
}

func (s *session) measureFor(ctx context.Context, budget time.Duration, before, after *patch) (Measurement, error) {
	tripwire := rewrite.Tripwire(after.rewrites[len(before.rewrites):]...)
	r, err := bench.Compare(ctx,
		bench.Side{Label: "the code before", Dir: s.config.Dir, Overlay: before.changes.Overlay()},
		bench.Side{Label: "the changed code", Dir: s.config.Dir, Overlay: after.changes.Overlay()},
		bench.Settings{Packages: s.Packages, Pattern: s.Pattern, Tags: s.Tags, Budget: budget, Tripwire: tripwire.Overlay()}, s.Stderr)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(r.Rows, func(row result.Row) bool { return row.Unit != result.Time && row.Unit != result.Bytes }), nil
}

// judge keeps a change that makes some benchmark better and none slower.
func (m Measurement) judge() (keep bool, why string) {
	if slower := m.slower(); slower != nil {
		return false, slower.Name + " is slower"
	}
	if m.tooBrief() {
		return false, "there was too little time to measure every benchmark; raise -budget, or narrow -bench"
	}
	switch best := m.best(); {
	case best.Verdict != stats.Better:
		return false, "no benchmark is measurably better"
	case best.Unit == result.Time:
		return true, best.Name + " is faster"
	default:
		return true, best.Name + " allocates less, and is not measurably slower"
	}
}

// tooBrief reports whether some benchmark has no interval yet.
func (m Measurement) tooBrief() bool {
	return len(m) == 0 || slices.ContainsFunc(m, func(r result.Row) bool { return r.Rounds < stats.MinRounds })
}

// slower returns the time that has grown most, or nil. One that has surely grown,
// and likely by more than the margin, counts before its verdict is in.
func (m Measurement) slower() (worst *result.Row) {
	for i, r := range m {
		grown := r.Verdict == stats.Worse || r.Verdict == stats.Inconclusive && r.Low > 1 && r.Ratio > 1+stats.DefaultMargin
		if r.Unit == result.Time && grown && (worst == nil || r.Ratio > worst.Ratio) {
			worst = &m[i]
		}
	}
	return worst
}

// best returns the time that is better by most, or else the bytes that have fallen most.
func (m Measurement) best() result.Row {
	rank := func(r result.Row) int {
		switch {
		case r.Verdict == stats.Better && r.Unit == result.Time:
			return 0
		case r.Verdict == stats.Better:
			return 1
		case r.Unit == result.Bytes:
			return 2
		}
		return 3
	}
	return slices.MinFunc(m, func(x, y result.Row) int { return cmp.Or(rank(x)-rank(y), cmp.Compare(x.Ratio, y.Ratio)) })
}

// deciding returns the change in a unit, with its interval, for the benchmark that
// the judgement names.
func (m Measurement) deciding(unit string) string {
	if len(m) == 0 {
		return "-"
	}
	named := m.best()
	if slower := m.slower(); slower != nil {
		named = *slower
	}
	for _, r := range m {
		if r.Unit == unit && r.Name == named.Name && r.Package == named.Package {
			return r.Change() + " (" + r.Interval() + ")"
		}
	}
	return "-"
}
