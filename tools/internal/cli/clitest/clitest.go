// Package clitest runs one command of repool inside a test.
package clitest

import (
	"context"
	"strings"
	"sync"

	"github.com/repool/repool/tools/internal/cli"
)

// A Result is what a user would have seen.
type Result struct {
	Status         int
	Stdout, Stderr string
}

// Run runs "repool NAME args...", where NAME is the name of cmd. Each call
// needs a new cmd.
func Run(ctx context.Context, cmd *cli.Command, args ...string) Result {
	var stdout, stderr output
	status := cli.Run(ctx, []*cli.Command{cmd}, append([]string{cmd.Name}, args...), &stdout, &stderr)
	return Result{status, stdout.String(), stderr.String()}
}

// An output takes writes from several goroutines, as a file does.
type output struct {
	mu   sync.Mutex
	text strings.Builder // guarded by mu
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
