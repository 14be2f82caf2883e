package cli_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/cli/clitest"
)

// echo prints its command line and ends with the given error.
func echo(result error) *cli.Command {
	return &cli.Command{
		Name:  "echo",
		Usage: "repeat the arguments",
		Flags: []cli.Flag{cli.FormatFlag("html"), &cli.IntFlag{Name: "max-count"}},
		Action: func(_ context.Context, cmd *cli.Command) error {
			fmt.Fprintln(cmd.Writer, cli.Format(cmd), cmd.Int("max-count"), cmd.Args().Slice())
			return result
		},
	}
}

func TestFlags(t *testing.T) {
	for line, want := range map[string]string{
		"a b":                           "text 0 [a b]",
		"-format json -max-count 3 a":   "json 3 [a]",
		"a -format JSON b -max-count=3": "json 3 [a b]",
		"--format=Html a --max-count 3": "html 3 [a]",
		"help":                          "text 0 [help]",
		"a -- -format":                  "text 0 [a -format]",
	} {
		got := clitest.Run(t.Context(), echo(nil), strings.Fields(line)...)
		if got != (clitest.Result{Stdout: want + "\n"}) {
			t.Errorf("echo %s: got %+v, want %q", line, got, want)
		}
	}
}

func TestStatus(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, tt := range []struct {
		ctx    context.Context
		err    error
		status int
		stderr string
	}{
		{t.Context(), cli.ErrFindings, 1, ""},
		{t.Context(), cli.Findingsf("%d slower", 2), 1, "repool echo: 2 slower\n"},
		{t.Context(), errors.New("no disk"), 2, "repool echo: no disk\n"},
		{t.Context(), cli.Usagef("no URL"), 2, "repool echo: no URL\nRun 'repool help echo' for usage.\n"},
		{cancelled, fmt.Errorf("reading: %w", context.Canceled), 2, "repool echo: interrupted\n"},
	} {
		if got := clitest.Run(tt.ctx, echo(tt.err)); got.Status != tt.status || got.Stderr != tt.stderr {
			t.Errorf("%v: got %+v, want status %d and %q", tt.err, got, tt.status, tt.stderr)
		}
	}
}

func TestCommandLines(t *testing.T) {
	for _, tt := range []struct {
		line   string
		status int
		want   string // on standard output for status 0, else on standard error
	}{
		{"help", 0, "Examples:"},
		{"-h", 0, "repeat the arguments"},
		{"help echo", 0, "max-count"},
		{"echo -help", 0, "max-count"},
		{"echo a -h", 0, "max-count"},
		{"version", 0, "repool "},
		{"-version", 0, "repool "},
		{"version -format json", 0, `"version": 1,`},
		{"completion bash", 0, "complete "},
		{"completion zsh", 0, "compdef"},
		{"echo --max --generate-shell-completion", 0, "--max-count"},
		{"completion --generate-shell-completion", 0, "zsh"},
		{"--generate-shell-completion", 0, "echo:repeat"},
		{"", 2, "name a command"},
		{"ehco", 2, `unknown command "ehco"`},
		{"help ehco", 2, "ehco"},
		{"-nope", 2, "-nope"},
		{"echo -nope", 2, "-nope"},
		{"echo -format", 2, "needs an argument"},
		{"echo -format xml", 2, "want text, json or html"},
		{"version now", 2, "no arguments"},
		{"completion csh", 2, "needs a shell"},
	} {
		var stdout, stderr strings.Builder
		status := cli.Run(t.Context(), []*cli.Command{echo(nil)}, strings.Fields(tt.line), &stdout, &stderr)
		said, silent := stdout.String(), stderr.String()
		if tt.status != 0 {
			said, silent = silent, said
		}
		if status != tt.status || !strings.Contains(said, tt.want) || silent != "" {
			t.Errorf("repool %s: status %d\nstdout: %s\nstderr: %s\nwant status %d and %q",
				tt.line, status, &stdout, &stderr, tt.status, tt.want)
		}
	}
}

func TestCompletionKeepsTheDashesTyped(t *testing.T) {
	for line, want := range map[string]string{
		"-max":    "-max-count",
		"a --max": "--max-count",
		"-fo":     "-format",
		"-format": "",
		"a":       "",
	} {
		got := clitest.Run(t.Context(), echo(nil), strings.Fields(line+" --generate-shell-completion")...)
		if offer, _, _ := strings.Cut(got.Stdout, ":"); offer != want || got.Status != 0 {
			t.Errorf("echo %s: got %+v, want %q", line, got, want)
		}
	}
}

func TestSuggestions(t *testing.T) {
	for line, want := range map[string]string{
		"ecoh":                 "did you mean echo?",
		"Version":              "did you mean version?",
		"echo -fromat json":    "did you mean -format?",
		"echo --maxcount=3":    "did you mean -max-count?",
		"echo -count 3":        "did you mean -max-count?",
		"echo -zebra":          "-zebra\n",
		"echo -Hkey:secret":    "-Hkey\n",
		"http://ann:secret@a/": `unknown command "http"`,
	} {
		var stderr strings.Builder
		if status := cli.Run(t.Context(), []*cli.Command{echo(nil)}, strings.Fields(line), &stderr, &stderr); status != 2 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: status %d and %q, want %q", line, status, &stderr, want)
		}
	}
}
