package advise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/advise/fix"
	"github.com/repool/repool/tools/internal/advise/fix/rewrite"
	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/saved"
)

const description = `Reads CPU and allocation profiles, says how much CPU reuse could win, and ranks
your own lines with one piece of advice each. The profiles come from a service
with net/http/pprof, from files, or from benchmarks that it runs.

With -fix it also rewrites those lines, and keeps each change that is proved
safe, passes the tests and measures better.

Examples:
  repool advise http://localhost:6060 -for 30s
  repool advise cpu.pprof allocs.pprof
  repool advise -bench Encode ./codec
  repool advise -bench Encode -fix ./codec`

const (
	defaultTop       = 10
	defaultLiveTime  = 30 * time.Second
	defaultBenchTime = 2 * time.Second

	// The default of -budget.
	leastBudget = 20 * time.Second
	budgetEach  = 2 * time.Second // for each benchmark
)

// Command returns the advise command.
func Command() *cli.Command {
	return &cli.Command{
		Name:        "advise",
		Usage:       "find the lines where reuse would pay, and how much at most",
		ArgsUsage:   "URL... | FILE... | -bench REGEXP [PACKAGE...]",
		Description: description,
		// A header may hold commas.
		DisableSliceFlagSeparator: true,
		Flags: []cli.Flag{
			&cli.DurationFlag{Name: "for", Usage: "profile a service (default 30s), or each benchmark (default 2s), for this `TIME`", HideDefault: true},
			&cli.StringFlag{Name: "bench", Usage: "profile the benchmarks that match `REGEXP`"},
			&cli.BoolFlag{Name: "fix", Usage: "with -bench, apply the advice that can be proved"},
			&cli.BoolFlag{Name: "diff", Usage: "with -fix, print the patch and write nothing"},
			&cli.DurationFlag{Name: "budget", Usage: "with -fix, measure each change for at most this `TIME` (default 2s a benchmark, at least 20s, and more for slow ones)", HideDefault: true},
			&cli.StringFlag{Name: "tags", Usage: "with -bench, build with these `TAGS`"},
			&cli.DurationFlag{Name: "timeout", Value: 10 * time.Minute, Usage: "with -bench, give up on a package after this `TIME`"},
			&cli.StringSliceFlag{Name: "own", Usage: "count the packages below import `PATH` as yours (default: all but the standard library and dependencies)"},
			&cli.StringFlag{Name: "source", Value: ".", Usage: "look below `DIR` for source that was built elsewhere"},
			&cli.IntFlag{Name: "top", Value: defaultTop, Usage: "list at most `N` lines"},
			&cli.StringSliceFlag{Name: "H", Usage: "send a `HEADER` to the pprof pages; @FILE has one on each line"},
			&cli.BoolFlag{Name: "k", Usage: "do not check TLS certificates"},
			&cli.StringFlag{Name: "o", Usage: "save the result in `FILE`, for repool report"},
			cli.FormatFlag(),
		},
		Action: run,
	}
}

func run(ctx context.Context, cmd *cli.Command) error {
	if err := checkFlags(cmd); err != nil {
		return err
	}
	ctx, stop := proc.UntilHangUp(ctx)
	defer stop()
	// Reading a pipe, or parsing a large profile, does not notice Ctrl-C. A
	// benchmark does, and has to be waited for, as it cleans up after itself.
	var result *Result
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = gather(ctx, cmd)
		done <- err
	}()
	interrupted := ctx.Done()
	if cmd.IsSet("bench") {
		interrupted = nil
	}
	var err error
	select {
	case err = <-done:
	case <-interrupted:
		return ctx.Err()
	}
	if err != nil {
		return err
	}

	if file := cmd.String("o"); file != "" {
		err = saved.Write(file, result)
	}
	switch {
	case cli.Format(cmd) == cli.JSON:
		err = errors.Join(err, cli.WriteJSON(cmd.Writer, result))
	case cmd.Bool("diff") && result.Fix != nil:
		// Standard output has only the patch, so that it can be piped.
		_, unwritten := io.WriteString(cmd.Writer, result.Fix.Diff)
		fmt.Fprint(cmd.ErrWriter, "\n", result.Fix.Text())
		err = errors.Join(err, unwritten)
	default:
		err = errors.Join(err, WriteText(cmd.Writer, result))
	}
	if err == nil && result.Verdict == Idle {
		return errors.New("no advice: the profiles show too little work")
	}
	return err
}

