package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/proc"
)

// An invocation is one start of a test binary.
type invocation struct {
	binary *binary
	name   string // of the one benchmark to run; empty for all that match -bench
	procs  int    // 0: the default
	pace
}

// A reading is one result that a test binary printed.
type reading struct {
	name string // without a suffix for GOMAXPROCS
	result.Sample
}

var errHung = errors.New("hung")

// executeBinary runs the binary and returns its results.
func (s *session) executeBinary(ctx context.Context, in invocation) ([]reading, error) {
	procs := cmp.Or(in.procs, runtime.GOMAXPROCS(0))
	cmd := exec.Command(in.binary.path, "-test.run=^$", "-test.benchmem", "-test.paniconexit0",
		"-test.benchtime="+strconv.Itoa(in.iterations)+"x", "-test.count="+strconv.Itoa(in.stints), "-test.cpu="+strconv.Itoa(procs))
	if in.name == "" {
		// With -v, each benchmark is named before it has a chance to hang.
		cmd.Args = append(cmd.Args, "-test.bench="+s.pattern, "-test.v")
	} else {
		cmd.Args = append(cmd.Args, "-test.bench="+exactly(in.name))
	}
	cmd.Dir, cmd.Env = in.binary.dir, s.environ(in.binary.dir)
	if in.procs > 0 {
		cmd.Env = append(cmd.Env, "GOMAXPROCS="+strconv.Itoa(procs)) // for code that reads it at start-up
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watchdog := time.AfterFunc(s.timeout, func() { stop(errHung) })
	defer watchdog.Stop()

	// The callbacks run on the goroutine that copies the output, which proc.Run waits for.
	var readings []reading
	var failed bool
	current := in.name
	out := &output{scanner: result.Scanner{Better: s.result.Better, OnBad: func(int) {}}}
	out.scanner.OnStart = func(name string) {
		switch {
		case failed:
			stop(errors.New("failed"))
		case in.name == "":
			current, out.excerpt = name, proc.Excerpt{}
			watchdog.Reset(s.timeout)
		}
	}
	out.scanner.OnFail = func(string) { failed = true }
	out.scanner.OnSample = func(name string, sample result.Sample) {
		if name = strings.TrimSuffix(name, result.ProcsSuffix(procs)); in.name == "" || name == in.name {
			readings = append(readings, reading{name, sample})
			watchdog.Reset(s.timeout)
		}
	}
	cmd.Stdout, cmd.Stderr = out, out
	err := proc.Run(ctx, cmd)

	if m := out.scanner.Machine; s.result.Machine.GOOS == "" {
		m.Go = s.result.Machine.Go
		s.result.Machine = m
	}
	who := fmt.Sprintf("%s of %s in %s", cmp.Or(current, "the test binary"), in.binary.pkg, in.binary.tree.label)
	said := strings.TrimRight(out.excerpt.String(), " \t\r\n")
	switch {
	case errors.Is(err, errHung) && !failed:
		return nil, fmt.Errorf("%s hangs: it timed out with no result after %v; if it is only slow, raise -timeout", who, s.timeout)
	case failed: // the exit status misses a failure in a repeat
		return nil, fmt.Errorf("%s failed:\n%s", who, said)
	case err != nil:
		return nil, fmt.Errorf("%s failed (%w):\n%s", who, err, said)
	case in.name != "" && len(readings) == 0:
		return nil, fmt.Errorf("%s gave no result this time; its name, and whether it skips, must not change from run to run:\n%s", who, said)
	}
	return readings, nil
}

// output reads what a test binary prints, and keeps some for a message.
type output struct {
	scanner result.Scanner
	excerpt proc.Excerpt
}

func (o *output) Write(p []byte) (int, error) {
	// By lines, since reading one may start the excerpt anew.
	for line := range strings.Lines(string(p)) {
		_, _ = o.excerpt.Write([]byte(line))
		_, _ = o.scanner.Write([]byte(line))
	}
	return len(p), nil
}

// exactly returns the pattern for -test.bench that matches one name.
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}
