// Package bench is the command that says whether one benchmark is really faster
// than another, on a noisy machine too.
//
// It builds each side once (build.go), lists the benchmarks and pairs them
// (plan.go), sizes their runs (calibrate.go), and runs them in rounds until each
// comparison is settled (rounds.go). Results come through a file that no benchmark
// prints to (inject.go).
package bench

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/saved"
)

const description = `Runs the two sides in short rounds, in random order, and judges the ratio of
each round. It stops when every verdict is clear or the budget is spent.

Examples:
  repool bench -base main ./codec
  repool bench -base main -bench Encode -fail-slower 5% -fail-allocs 10% -budget 3m ./codec
  repool bench -compare NoPool,Pool -cpu 1,2,4 -o saved.json ./codec
  repool bench -base HEAD -format benchfmt | benchstat -col side -`

// Command returns the bench command.
func Command() *cli.Command {
	return &cli.Command{
		Name:        "bench",
		Usage:       "find out whether B is really faster than A",
		ArgsUsage:   "[PACKAGE...]",
		Description: description,
		Flags:       flags(),
		Action:      run,
	}
}

func run(ctx context.Context, cmd *cli.Command) error {
	o, err := readOptions(cmd)
	if err != nil {
		return cli.Usagef("%w", err)
	}
	if o.output != "" {
		if err := saved.CheckWritable(o.output); err != nil {
			return err
		}
	}
	ctx, stop := proc.UntilHangUp(ctx)
	defer stop()

	s := newSession(o, cmd.ErrWriter)
	err = s.run(ctx, s.build)
	r := s.result
	if err != nil && ctx.Err() != nil {
		r.Interrupted, err = true, errors.New("interrupted")
	} else if err != nil {
		r.Warnf("the run ended early: %s", strings.TrimSuffix(strings.SplitN(err.Error(), "\n", 2)[0], ":"))
	}
	measured := slices.ContainsFunc(r.Benchmarks, func(b *result.Benchmark) bool { return len(b.Samples) > 0 })

	// A run that ended with nothing does not replace the results of an earlier one.
	var saveErr, showErr error
	if o.output != "" && (err == nil || measured || r.Interrupted && isEmpty(o.output)) {
		saveErr = saved.Write(o.output, r)
	}
	if err == nil || r.Interrupted && measured {
		showErr = r.Show(cmd.Writer, cmd.ErrWriter, cli.Format(cmd))
	}
	if err := errors.Join(err, saveErr, showErr); err != nil {
		return err
	}
	return check(r, o.gates...)
}

func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Size() == 0
}
