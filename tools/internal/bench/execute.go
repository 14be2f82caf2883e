package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	extra time.Duration // added to -timeout, for a benchmark that is known to be slow
}

// A reading is one result of a test binary.
type reading struct {
	name string // without a suffix for GOMAXPROCS
	result.Sample
}

var errHung = errors.New("hung")

// executeBinary runs the binary and returns its results.
func (s *session) executeBinary(ctx context.Context, in invocation) ([]reading, error) {
	file, err := os.OpenFile(filepath.Join(s.scratch, "results"), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	procs := cmp.Or(in.procs, runtime.GOMAXPROCS(0))
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out := newOutput(in, file, s.result.Better, stop)
	cmd := s.command(in, procs, file.Name())
	cmd.Stdout, cmd.Stderr = out, out
	go watch(ctx, file, s.timeout+in.extra, stop)
	err = proc.Run(ctx, cmd)
	if _, failed := errors.AsType[*exec.ExitError](err); !failed && err != nil && !errors.Is(err, errHung) && !errors.Is(err, errFailed) {
		return nil, err
	}
	if err := out.collect(); err != nil {
		return nil, err
	}

	who := fmt.Sprintf("%s of %s in %s", cmp.Or(out.failed, out.current, "the test binary"), in.binary.pkg, in.binary.tree.label)
	switch {
	case out.failed != "": // the exit status misses a failure in a repeat
		return nil, fmt.Errorf("%s failed:\n%s", who, out.quote())
	case errors.Is(err, errHung):
		return nil, fmt.Errorf("%s hangs: it timed out with no result after %v; if it is only slow, raise -timeout", who, s.timeout)
	case err != nil:
		return nil, fmt.Errorf("%s failed (%w):\n%s", who, err, out.quote())
	}
	readings := s.readings(in, procs, out.results.Bytes())
	switch {
	case in.name == "" || len(readings) == in.stints:
		return readings, nil
	case !in.binary.injected:
		return nil, fmt.Errorf("%s prints text that cannot be told from its results; run it outside the module cache, and with no -overlay in GOFLAGS:\n%s", who, out.quote())
	}
	return nil, fmt.Errorf("%s gave no result this time; its name, and whether it skips, must not change from run to run:\n%s", who, out.quote())
}

func (s *session) command(in invocation, procs int, results string) *exec.Cmd {
	pattern := s.pattern
	if in.name != "" {
		pattern = exactly(in.name)
	}
	cmd := exec.Command(in.binary.path, "-test.run=^$", "-test.benchmem", "-test.paniconexit0", "-test.bench="+exactly(injectedName)+"|"+pattern,
		"-test.benchtime="+strconv.Itoa(in.iterations)+"x", "-test.count="+strconv.Itoa(in.stints), "-test.cpu="+strconv.Itoa(procs))
	if in.name == "" || !in.binary.injected {
		// With -v, each benchmark is named before it has a chance to hang, and what
		// it prints comes before the line of its result and not within it.
		cmd.Args = append(cmd.Args, "-test.v")
	}
	cmd.Dir, cmd.Env = in.binary.dir, s.environ(in.binary.dir, resultsVariable+"="+results)
	if in.procs > 0 {
		cmd.Env = append(cmd.Env, "GOMAXPROCS="+strconv.Itoa(procs)) // for code that reads it at start-up
	}
	return cmd
}

// readings returns the results that were asked for, out of what testing wrote.
func (s *session) readings(in invocation, procs int, text []byte) []reading {
	run := result.ReadRun(text)
	if s.result.Machine.GOOS == "" {
		run.Machine.Go = s.result.Machine.Go
		s.result.Machine = run.Machine
	}
	var readings []reading
	for _, b := range run.Benchmarks {
		if name := strings.TrimSuffix(b.Name, result.ProcsSuffix(procs)); in.name == "" || name == in.name {
			for _, sample := range b.Samples {
				readings = append(readings, reading{name, sample})
			}
		}
	}
	return readings
}

// watch calls stop once the file has not grown for the timeout, unless ctx ends first.
func watch(ctx context.Context, file *os.File, timeout time.Duration, stop context.CancelCauseFunc) {
	const looks = 8
	var size int64
	for quiet := 0; quiet < looks; quiet++ {
		select {
		case <-time.After(timeout / looks):
		case <-ctx.Done():
			return
		}
		if info, err := file.Stat(); err == nil && info.Size() > size {
			size, quiet = info.Size(), -1
		}
	}
	stop(errHung)
}

// exactly returns the pattern for -test.bench that matches one name.
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}
