package fix

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"

	"github.com/repool/repool/tools/internal/bench/golist"
	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/test"
)

const failedBefore = "even without the change, "

// test runs "repool test" on the packages that a patch changes, and on those with
// the benchmarks. It returns what is wrong, or "".
func (s *session) test(ctx context.Context, p *patch) (failure string, err error) {
	if failure, err = s.testOnce(ctx, p, p.dirs()); failure == "" || err != nil {
		return "", err
	}
	before, err := s.testOnce(ctx, new(patch), p.dirs())
	if before != "" {
		return failedBefore + before, err
	}
	return "with the change, " + failure, err
}

func (s *session) testOnce(ctx context.Context, p *patch, dirs []string) (failure string, err error) {
	flags, cleanUp, err := s.testFlags(p)
	if err != nil {
		return "", err
	}
	defer cleanUp()
	r, err := test.Run(ctx, test.Options{Args: slices.Concat(flags, s.Packages, dirs), Stderr: s.Stderr})
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot run the tests: %w", err)
	case len(r.Findings) > 0:
		f := r.Findings[0]
		return fmt.Sprintf("repool test finds %s at %s:%d", f.Kind, f.File, f.Line), nil
	case len(r.Failed) > 0 && r.Failed[0].Name != "":
		return r.Failed[0].Name + " fails under repool test", nil
	case len(r.Failed) > 0:
		return "the tests of " + r.Failed[0].Package + " fail under repool test", nil
	case len(r.Unfinished) > 0:
		return "the tests of " + r.Unfinished[0] + " do not finish under repool test", nil
	}
	return "", nil
}

// testFlags returns the flags with which go test builds a patch.
func (s *session) testFlags(p *patch) (flags []string, cleanUp func(), err error) {
	dir, err := os.MkdirTemp("", "repool-fix-")
	if err != nil {
		return nil, nil, err
	}
	cleanUp = func() { _ = os.RemoveAll(dir) } // it is the system's temporary folder
	if flags, err = golist.OverlayFlags(dir, p.changes.Overlay()); err != nil {
		cleanUp()
		return nil, nil, err
	}
	if s.Tags != "" {
		flags = append(flags, "-tags="+s.Tags)
	}
	return append(flags, "-timeout="+s.Timeout.String()), cleanUp, nil
}

var failureLine = regexp.MustCompile(`(?m)^\s*--- FAIL: \S+|^FAIL\t\S+`)

// testModule runs plain go test on all of a module whose go line rises. That
// changes the meaning of loop variables, GODEBUG's defaults and what go vet
// checks, in every package. It returns what the patch breaks, or "".
func (s *session) testModule(ctx context.Context, m *requirement, p *patch) (refusal string, err error) {
	s.progress.Printf("Testing the whole module, since its go line rises to %s", m.goLine)
	after, err := s.goTest(ctx, m, p)
	if after == "" || err != nil {
		return "", err
	}
	before, err := s.goTest(ctx, m, new(patch))
	if err != nil {
		return "", err
	}
	known := failureLine.FindAllString(before, -1)
	if before != "" && !slices.ContainsFunc(failureLine.FindAllString(after, -1), func(f string) bool { return !slices.Contains(known, f) }) {
		return "", nil
	}
	return fmt.Sprintf("repool needs the line \"go %s\" in go.mod, and with that go test ./... fails: %s", m.goLine, firstComplaint(after)), nil
}

// goTest returns the output of the module's tests if they fail.
func (s *session) goTest(ctx context.Context, m *requirement, p *patch) (string, error) {
	flags, cleanUp, err := s.testFlags(p)
	if err != nil {
		return "", err
	}
	defer cleanUp()
	var out bytes.Buffer
	cmd := exec.Command("go", slices.Concat([]string{"test"}, flags, []string{"./..."})...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = m.dir, &out, &out
	err = proc.Run(ctx, cmd)
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return out.String() + err.Error(), nil
	}
	return "", err
}
