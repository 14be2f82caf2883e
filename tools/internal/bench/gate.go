package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/stats"
)

// A gate is a limit on how much B may exceed A in some units.
type gate struct {
	flag  string
	units []string
	fault string  // what B is when it fails, for a message
	limit float64 // 0.05 for 5%
}

func slowerGate(limit float64) gate {
	return gate{"fail-slower", []string{result.Time}, "slower", limit}
}

func allocsGate(limit float64) gate {
	return gate{"fail-allocs", []string{result.Bytes, result.Allocs}, "more allocation", limit}
}

// steadyRounds is how many rounds prove a growth in allocation if all show it.
// Allocation hardly varies, so a slow benchmark need not wait for an interval.
const steadyRounds = 3

// fails reports whether the row of r is established to be beyond the limit.
func (g gate) fails(r *result.Result, row result.Row) bool {
	switch {
	case !slices.Contains(g.units, row.Unit):
		return false
	case row.Unit == result.Time:
		return row.Verdict == stats.Worse && row.Low > 1+g.limit
	}
	return row.Low > 1+g.limit || row.Rounds >= steadyRounds && slices.Min(r.Ratios(row)) > 1+g.limit
}

// open reports whether the row's interval still lies on both sides of the limit.
func (g gate) open(r *result.Result, row result.Row) bool {
	same := row.Unit == result.Time && row.Verdict == stats.Same // within a margin no wider than the limit
	return slices.Contains(g.units, row.Unit) && !same && row.High > 1+g.limit && !g.fails(r, row)
}

// warnIfOpen names the rows of r that pass for want of a clear answer.
func (g gate) warnIfOpen(r *result.Result) {
	var names []string
	for _, row := range r.Rows {
		if g.open(r, row) {
			names = append(names, row.Name)
		}
	}
	if len(names) > 0 {
		r.Warnf("-%s passes these, though they are not shown to be within %.4g%%: %s", g.flag, g.limit*100, strings.Join(slices.Compact(names), ", "))
	}
}

// check returns the rows of r that fail the gates, as findings. It returns another
// error if a row has too few rounds for any growth in allocation to show.
func check(r *result.Result, gates ...gate) error {
	var findings []string
	for _, g := range gates {
		var rows []string
		for _, row := range r.Rows {
			if g.fails(r, row) {
				rows = append(rows, fmt.Sprintf("%s (%s %s)", row.Name, row.Change(), row.Unit))
			}
		}
		if len(rows) > 0 {
			findings = append(findings, fmt.Sprintf("%s by more than %.4g%%: %s", g.fault, g.limit*100, strings.Join(rows, ", ")))
		}
	}
	if len(findings) > 0 {
		return cli.Findingsf("%s", strings.Join(findings, "; "))
	}
	for _, g := range gates {
		for _, row := range r.Rows {
			if row.Unit == result.Allocs && slices.Contains(g.units, row.Unit) && row.Rounds < steadyRounds {
				return fmt.Errorf("-%s is not proven: %s ran %d of the %d rounds that it takes; %s", g.flag, row.Name, row.Rounds, steadyRounds, remedy)
			}
		}
	}
	return nil
}
