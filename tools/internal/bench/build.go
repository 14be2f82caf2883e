package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/version"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/bench/checkout"
	"github.com/repool/repool/tools/internal/bench/golist"
	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/proc"
)

// A tree is the source of one side: the working tree, or the copy of a commit.
type tree struct {
	side     string // result.BaseSide or WorkSide; empty without -base
	label    string // for messages
	dir      string // where the go command runs
	env      []string
	patterns []string
	overlay  map[string][]byte // files that are built in place of those on disk
	goEnv    struct{ GOVERSION, GOWORK, GOFLAGS, GOMODCACHE string }
}

// A binary is the compiled tests of one package in one tree.
type binary struct {
	tree *tree
	pkg  string // the import path; on both sides, that in the working tree
	dir  string // the package's directory, where its benchmarks expect to run
	path string

	injected bool // it writes its results to a file; see inject.go
}

// build compiles the benchmarks of each side.
func (s *session) build(ctx context.Context) ([]*binary, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	work := &tree{label: "the working tree", dir: dir, env: s.environ(dir), patterns: s.packages}
	if err := work.readGoEnv(ctx); err != nil {
		return nil, err
	}
	if s.base == "" {
		return s.buildTree(ctx, work, alignment(work))
	}

	s.progress.Showf("checking out %s", s.base)
	copied, err := checkout.New(ctx, dir, s.base, s.scratch)
	if err != nil {
		return nil, err
	}
	base, err := s.baseTree(ctx, work, copied)
	if err != nil {
		return nil, fmt.Errorf("cannot build %s: %w", s.base, err)
	}
	binaries, err := s.buildSides(ctx, base, work)
	// A package is the same one in both when its directory is, even if the module was renamed.
	names := map[string]string{}
	for _, b := range binaries {
		if b.tree == work {
			names[copied.Move(b.dir)] = b.pkg
		}
	}
	for _, b := range binaries {
		if name, ok := names[b.dir]; ok && b.tree == base {
			b.pkg = name
		}
	}
	return binaries, err
}

// buildSides compiles two trees in the same way, to compare work against base.
func (s *session) buildSides(ctx context.Context, base, work *tree) ([]*binary, error) {
	base.side, work.side = result.BaseSide, result.WorkSide
	s.twoTrees, s.result.A, s.result.B = true, base.label, work.label
	if a, b := base.goEnv.GOVERSION, work.goEnv.GOVERSION; a != b {
		s.result.Warnf("the sides ask for different toolchains: %s and %s", a, b)
	}
	flags := alignment(work, base)
	after, err := s.buildTree(ctx, work, flags)
	if err != nil {
		return nil, err
	}
	before, err := s.buildTree(ctx, base, flags)
	return append(before, after...), err
}

func (s *session) baseTree(ctx context.Context, work *tree, copied *checkout.Checkout) (*tree, error) {
	gowork, err := copied.Relocate(work.goEnv.GOWORK)
	if err != nil {
		return nil, err
	}
	base := &tree{label: s.base, dir: copied.Dir, env: s.environ(copied.Dir, "GOWORK="+gowork)}
	if !strings.HasPrefix(copied.Commit, s.base) {
		base.label = fmt.Sprintf("%s (%.7s)", s.base, copied.Commit)
	}
	for _, pattern := range s.packages {
		base.patterns = append(base.patterns, copied.Move(pattern))
	}
	return base, base.readGoEnv(ctx)
}

// alignment returns the flag that starts every function on a cache line, where
// all the trees can use it. Without it, an edit in one function moves the others
// against the cache lines, which alone changes the speed of a tight loop.
func alignment(trees ...*tree) []string {
	for _, t := range trees {
		release, _, _ := strings.Cut(t.goEnv.GOVERSION, " ")
		if version.Compare(release, "go1.25") < 0 || strings.Contains(t.goEnv.GOFLAGS, "-ldflags") {
			return nil
		}
	}
	return []string{"-ldflags=-funcalign=64"}
}

func (t *tree) goCommand(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = t.dir, t.env
	return proc.Output(ctx, cmd)
}

func (t *tree) readGoEnv(ctx context.Context) error {
	out, err := t.goCommand(ctx, "env", "-json", "GOVERSION", "GOWORK", "GOFLAGS", "GOMODCACHE")
	if err != nil {
		return err
	}
	return json.Unmarshal(out, &t.goEnv)
}

func (s *session) buildTree(ctx context.Context, t *tree, flags []string) ([]*binary, error) {
	var tags []string
	if s.tags != "" {
		tags = []string{"-tags=" + s.tags}
	}
	s.result.Machine.Go = cmp.Or(s.result.Machine.Go, t.goEnv.GOVERSION)
	overlay, err := golist.OverlayFlags(s.scratch, t.overlay)
	if err != nil {
		return nil, err
	}
	packages, err := t.list(ctx, slices.Concat(tags, overlay))
	if err != nil {
		return nil, fmt.Errorf("cannot build %s: %w", t.label, err)
	}
	var binaries []*binary
	for i, p := range packages {
		s.progress.Showf("building %s in %s", p.ImportPath, t.label)
		b := &binary{tree: t, pkg: p.ImportPath, dir: p.Dir, path: filepath.Join(s.scratch, fmt.Sprintf("%s%d.test.exe", t.side, i))}
		injection := t.injection(p)
		b.injected = injection != nil
		if overlay, err = golist.OverlayFlags(s.scratch, t.overlay, injection); err != nil {
			return nil, err
		}
		names := p.Names(t.patterns, slices.Collect(maps.Keys(injection))...)
		if _, err := t.goCommand(ctx, slices.Concat([]string{"test", "-c", "-vet=off", "-o", b.path}, tags, flags, overlay, names)...); err != nil {
			return nil, fmt.Errorf("cannot build %s in %s:\n%w", p.ImportPath, t.label, err)
		}
		binaries = append(binaries, b)
	}
	return binaries, nil
}

// list returns the packages that have benchmarks.
func (t *tree) list(ctx context.Context, flags []string) ([]golist.Package, error) {
	out, err := t.goCommand(ctx, golist.Args(flags, t.patterns)...)
	if err != nil {
		return nil, err
	}
	// A package that the commit does not have yet is no error.
	return golist.Benchmarked(out, t.side == result.BaseSide)
}
