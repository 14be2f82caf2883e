package bench

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/stats"
)

const (
	defaultBudget    = time.Minute
	defaultMinRounds = 10
)

// A run that takes longer could not be repeated often enough for a verdict.
func defaultTimeout(budget time.Duration) time.Duration { return max(budget/4, 10*time.Second) }

// options are the command line, checked.
type options struct {
	packages   []string
	pattern    string
	tags       string
	base       string
	variants   []string
	procs      []int // empty without -cpu
	margin     float64
	gates      []gate
	budget     time.Duration
	timeout    time.Duration
	minRounds  int
	stint      time.Duration // from -benchtime, or 0
	iterations int           // from -benchtime Nx, or 0
	output     string
}

func flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "base", Usage: "compare the commit `REF` with the working tree"},
		&cli.StringFlag{Name: "compare", Usage: "compare the variants `A,B[,C...]`, each against the first"},
		&cli.StringFlag{Name: "bench", Value: ".", Usage: "run the benchmarks that match `REGEXP`, as go test does"},
		&cli.StringFlag{Name: "cpu", Usage: "run at each GOMAXPROCS in `LIST`, and add a scaling table"},
		&cli.DurationFlag{Name: "budget", Value: defaultBudget, Usage: "stop measuring after `TIME`, not counting the build"},
		&cli.StringFlag{Name: "fail-slower", Usage: "exit 1 on a slowdown established to be beyond `PERCENT`"},
		&cli.StringFlag{Name: "fail-allocs", Usage: "exit 1 when bytes or allocations an operation grow by more than `PERCENT`"},
		&cli.StringFlag{Name: "margin", Value: fmt.Sprintf("%g%%", stats.DefaultMargin*100), Usage: "call a change within `PERCENT` the same"},
		&cli.IntFlag{Name: "min-rounds", Value: defaultMinRounds, Usage: "run at least `N` rounds, for a narrower interval"},
		&cli.StringFlag{Name: "benchtime", DefaultText: "5 to 12ms", Usage: "measure for `TIME`, or for Nx iterations, at a stretch"},
		&cli.DurationFlag{Name: "timeout", DefaultText: "a quarter of the budget, at least 10s", Usage: "call a benchmark hung after `TIME` without a result"},
		&cli.StringFlag{Name: "tags", Usage: "build with the comma-separated `TAGS`"},
		&cli.StringFlag{Name: "o", Usage: "save the JSON, with every sample, in `FILE`", TakesFile: true},
		cli.FormatFlag(result.Formats...),
	}
}

func readOptions(cmd *cli.Command) (o options, err error) {
	o = options{
		packages: cmd.Args().Slice(), pattern: cmd.String("bench"), tags: cmd.String("tags"),
		base: strings.TrimSpace(cmd.String("base")), output: cmd.String("o"),
		budget: cmd.Duration("budget"), timeout: cmd.Duration("timeout"), minRounds: cmd.Int("min-rounds"),
	}
	if cmd.IsSet("compare") {
		if o.variants, err = result.ParseVariants(cmd.String("compare")); err != nil {
			return o, err
		}
	}
	if o.procs, err = parseProcs(cmd.String("cpu")); err != nil {
		return o, err
	}
	if o.margin, err = cli.Percent(cmd, "margin"); err != nil {
		return o, err
	}
	for _, g := range []gate{slowerGate(0), allocsGate(0)} {
		if !cmd.IsSet(g.flag) {
			continue
		}
		if g.limit, err = cli.Percent(cmd, g.flag); err != nil {
			return o, err
		}
		o.gates = append(o.gates, g)
	}
	if cmd.IsSet("benchtime") {
		if o.stint, o.iterations, err = parseBenchtime(cmd.String("benchtime")); err != nil {
			return o, err
		}
	}
	if !cmd.IsSet("timeout") {
		o.timeout = defaultTimeout(o.budget) + 4*o.stint
	}

	switch {
	case o.base != "" && o.variants != nil:
		err = errors.New("-base and -compare do not go together; choose one")
	case o.base == "" && cmd.IsSet("base"):
		err = errors.New("-base is empty; name a branch, tag or commit")
	case o.base == "" && o.variants == nil && len(o.procs) < 2:
		err = errors.New("nothing to compare; give -base REF, -compare A,B or a list for -cpu")
	case o.pattern == "":
		err = errors.New("-bench is empty; use . for every benchmark")
	case o.budget <= 0, o.timeout <= 0, o.minRounds <= 0:
		err = errors.New("-budget, -timeout and -min-rounds must be above zero")
	case o.margin == 0 || o.margin >= 1:
		err = errors.New("-margin must be above 0% and below 100%")
	}
	if cmd.IsSet("fail-slower") && o.gates[0].limit > 0 {
		o.margin = min(o.margin, o.gates[0].limit) // a time that fails the gate is never the same
	}
	return o, err
}

// parseProcs returns the distinct values of -cpu in rising order.
func parseProcs(list string) ([]int, error) {
	const most = 4096
	var procs []int
	for _, field := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 || n > most {
			return nil, fmt.Errorf("-cpu %q: want numbers from 1 to %d, such as 1,2,4", list, most)
		}
		procs = append(procs, n)
	}
	slices.Sort(procs)
	return slices.Compact(procs), nil
}

func parseBenchtime(text string) (time.Duration, int, error) {
	if digits, ok := strings.CutSuffix(strings.ToLower(text), "x"); ok {
		if n, err := strconv.Atoi(digits); err == nil && n > 0 {
			return 0, n, nil
		}
	} else if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return d, 0, nil
	}
	return 0, 0, fmt.Errorf("-benchtime %q: want a time such as 100ms, or a count such as 500x", text)
}
