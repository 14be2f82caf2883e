package load

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/human"
	"github.com/repool/repool/tools/internal/stats"
)

// gates are the thresholds that every run, or every pair of runs, must meet.
type gates struct {
	p99       time.Duration // 0: none
	errors    string        // as typed; "": none
	maxErrors float64
	inPercent bool

	slower, allocs  *float64 // 0.05 for 5%; nil: none
	expectRedirects bool
}

func (g *gates) set(cmd *cli.Command) (err error) {
	g.p99, g.expectRedirects = cmd.Duration("max-p99"), cmd.Bool("expect-redirects")
	if g.slower, err = growthLimit(cmd, "fail-slower"); err != nil {
		return err
	}
	if g.allocs, err = growthLimit(cmd, "fail-allocs"); err != nil || !cmd.IsSet("max-errors") {
		return err
	}
	g.errors = strings.ReplaceAll(cmd.String("max-errors"), " ", "")
	number, inPercent := strings.CutSuffix(g.errors, "%")
	n, err := strconv.ParseFloat(number, 64)
	// A bare 0.5 could be half a percent or half of all.
	if err != nil || !(n >= 0) || inPercent && n > 100 || !inPercent && n != float64(int64(n)) {
		return fmt.Errorf("-max-errors %q: want a count, such as 0, or a percentage, such as 0.5%%", cmd.String("max-errors"))
	}
	g.maxErrors, g.inPercent = n, inPercent
	return nil
}

func growthLimit(cmd *cli.Command, flag string) (*float64, error) {
	if !cmd.IsSet(flag) {
		return nil, nil
	}
	if cmd.NArg() != 2 {
		return nil, fmt.Errorf("-%s compares two URLs; name both", flag)
	}
	limit, err := cli.Percent(cmd, flag)
	return &limit, err
}

func (g gates) any() bool { return g.p99 > 0 || g.errors != "" || g.slower != nil || g.allocs != nil }

// margin returns the change that counts as none. What fails -fail-slower never does.
func (g gates) margin() float64 {
	if g.slower != nil && *g.slower > 0 {
		return min(*g.slower, stats.DefaultMargin)
	}
	return stats.DefaultMargin
}

// onlyRedirected reports whether a run mostly missed the handlers that it was
// meant for, as when a login is needed.
func (g gates) onlyRedirected(run *Run) bool {
	return !g.expectRedirects && run.share(run.Statuses.redirects()) > 0.5
}

// missed returns a sentence for each threshold that a run missed.
func (g gates) missed(run *Run) (missed []string) {
	miss := func(format string, args ...any) {
		missed = append(missed, run.prefix()+fmt.Sprintf(format, args...))
	}
	switch {
	case g.p99 == 0:
	case run.Latency.P99 > g.p99:
		miss("p99 is %s, over -max-p99 %v", human.Duration(run.Latency.P99), g.p99)
	case run.Errors*100 > run.Requests:
		miss("%s of the requests failed, and -max-p99 %v allows 1%%", human.Percent(run.share(run.Errors)), g.p99)
	}
	limit := g.maxErrors
	if g.inPercent {
		limit = g.maxErrors*float64(run.Requests)/100 + 1e-6 // against rounding at the very limit
	}
	if g.errors != "" && float64(run.Errors) > limit {
		miss("%s of %s requests failed, over -max-errors %s", human.Count(run.Errors), human.Count(run.Requests), g.errors)
	}
	if g.any() && g.onlyRedirected(run) {
		miss("most answers were redirects, which meet no threshold without -expect-redirects")
	}
	return missed
}

// missedByPair returns a sentence for each threshold that b missed against a, or
// an error if too little was measured to tell.
func (g gates) missedByPair(a, b *Run, comparisons []Comparison) (missed []string, err error) {
	if g.slower == nil && g.allocs == nil {
		return nil, nil
	}
	if reason := unlike(a, b); reason != "" {
		return []string{"the URLs cannot be compared, since " + reason}, nil
	}
	if g.slower != nil {
		missed, err = missedSlower(b, comparisons, *g.slower)
	}
	if g.allocs != nil {
		if a.Target == nil || b.Target == nil {
			return missed, errors.New("-fail-allocs is not proven: a target gave no figures")
		}
		missed = append(missed, missedAllocs(a, b, *g.allocs)...)
	}
	return missed, err
}

func missedSlower(b *Run, comparisons []Comparison, limit float64) (missed []string, err error) {
	if len(comparisons) == 0 || comparisons[0].Rounds < stats.MinRounds {
		return nil, fmt.Errorf("-fail-slower is not proven: a verdict takes %d rounds, so send more requests", stats.MinRounds)
	}
	var open []string
	for _, c := range comparisons {
		least, most := c.Low, c.High
		if c.Measure == measurePerSecond { // as the time that a request takes
			least, most = stats.Ratio(c.High, 1), stats.Ratio(c.Low, 1)
		}
		switch {
		case c.Verdict == stats.Worse && least > 1+limit:
			missed = append(missed, fmt.Sprintf("%s%s is worse (%s), beyond -fail-slower %.4g%%", b.prefix(), c.Label(false), c.Interval(), 100*limit))
		case c.Verdict != stats.Same && most > 1+limit:
			open = append(open, c.Label(false))
		}
	}
	if len(missed) == 0 && len(open) > 0 {
		b.warn("-fail-slower passes, though these are not shown to be within %.4g%%: %s. A longer run may tell.", 100*limit, strings.Join(open, ", "))
	}
	return missed, nil
}

func missedAllocs(a, b *Run, limit float64) (missed []string) {
	x, y := a.Target, b.Target
	for _, m := range []struct {
		name          string
		before, after float64
		noise         float64
		format        func(float64) string
	}{
		{"bytes", x.BytesPerRequest, y.BytesPerRequest, x.noise.bytes + y.noise.bytes, human.Bytes},
		{"allocations", x.AllocsPerRequest, y.AllocsPerRequest, x.noise.allocs + y.noise.allocs, human.Number},
	} {
		if m.after > m.before*(1+limit)+m.noise {
			missed = append(missed, fmt.Sprintf("%s%s a request grew from %s to %s, beyond -fail-allocs %.4g%%",
				b.prefix(), m.name, m.format(m.before), m.format(m.after), 100*limit))
		}
	}
	return missed
}
