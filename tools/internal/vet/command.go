// Package vet is the command that finds misuse of pools.
package vet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/output"
)

const examples = `Examples:
  repool vet ./...
  repool vet -kinds faults ./...                  leave out the advice about cost
  repool vet -new-from main -format sarif ./...   only what a branch adds, for CI
  repool vet -fix ./...                           apply the remedies that are certain
  repool vet -migrate -diff ./...                 show sync.Pool rewritten to repool
  go vet -vettool=$(which repool) ./...`

func description() string {
	var b strings.Builder
	b.WriteString("Checks the use of sync.Pool and of repool's pools and leases, in the package\nof the current folder if none is named. It is silent when unsure. A comment\n\"//repool:ignore reason\" silences a line.\n\nKinds:\n")
	for _, k := range finding.Kinds {
		fmt.Fprintf(&b, "  %-15s %s", k, k.Summary())
		if k.Advice() {
			b.WriteString(" (advice)")
		}
		b.WriteString("\n")
	}
	return b.String() + "\n" + examples
}

// Command returns the vet command.
func Command() *cli.Command {
	return &cli.Command{
		Name:        "vet",
		Usage:       "find pool bugs before they ship",
		ArgsUsage:   "[PACKAGES]",
		Description: description(),
		Flags: []cli.Flag{
			cli.FormatFlag(output.SARIF),
			&cli.StringSliceFlag{Name: "kinds", Usage: "report only the kinds in `LIST`; all, faults and advice are groups, and -KIND leaves one out"},
			&cli.StringFlag{Name: "new-from", Usage: "report only what is new since the commit `REF`"},
			&cli.BoolFlag{Name: "fix", Usage: "apply the remedies that are certain, and report the rest"},
			&cli.BoolFlag{Name: "migrate", Usage: "rewrite each sync.Pool into a repool pool that behaves the same"},
			&cli.BoolFlag{Name: "diff", Usage: "with -fix or -migrate, show the change and write nothing"},
			&cli.StringFlag{Name: "tags", Usage: "comma-separated build `TAGS`"},
			&cli.BoolFlag{Name: "test", Value: true, Usage: "check test files too; -test=false leaves them out"},
			&cli.StringFlag{Name: "C", Usage: "work as if started in `DIR`"},
		},
		Action: run,
	}
}

// A session is one run of the command.
type session struct {
	cmd    *cli.Command
	config driver.Config
	kinds  string
}

func run(ctx context.Context, cmd *cli.Command) error {
	s, err := newSession(cmd)
	if err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		// Most of what type-checking allocates stays, so collecting often gains little.
		defer debug.SetGCPercent(debug.SetGCPercent(300))
	}
	if cmd.Bool("migrate") {
		return s.migrate(ctx)
	}

	found, err := s.findings(ctx)
	if err != nil {
		return err
	}
	result := newResult(found)
	if cmd.Bool("fix") {
		if result, err = s.fix(ctx, found); err != nil {
			return err
		}
	}
	if err := s.write(result); err != nil {
		return err
	}
	if len(result.Findings) > 0 {
		return cli.ErrFindings
	}
	return nil
}

func newSession(cmd *cli.Command) (*session, error) {
	s := &session{cmd: cmd, kinds: strings.Join(cmd.StringSlice("kinds"), ",")}
	if _, err := finding.ParseKinds(s.kinds); err != nil {
		return nil, cli.Usagef("-kinds: %w", err)
	}
	for _, other := range []string{"fix", "kinds", "new-from", "test"} {
		if cmd.Bool("migrate") && cmd.IsSet(other) {
			return nil, cli.Usagef("-migrate cannot be used with -%s", other)
		}
	}
	switch {
	case cmd.Bool("diff") && !cmd.Bool("fix") && !cmd.Bool("migrate"):
		return nil, cli.Usagef("-diff shows what -fix or -migrate would change; add one of them")
	case cli.Format(cmd) == output.SARIF && (cmd.Bool("migrate") || cmd.Bool("diff")):
		return nil, cli.Usagef("-format sarif is for findings, not for -migrate or -diff")
	case cmd.IsSet("new-from") && strings.TrimSpace(cmd.String("new-from")) == "":
		return nil, cli.Usagef("-new-from needs a commit, such as main or HEAD~1")
	}

	dir, err := filepath.Abs(cmd.String("C"))
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s", dir)
	}
	s.config = driver.Config{Dir: dir, Patterns: cmd.Args().Slice(), Tags: cmd.String("tags"), Tests: cmd.Bool("test")}
	if len(s.config.Patterns) == 0 {
		s.config.Patterns = []string{"."}
	}
	return s, nil
}

// findings returns what the flags ask to be reported.
func (s *session) findings(ctx context.Context) ([]output.Finding, error) {
	ref := strings.TrimSpace(s.cmd.String("new-from"))
	if ref == "" {
		return s.check(ctx, s.config)
	}
	base, err := readBase(ctx, s.config, ref)
	if err != nil {
		return nil, err
	}
	found, err := s.check(ctx, s.config)
	if err != nil || len(found) == 0 {
		return found, err
	}
	return s.newSince(ctx, base, found)
}
