// Package proc runs child processes so that none outlives its job.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Run runs cmd, which comes from exec.Command, and waits for it. When cmd ends,
// or ctx does, it kills every process that cmd started, except one that made a
// process group of its own. If ctx ended first, it returns the context's cause.
//
// The child does not see the terminal's Ctrl-C: that is for the caller to turn
// into the end of ctx.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// A grandchild that holds the output open must not hold up Wait.
	cmd.WaitDelay = time.Second
	family, err := start(cmd)
	if err != nil {
		return err
	}
	defer family.release()

	killed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		family.kill()
		close(killed)
	})
	err = cmd.Wait()
	if !stop() {
		<-killed
		return context.Cause(ctx)
	}
	family.kill()
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// Output runs cmd as [Run] does and returns its standard output. When cmd fails,
// the error's text is what it wrote on standard error.
func Output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var stdout bytes.Buffer
	var stderr Excerpt
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := Run(ctx, cmd)
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		said := strings.TrimSpace(stderr.String())
		if said == "" {
			said = fmt.Sprintf("%s: %v", filepath.Base(cmd.Path), err)
		}
		err = &failure{said, err}
	}
	return stdout.Bytes(), err
}

type failure struct {
	said string
	exit error
}

func (f *failure) Error() string { return f.said }
func (f *failure) Unwrap() error { return f.exit }

// An Excerpt keeps the first and the last 4 KiB written to it, to quote the
// output of a process in a message. The zero value is ready to use.
type Excerpt struct {
	head, tail []byte
	total      int64
}

const excerptPart = 4 << 10

// Write never fails.
func (e *Excerpt) Write(p []byte) (int, error) {
	e.total += int64(len(p))
	n := min(len(p), excerptPart-len(e.head))
	e.head = append(e.head, p[:n]...)
	e.tail = append(e.tail, p[max(n, len(p)-excerptPart):]...)
	if extra := len(e.tail) - excerptPart; extra > 0 {
		e.tail = e.tail[:copy(e.tail, e.tail[extra:])]
	}
	return len(p), nil
}

// String returns what was kept, with a line that says how much was not.
func (e *Excerpt) String() string {
	if lost := e.total - int64(len(e.head)+len(e.tail)); lost > 0 {
		return fmt.Sprintf("%s\n[%d bytes left out]\n%s", e.head, lost, e.tail)
	}
	return string(e.head) + string(e.tail)
}
