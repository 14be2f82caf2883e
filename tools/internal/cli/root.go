package cli

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"
)

const description = `repool works on any Go code, with plain sync.Pool too. Flags take one dash or
two, before or after the arguments.

Examples:
  repool advise http://localhost:6060 -for 30s   where would reuse pay?
  repool vet ./...                               is this use of pools safe?
  repool test ./...                              do the tests reach a pool bug?
  repool bench -base main -bench Encode ./codec  is it really faster?
  repool load -rate 5000 -for 60s URL            how does it behave under load?
  repool report saved.json -format html          show saved results again
  repool help vet                                one command's flags and examples

Exit status: 0 for success, 1 for findings or a missed threshold, 2 when the
job could not be done.`

func newRoot(commands []*Command, args []string) *Command {
	root := &Command{
		Name:                  "repool",
		Usage:                 "find where reuse pays, check that it is safe, and prove the gain",
		Description:           description,
		Commands:              append(slices.Clone(commands), versionCommand()),
		EnableShellCompletion: true,
		ShellComplete:         completer(args),
		Flags:                 []Flag{&BoolFlag{Name: "version", Usage: "print the version", Local: true}},
		Action:                withoutCommand,
		OnUsageError:          onUsageError,
		// Run turns errors into statuses; the library would exit the process.
		ExitErrHandler: func(context.Context, *Command, error) {},
		ConfigureShellCompletionCommand: func(c *Command) {
			c.Hidden = false
			c.Usage = "print a completion script for bash, zsh, fish or pwsh"
			c.OnUsageError = onUsageError
			c.Action = func(context.Context, *Command) error {
				return Usagef("completion needs a shell: bash, zsh, fish or pwsh")
			}
		},
	}
	for _, c := range root.Commands {
		c.OnUsageError = onUsageError
		c.ShellComplete = root.ShellComplete
		// "help" is a fair name for a package or a file.
		c.HideHelpCommand = true
		// With -h, the library takes the first argument for a help topic.
		c.CommandNotFound = func(ctx context.Context, c *Command, _ string) {
			_ = urfave.ShowCommandHelp(ctx, root, c.Name) // the topic exists
		}
	}
	return root
}

func onUsageError(_ context.Context, cmd *Command, err error, _ bool) error {
	if typed, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		// What follows the name may be a secret, as in -H"Authorization: …".
		typed = word.FindString(typed)
		var names []string
		for _, f := range cmd.VisibleFlags() {
			names = append(names, f.Names()...)
		}
		err = fmt.Errorf("flag provided but not defined: -%s%s", typed, didYouMean("-", typed, names))
	}
	return &usageError{err}
}

// withoutCommand handles a command line that names no known command.
func withoutCommand(_ context.Context, root *Command) error {
	if root.Bool("version") {
		return writeVersion(root, Text)
	}
	var names []string
	for _, c := range root.VisibleCommands() {
		names = append(names, c.Name)
	}
	if !root.Args().Present() {
		return Usagef("name a command: %s", strings.Join(names, ", "))
	}
	typed := word.FindString(root.Args().First())
	return Usagef("unknown command %q; the commands are %s%s", typed, strings.Join(names, ", "), didYouMean("", typed, names))
}

func versionCommand() *Command {
	return &Command{
		Name:  "version",
		Usage: "print the version",
		Flags: []Flag{FormatFlag()},
		Action: func(_ context.Context, cmd *Command) error {
			if cmd.Args().Present() {
				return Usagef("version takes no arguments")
			}
			return writeVersion(cmd, Format(cmd))
		},
	}
}

func writeVersion(cmd *Command, format string) error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if format == JSON {
		return WriteJSON(cmd.Writer, struct {
			Version  int    `json:"version"`
			Repool   string `json:"repool"`
			Go       string `json:"go"`
			Platform string `json:"platform"`
		}{JSONVersion, Version(), runtime.Version(), platform})
	}
	_, err := fmt.Fprintf(cmd.Writer, "repool %s %s %s\n", Version(), runtime.Version(), platform)
	return err
}

// Version returns the version of the module that this program was built from,
// or "(devel)".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