func checkFlags(cmd *cli.Command) error {
	switch {
	case cmd.IsSet("for") && cmd.Duration("for") <= 0, cmd.IsSet("budget") && cmd.Duration("budget") <= 0, cmd.Duration("timeout") <= 0:
		return cli.Usagef("-for, -budget and -timeout must be positive times")
	case cmd.Bool("fix") && !cmd.IsSet("bench"):
		return cli.Usagef("-fix needs -bench, to measure each change")
	case !cmd.Bool("fix") && (cmd.Bool("diff") || cmd.IsSet("budget")):
		return cli.Usagef("-diff and -budget need -fix")
	case cmd.Int("top") < 1 || cmd.Int("top") > maxSites:
		return cli.Usagef("-top must be from 1 to %d", maxSites)
	case cmd.IsSet("bench") && cmd.String("bench") == "":
		return cli.Usagef("-bench needs a pattern; . matches every benchmark")
	case !cmd.IsSet("bench") && !cmd.Args().Present():
		return cli.Usagef("name a service's URL, profile files, or benchmarks with -bench")
	}
	if info, err := os.Stat(cmd.String("source")); err != nil || !info.IsDir() {
		return cli.Usagef("-source %s is not a folder", cmd.String("source"))
	}
	if file := cmd.String("o"); file != "" {
		return saved.CheckWritable(file)
	}
	return nil
}

// gather gets the profiles that the command line names, and analyzes them.
func gather(ctx context.Context, cmd *cli.Command) (*Result, error) {
	e, args := newEvidence(), cmd.Args().Slice()
	opt := options{sourceDir: cmd.String("source"), top: cmd.Int("top")}
	for path := range strings.FieldsFuncSeq(strings.Join(cmd.StringSlice("own"), ","), func(r rune) bool { return r == ',' }) {
		opt.own = append(opt.own, strings.TrimRight(strings.TrimSpace(path), "/."))
	}
	var input string
	var err error
	var benchmarks *benchmarkRun
	switch {
	case cmd.IsSet("bench"):
		benchmarks = newBenchmarkRun(cmd)
		input = fmt.Sprintf("benchmarks matching %s in %s", benchmarks.pattern, abridge(benchmarks.packages))
		opt.benchmarked, err = benchmarks.profile(ctx, e)
		if cmd.Bool("fix") {
			opt.trials = benchmarks.count
		}
	case !slices.ContainsFunc(args, isAddress):
		input, err = fromFiles(cmd, e)
	default:
		input, err = fromServices(ctx, cmd, e)
	}
	if err != nil {
		return nil, err
	}
	r := analyze(e, opt)
	r.Header, r.Input = saved.NewHeader("advise"), input
	if cmd.Bool("fix") && r.Verdict != Idle {
		r.Fix, err = fix.Run(ctx, fix.Options{
			Packages: benchmarks.packages, Pattern: benchmarks.pattern, Tags: benchmarks.tags, Timeout: benchmarks.timeout,
			Budget:  cmp.Or(cmd.Duration("budget"), max(leastBudget, time.Duration(benchmarks.count)*budgetEach)),
			Patient: !cmd.IsSet("budget"), Write: !cmd.Bool("diff"), Stderr: cmd.ErrWriter,
		}, r.linesToFix())
	}
	return r, err
}

var inModuleCache = regexp.MustCompile(`.*/pkg/mod/`)

// linesToFix returns the lines that have advice to follow.
func (r *Result) linesToFix() (lines []fix.Line) {
	for _, s := range r.Sites {
		line := fix.Line{File: nearby(cmp.Or(s.path, s.File)), Line: s.Line, Advice: s.Advice}
		switch {
		case s.Advice == Leave:
			continue
		case s.Dependency:
			line.Why = "it is in a dependency"
			line.File = inModuleCache.ReplaceAllString(line.File, "")
		case s.path == "" || !slices.Contains([]string{Pool, Buffer, Slice, IOPool, Preallocate}, s.Advice):
			line.Why = rewrite.ErrNone.Error()
		}
		lines = append(lines, line)
	}
	return lines
}
