package load

import (
	"fmt"
	"math"

	"github.com/repool/repool/tools/internal/human"
	"github.com/repool/repool/tools/internal/stats"
)

// tail is the share of requests that decides p99.
const tail = 0.01

// unlike says why the figures of two runs do not measure the same work, or
// returns "". Failures and redirects are often quick, and must not win.
func unlike(a, b *Run) string {
	for _, run := range []*Run{b, a} {
		if run.Errors == run.Requests {
			return "no request to " + run.Name + " succeeded"
		}
	}
	if x, y := a.share(a.Errors), b.share(b.Errors); math.Abs(x-y) > tail {
		return fmt.Sprintf("%s of the requests to %s failed, and %s of those to %s", human.Percent(y), b.Name, human.Percent(x), a.Name)
	}
	// A result of the first release has no statuses.
	if x, y := a.share(a.Statuses.redirects()), b.share(b.Statuses.redirects()); math.Abs(x-y) > tail && a.Statuses != nil && b.Statuses != nil {
		return fmt.Sprintf("%s of the requests to %s were redirected, and %s of those to %s", human.Percent(y), b.Name, human.Percent(x), a.Name)
	}
	return ""
}

// compare judges b against a, round by round.
func (g gates) compare(a, b *side) []Comparison {
	n := min(len(a.rounds), len(b.rounds))
	if n == 0 {
		return nil
	}
	reason := unlike(a.run, b.run)
	if reason == "" && g.onlyRedirected(b.run) {
		reason = "most requests were only redirected"
	}
	if reason != "" {
		b.run.warn("There is no verdict, since %s.", reason)
	}
	if n < stats.MinRounds {
		b.run.warn("A verdict takes %d rounds, and this load filled %d. Send more requests.", stats.MinRounds, n)
	}
	// Even a few failures, if they are the slow requests, would improve p99.
	failsMore := b.run.share(b.run.Errors)-a.run.share(a.run.Errors) > tail/10
	judge := func(measure string, direction stats.Direction, of func(roundResult) float64) Comparison {
		ratios := make([]float64, n)
		for i := range ratios {
			ratios[i] = stats.Ratio(of(a.rounds[i]), of(b.rounds[i]))
		}
		c := Comparison{Measure: measure, Concurrency: a.run.Concurrency, Rounds: n, Estimate: stats.Paired(ratios), Reason: reason}
		c.Verdict = c.Estimate.Verdict(g.margin(), direction)
		if c.Reason == "" && c.Verdict == stats.Better && failsMore {
			b.run.warn("Its %s is not called better, since it failed more often.", c.Label(false))
			c.Verdict = stats.Inconclusive
		}
		if c.Reason != "" {
			c.Verdict = stats.Inconclusive
		}
		return c
	}
	list := []Comparison{
		judge("p50", stats.LowerIsBetter, func(r roundResult) float64 { return r.p50 }),
		judge("p99", stats.LowerIsBetter, func(r roundResult) float64 { return r.p99 }),
	}
	if a.run.Rate == 0 {
		list = append(list, judge(measurePerSecond, stats.HigherIsBetter, func(r roundResult) float64 { return r.perSecond }))
	}
	return list
}
