package bench

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/progress"
)

// A session is one use of the command. One goroutine drives it.
type session struct {
	options
	result   *result.Result
	progress *progress.Line
	scratch  string // holds every temporary file, those of child processes too
	random   *rand.Rand
	now      func() time.Time
	execute  func(context.Context, invocation) ([]reading, error)

	twoTrees  bool
	tripwires []*binary // see Settings.Tripwire
	members   []*member // in step with result.Benchmarks
	groups    []*group
	deadline  time.Time
}

func newSession(o options, stderr io.Writer) *session {
	s := &session{
		options: o, result: result.New(), progress: progress.New(stderr),
		random: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), now: time.Now,
	}
	s.execute = s.executeBinary
	s.result.Paired, s.result.Margin = true, o.margin
	return s
}

// run fills in s.result, as far as it gets.
func (s *session) run(ctx context.Context, build func(context.Context) ([]*binary, error)) (err error) {
	defer s.progress.Clear()
	if s.scratch, err = os.MkdirTemp("", "repool-"); err != nil {
		return err
	}
	defer func() {
		if err := os.RemoveAll(s.scratch); err != nil {
			s.result.Warnf("cannot remove the temporary files: %v", err)
		}
	}()
	if s.scratch, err = filepath.Abs(s.scratch); err != nil {
		return err
	}
	if err := os.Mkdir(s.temp(), 0o777); err != nil {
		return err
	}
	for _, n := range s.procs {
		if n > runtime.NumCPU() {
			s.result.Warnf("-cpu %d is above this machine's core count of %d, so it measures sharing cores, not scaling", n, runtime.NumCPU())
		}
	}
	binaries, err := build(ctx)
	if err != nil {
		return err
	}
	return s.measure(ctx, binaries)
}

// measure does all that follows the build.
func (s *session) measure(ctx context.Context, binaries []*binary) error {
	start := s.now()
	s.deadline = start.Add(s.budget)
	if err := s.plan(ctx, binaries); err != nil {
		return err
	}
	s.warnOfBudget()
	err := s.runRounds(ctx)
	s.result.Elapsed = s.now().Sub(start)
	s.conclude(err == nil)
	return err
}

// environ returns the environment for a child process. What the child leaves in
// its temporary directory when it is killed goes away with s.scratch.
func (s *session) environ(dir string, more ...string) []string {
	env := append(os.Environ(), "PWD="+dir)
	for _, name := range []string{"TMPDIR", "TMP", "GOTMPDIR"} {
		env = append(env, fmt.Sprintf("%s=%s", name, s.temp()))
	}
	return append(env, more...)
}

func (s *session) temp() string { return filepath.Join(s.scratch, "t") }
