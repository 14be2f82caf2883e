// Repool finds where reuse pays in a Go program, checks that pools are used
// correctly, and proves the gain. Run "repool help" for its commands.
package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/repool/repool/tools/internal/advise"
	"github.com/repool/repool/tools/internal/bench"
	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/load"
	"github.com/repool/repool/tools/internal/report"
	"github.com/repool/repool/tools/internal/test"
	"github.com/repool/repool/tools/internal/vet"
)

func main() {
	test.RunAsTool()
	if vet.IsToolCall(os.Args[1:]) {
		vet.RunAsTool()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first Ctrl-C lets the command clean up; a second one ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run runs the command that args name and returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	commands := []*cli.Command{advise.Command(), bench.Command(), load.Command(), report.Command(), test.Command(), vet.Command()}
	return cli.Run(ctx, commands, args, stdout, stderr)
}
