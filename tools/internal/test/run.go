// Package test is the command that runs a project's tests while it watches their
// pools. Package patch builds the tests, and package watch runs inside them.
package test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/progress"
	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/test/patch"
)

// watchTag makes repool's own pools call the watch.
const watchTag = "repooltest"

// RunAsTool must come first in the main function, or TestMain, of a program that
// calls [Run]: the go command starts that program again for each step of the
// build. Then RunAsTool does the step and exits. Otherwise it returns.
func RunAsTool() { patch.RunAsTool() }

// Options say which tests to run.
type Options struct {
	Dir    string    // the working folder; empty for the current one
	Args   []string  // the flags and packages, as for "go test"
	Stdout io.Writer // for what the tests print; may be nil
	Stderr io.Writer // for progress, and the go command's warnings; may be nil
}

// Run runs the tests, and returns the misuse of pools that they reach and the
// failures. An error means that it could not. If only some packages do not
// build, it returns the result for the others beside the error.
func Run(ctx context.Context, o Options) (*Result, error) {
	args, err := parseArgs(o.Args)
	if err != nil {
		return nil, err
	}
	return run(ctx, o, args)
}

// A session is one run of the command.
type session struct {
	tools          *toolchain
	args           testArgs
	build          []string // the flags that build the watch in
	temp           string
	began          time.Time
	stdout, stderr io.Writer

	logs   logs
	races  []race // at watched Puts
	result Result
}

func run(ctx context.Context, o Options, args testArgs) (*Result, error) {
	s, err := newSession(ctx, o, args)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(s.temp)

	var failed []*transcript
	ran := false
	broken := s.goTest(ctx, s.args, true, func(t *transcript) {
		if ran = ran || t.ran; t.ran && t.failed {
			failed = append(failed, t)
		} else {
			s.print(t.raw)
		}
	})
	switch {
	case ctx.Err() != nil || broken != nil && !ran:
		return nil, cmp.Or(broken, context.Cause(ctx))
	case ran && s.logs.processes == 0:
		return nil, fmt.Errorf("no test binary watched its pools; does -exec drop the variable %s?", patch.LogsVariable)
	}
	if err := s.judge(ctx, failed); err != nil {
		return nil, err
	}
	// A race at a Put fails its test, and that is no matter of reuse.
	s.result.Excused = slices.DeleteFunc(s.result.Excused, func(t Test) bool {
		return slices.ContainsFunc(s.races, func(r race) bool { return t == Test{r.pkg, r.test} })
	})
	src, err := newSource(ctx, s.tools, s.args, s.logs.incidents)
	if err != nil {
		return nil, err
	}
	s.result.Findings = src.findings(slices.DeleteFunc(explain(s.logs.incidents, s.races), s.expectedBack))
	s.result.Pools = src.pools(s.logs.tallies)
	return &s.result, broken
}

func newSession(ctx context.Context, o Options, args testArgs) (*session, error) {
	dir := args.get("C")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(o.Dir, dir)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s", dir)
	}
	s := &session{
		args: args.without("C"), began: time.Now(), stdout: cmp.Or(o.Stdout, io.Discard), stderr: cmp.Or(o.Stderr, io.Discard),
		logs:   logs{lastTest: make(map[string]string)},
		result: Result{Header: saved.NewHeader("test"), Failed: []Test{}, dir: dir},
	}
	if s.tools, err = readToolchain(ctx, dir); err != nil {
		return nil, err
	}
	defaults, _ := parseArgs(strings.Fields(s.tools.Flags)) // "go test" refuses bad ones
	s.args.defaults = defaults.flags
	if s.build, err = patch.Flags(s.tools.Release); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.args.check(), s.tools.checkRace(), s.tools.checkLibrary(ctx, s.args)); err != nil {
		return nil, err
	}
	if s.temp, err = os.MkdirTemp("", "repool-test-"); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *session) print(text []byte) {
	_, _ = s.stdout.Write(text) // the command notices when it writes the result
}

// showProgress keeps a line up to date on a terminal, until hide is called.
func (s *session) showProgress(doing string, finished int) (hide func()) {
	if progress.Width(s.stderr) == 0 {
		return func() {}
	}
	return progress.New(s.stderr).Follow(func() string {
		return fmt.Sprintf("%s (%v; packages done: %d)", doing, time.Since(s.began).Truncate(time.Second), finished)
	})
}

// goTest runs "go test" once, with pools watched or as usual, and calls done for
// each package. A test that fails is no error.
func (s *session) goTest(ctx context.Context, args testArgs, watch bool, done func(*transcript)) error {
	logs, doing := "", "running failed packages again, with pools that reuse values"
	if watch {
		tags := strings.FieldsFunc(args.get("tags"), func(r rune) bool { return r == ',' || r == ' ' })
		args = args.with("tags", strings.Join(append(tags, watchTag), ","))
		logs, doing = filepath.Join(s.temp, "logs"), "building and running tests"
		if err := os.MkdirAll(logs, 0o700); err != nil {
			return err
		}
	}
	cmd := s.tools.command(args.line(s.build...)...)
	cmd.Env = append(cmd.Environ(), patch.LogsVariable+"="+logs)
	if os.Getenv("GOTMPDIR") == "" && !args.on("work") {
		cmd.Env = append(cmd.Env, "GOTMPDIR="+s.temp) // a go command that is killed leaves its files
	}
	var stderr bytes.Buffer
	var unbuilt []string
	finished, failed := 0, false
	hide := s.showProgress(doing, 0)
	split := &splitter{json: args.on("json"), open: make(map[string]*transcript), done: func(t *transcript) {
		if finished, failed = finished+1, failed || t.failed; t.failed && !t.ran {
			unbuilt = append(unbuilt, t.pkg)
		}
		if watch {
			s.races = append(s.races, slices.DeleteFunc(readRaces(t), func(r race) bool { return !r.atPut() })...)
		}
		hide()
		done(t)
		hide = s.showProgress(doing, finished)
	}}
	cmd.Stdout, cmd.Stderr = split, &stderr
	err := proc.Run(ctx, cmd)
	hide()
	s.print(split.rest())
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return err
	}
	if watch {
		if err := s.logs.read(logs); err != nil {
			return err
		}
	}
	said := strings.TrimSpace(stderr.String())
	switch {
	case unbuilt != nil:
		return fmt.Errorf("cannot build the tests of %s:\n%s", strings.Join(unbuilt, ", "), said)
	case err != nil && !failed:
		return fmt.Errorf("go test: %s", cmp.Or(said, err.Error()))
	}
	_, err = stderr.WriteTo(s.stderr)
	return err
}
