package load

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/human"
)

// gates are the thresholds that every run must meet.
type gates struct {
	p99       time.Duration // 0: none
	errors    string        // as typed; "": none
	maxErrors float64
	inPercent bool
}

func (g *gates) set(cmd *cli.Command) error {
	g.p99 = cmd.Duration("max-p99")
	if !cmd.IsSet("max-errors") {
		return nil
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

func (g gates) any() bool { return g.p99 > 0 || g.errors != "" }

// missed returns a sentence for each threshold that a run missed.
func (g gates) missed(run *Run) (missed []string) {
	miss := func(format string, args ...any) {
		missed = append(missed, run.prefix()+fmt.Sprintf(format, args...))
	}
	switch {
	case g.p99 == 0:
	case run.Latency.P99 > g.p99:
		miss("p99 is %s, over -max-p99 %v", human.Duration(run.Latency.P99), g.p99)
	case run.Errors > 0 && run.Errors == run.Requests:
		miss("every request failed, so -max-p99 cannot be met")
	}
	limit := g.maxErrors
	if g.inPercent {
		limit = g.maxErrors*float64(run.Requests)/100 + 1e-6 // against rounding at the very limit
	}
	if g.errors != "" && float64(run.Errors) > limit {
		miss("%s of %s requests failed, over -max-errors %s", human.Count(run.Errors), human.Count(run.Requests), g.errors)
	}
	return missed
}
