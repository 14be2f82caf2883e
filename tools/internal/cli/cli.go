// Package cli holds what the commands of repool share: exit statuses, the
// -format flag and the JSON writer.
//
// A job's package exposes Command() *cli.Command. Its action writes results to
// cmd.Writer and progress to cmd.ErrWriter, and says how it ended by its error:
// nil, [ErrFindings], or anything else for a job that could not be done.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	urfave "github.com/urfave/cli/v3"
)

// The parts of the command-line library that jobs use, so that they need only
// one import named cli.
type (
	// Command is one command with its flags and its action.
	Command = urfave.Command
	// Flag is any flag.
	Flag = urfave.Flag
	// BoolFlag is a flag without a value.
	BoolFlag = urfave.BoolFlag
	// DurationFlag is a flag that takes a duration.
	DurationFlag = urfave.DurationFlag
	// FloatFlag is a flag that takes a number.
	FloatFlag = urfave.FloatFlag
	// IntFlag is a flag that takes an integer.
	IntFlag = urfave.IntFlag
	// StringFlag is a flag that takes text.
	StringFlag = urfave.StringFlag
	// StringSliceFlag is a flag that may be repeated.
	StringSliceFlag = urfave.StringSliceFlag
)

// The exit statuses.
const (
	ExitOK       = 0 // success
	ExitFindings = 1 // findings, or a missed threshold
	ExitFailure  = 2 // the job could not be done
)

// ErrFindings ends a command with [ExitFindings] and prints nothing more.
// [Findingsf] does the same with a message.
var ErrFindings = errors.New("findings")

// Findingsf returns an error that ends a command with [ExitFindings], after
// its message is printed on standard error.
func Findingsf(format string, args ...any) error {
	return &findingsError{fmt.Sprintf(format, args...)}
}

type findingsError struct{ message string }

func (e *findingsError) Error() string { return e.message }
func (e *findingsError) Unwrap() error { return ErrFindings }

// Usagef returns an error for a wrong command line. It ends a command with
// [ExitFailure], and points to the command's help.
func Usagef(format string, args ...any) error {
	return &usageError{fmt.Errorf(format, args...)}
}

type usageError struct{ error }

func (e *usageError) Unwrap() error { return e.error }

// Run runs the one of commands that args name, and returns the exit status.
// The arguments do not include the program's name. A command runs only once.
func Run(ctx context.Context, commands []*Command, args []string, stdout, stderr io.Writer) int {
	root := newRoot(commands, args)
	root.Writer, root.ErrWriter = stdout, stderr
	err := root.Run(ctx, append([]string{root.Name}, args...))
	if err == nil {
		return ExitOK
	}

	name, help := root.Name, root.Name+" help"
	for _, c := range commands {
		if len(args) > 0 && c.HasName(args[0]) {
			name, help = name+" "+c.Name, help+" "+c.Name
		}
	}
	if errors.Is(err, ErrFindings) {
		if err != ErrFindings { //nolint:errorlint // Only the bare sentinel has nothing to say.
			fmt.Fprintf(stderr, "%s: %v\n", name, err)
		}
		return ExitFindings
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintf(stderr, "%s: %v\n", name, err)
	if _, ok := errors.AsType[*usageError](err); ok {
		fmt.Fprintf(stderr, "Run '%s' for usage.\n", help)
	}
	return ExitFailure
}
