package test

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/vet/output"
)

const description = `Runs the tests with the race detector, and reports each use after Put and each
double Put that they reach: of sync.Pool and of repool's pools and arenas, in
the module and its dependencies. It takes the flags of "go test". A comment
"//repool:ignore reason" on the use or on the Put silences a finding.

Examples:
  repool test ./...
  repool test -run TestEncode -short ./codec
  repool test -format sarif ./... > pools.sarif`

// Command returns the test command.
func Command() *cli.Command {
	return &cli.Command{
		Name:        "test",
		Usage:       "find pool bugs by running the tests",
		ArgsUsage:   "[go test flags] [PACKAGES]",
		Description: description,
		Flags: []cli.Flag{
			cli.FormatFlag(output.SARIF),
			&cli.StringFlag{Name: "C", Usage: "work as if started in `DIR`"},
		},
		SkipFlagParsing: true, // most flags are for "go test"
		Action:          action,
	}
}

func action(ctx context.Context, cmd *cli.Command) error {
	args, err := parseArgs(cmd.Args().Slice(), "format")
	if err != nil {
		return cli.Usagef("%w", err)
	}
	if len(args.binary) > 0 && slices.Contains([]string{"-h", "--h", "-help", "--help"}, args.binary[0]) {
		cmd.CommandNotFound(ctx, cmd, "") // shows the command's help
		return nil
	}
	if format := args.get("format"); format != "" {
		if err := cmd.Set("format", format); err != nil {
			return cli.Usagef("-format %s: %w", format, err)
		}
	}
	// Standard output holds one thing that a program can read.
	tests, results := cmd.Writer, cmd.Writer
	if cli.Format(cmd) != cli.Text {
		tests = cmd.ErrWriter
	} else if args.on("json") {
		results = cmd.ErrWriter
	}

	ctx, stop := proc.UntilHangUp(ctx)
	defer stop()
	r, broken := run(ctx, Options{Stdout: tests, Stderr: cmd.ErrWriter}, args.without("format"))
	if r == nil {
		return broken
	}
	switch cli.Format(cmd) {
	case cli.JSON:
		err = cli.WriteJSON(results, r)
	case output.SARIF:
		err = r.writeSARIF(results)
	default:
		err = r.writeText(results)
	}
	switch {
	case broken != nil || err != nil:
		return cmp.Or(broken, err)
	case !r.Clean():
		return cli.ErrFindings
	case r.Unfinished != nil:
		return fmt.Errorf("some tests of %s could not run while pools reused nothing", r.Unfinished[0])
	}
	return nil
}

func (r *Result) writeSARIF(w io.Writer) error {
	var found []output.Finding
	for _, f := range r.Findings {
		found = append(found, f.Finding)
	}
	return output.WriteSARIF(w, "repool test", r.dir, found)
}

func (r *Result) writeText(out io.Writer) error {
	w := bufio.NewWriter(out)
	if len(r.Findings) > 0 {
		fmt.Fprintln(w)
	}
	for _, f := range r.Findings {
		fmt.Fprintln(w, f.Finding)
	}
	if len(r.Excused) > 0 {
		fmt.Fprintln(w, "\nNot counted: these tests failed under the check, and passed without it.")
	}
	for _, t := range r.Excused {
		fmt.Fprintf(w, "  %s %s\n", t.Package, t.Name)
	}
	if len(r.Pools) == 0 {
		fmt.Fprintln(w, "\nThe tests used no pool.")
		return w.Flush()
	}
	fmt.Fprintln(w, "\nPools that the tests used:")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "Gets\tPuts\t")
	for _, p := range r.Pools {
		what := p.Kind
		if p.Kind == syncPool && p.Type != "" {
			what += " of " + p.Type
		}
		fmt.Fprintf(table, "%d\t%d\t  %s:%d  %s\n", p.Gets, p.Puts, p.File, p.Line, what)
	}
	return cmp.Or(table.Flush(), w.Flush())
}
