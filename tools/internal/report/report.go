// Package report is the command that shows saved results again.
//
// Each kind of result has a file here that calls register from its init function.
package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/input"
	"github.com/repool/repool/tools/internal/saved"
)

// A kind is one sort of saved result.
type kind struct {
	// command is the one that saves such results.
	command string
	// formats are those that show can write, besides text and JSON.
	formats []string
	// show writes one file, or two side by side, to cmd.Writer in the format
	// cli.Format(cmd). All the files are of this kind.
	show func(cmd *cli.Command, files []*saved.File) error
}

// kinds is written only by init functions.
var kinds = map[string]kind{}

func register(k kind) { kinds[k.command] = k }

const description = `Shows a file that -o saved, or two of one kind side by side. It also reads the
output of go test -bench. The file "-" is standard input.

Examples:
  repool report saved.json -format html > report.html
  repool report before.json after.json
  repool report old.txt new.txt -format markdown
  go test -bench . -count 10 | repool report -compare NoPool,Pool -`

// Command returns the report command.
func Command() *cli.Command {
	return &cli.Command{
		Name:        "report",
		Usage:       "show saved results again, or two side by side",
		ArgsUsage:   "FILE [FILE]",
		Description: description,
		Flags: []cli.Flag{
			cli.FormatFlag("markdown", "html", "benchfmt"),
			&cli.StringFlag{Name: "compare", Usage: "in go test output, compare the variants `A,B[,C...]`, each against the first"},
		},
		Action: run,
	}
}

func run(ctx context.Context, cmd *cli.Command) error {
	paths := cmd.Args().Slice()
	if len(paths) < 1 || len(paths) > 2 {
		return cli.Usagef("name one file, or two to set side by side")
	}
	files := make([]*saved.File, len(paths))
	for i, path := range paths {
		var err error
		if files[i], err = read(ctx, cmd, path); err != nil {
			return err
		}
	}
	first, last := files[0], files[len(files)-1]
	if madeBy(first) != madeBy(last) {
		return fmt.Errorf("%s holds %s results and %s holds %s results; only two of one kind go side by side",
			first.Name, madeBy(first), last.Name, madeBy(last))
	}
	k, ok := kinds[madeBy(first)]
	if !ok {
		return fmt.Errorf("%s holds results of the command %q, which this repool cannot show", first.Name, first.Command)
	}
	formats := append([]string{cli.Text, cli.JSON}, k.formats...)
	if !slices.Contains(formats, cli.Format(cmd)) {
		return cli.Usagef("%s results have no %s format; they have %s", k.command, cli.Format(cmd), strings.Join(formats, ", "))
	}
	if cmd.IsSet("compare") && k.command != "bench" {
		return cli.Usagef("-compare is for benchmarks, and %s holds %s results", first.Name, k.command)
	}
	return k.show(cmd, files)
}

func read(ctx context.Context, cmd *cli.Command, path string) (*saved.File, error) {
	f, err := input.Read(ctx, path, cmd.Root().Reader, saved.MaxSize)
	if err != nil {
		return nil, err
	}
	return saved.Parse(f)
}

// madeBy returns the command whose results f holds. Text that no command saved
// can only be the output of go test -bench.
func madeBy(f *saved.File) string {
	if f.Command == "" {
		return "bench"
	}
	return f.Command
}
