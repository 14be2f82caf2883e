// Package driver loads Go packages and runs an analyzer on them.
//
// It does what go/analysis/checker does, in a fraction of the time and memory:
// a package's syntax is dropped as soon as it has been analyzed, and the bodies
// of the standard library's functions are not type-checked at all.
package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/repool/repool/tools/internal/proc"
)

// A Config says which packages to load.
type Config struct {
	Dir      string // absolute
	Patterns []string
	Tags     string
	Tests    bool
	Overlay  map[string][]byte // the content of files, by absolute path
	// Broken, if not nil, is told the files of each package that does not
	// compile, which is then no error. It is called on one goroutine.
	Broken func(files []string)
}

// Go runs the go command in the directory and returns its output.
func (cfg *Config) Go(ctx context.Context, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir = cfg.Dir
	out, err := proc.Output(ctx, cmd)
	return strings.TrimSpace(string(out)), err
}

// ReadFile returns the content of a file as the packages see it.
func (cfg *Config) ReadFile(name string) ([]byte, error) {
	if data, ok := cfg.Overlay[name]; ok {
		return data, nil
	}
	return os.ReadFile(name)
}

// list returns the packages to report on. Of one that has tests, that is the
// variant with its test files.
func (cfg *Config) list(ctx context.Context) ([]*packages.Package, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("the go command is needed to find packages, and it is not in PATH")
	}
	patterns := cfg.expand(ctx)
	roots, err := cfg.load(ctx, packages.NeedName|packages.NeedFiles|packages.NeedCompiledGoFiles|packages.NeedImports|
		packages.NeedDeps|packages.NeedModule|packages.NeedTypesSizes|packages.NeedForTest, patterns)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil || len(roots) == 0 || len(roots[0].Errors) > 0 {
		if places, _ := cfg.Go(ctx, "env", "GOMOD", "GOWORK"); places == os.DevNull || strings.HasSuffix(places, os.DevNull+"\noff") {
			return nil, fmt.Errorf("%s is not inside a Go module; run this in a folder with a go.mod, or name one with -C", cfg.Dir)
		}
	}
	if err != nil {
		return nil, err
	}
	if cfg.Broken == nil {
		if len(roots) == 0 {
			return nil, fmt.Errorf("%s matches no packages", strings.Join(cfg.Patterns, " "))
		}
		if err := cfg.checkEachMatches(ctx, patterns, roots); err != nil {
			return nil, err
		}
	}
	tested := make(map[string]bool)
	for _, p := range roots {
		tested[p.ForTest+".test"] = true
		tested[p.PkgPath] = tested[p.PkgPath] || p.ForTest == p.PkgPath
	}
	return slices.DeleteFunc(roots, func(p *packages.Package) bool { return p.ForTest == "" && tested[p.PkgPath] }), nil
}

func (cfg *Config) load(ctx context.Context, mode packages.LoadMode, patterns []string) ([]*packages.Package, error) {
	roots, err := packages.Load(&packages.Config{
		Context: ctx, Dir: cfg.Dir, Tests: cfg.Tests, Overlay: cfg.Overlay, BuildFlags: cfg.flags(), Mode: mode,
	}, patterns...)
	if err == nil || ctx.Err() != nil {
		return roots, ctx.Err()
	}
	if _, said, found := strings.Cut(err.Error(), "stderr: "); found {
		err = errors.New(strings.TrimSpace(said))
	}
	return nil, err
}

// expand returns the patterns, with ./... at the top of a workspace that is no
// module itself replaced by the modules there. The go command refuses that one.
func (cfg *Config) expand(ctx context.Context) []string {
	i := slices.Index(cfg.Patterns, "./...")
	if _, err := os.Stat(filepath.Join(cfg.Dir, "go.mod")); i < 0 || err == nil {
		return cfg.Patterns
	}
	if mod, err := cfg.Go(ctx, "env", "GOMOD"); err != nil || mod != os.DevNull {
		return cfg.Patterns
	}
	dirs, _ := cfg.Go(ctx, "list", "-m", "-f", "{{.Dir}}") // on failure, loading says why
	var inside []string
	for dir := range strings.Lines(dirs) {
		if rel, err := filepath.Rel(cfg.Dir, strings.TrimSpace(dir)); err == nil && filepath.IsLocal(rel) {
			inside = append(inside, "./"+filepath.ToSlash(rel)+"/...")
		}
	}
	if inside == nil {
		return cfg.Patterns
	}
	return slices.Concat(cfg.Patterns[:i], inside, cfg.Patterns[i+1:])
}

// checkEachMatches finds a pattern that matches nothing. The go command lists a
// package without files for a plain one, and only warns of one with a wildcard.
func (cfg *Config) checkEachMatches(ctx context.Context, expanded []string, roots []*packages.Package) error {
	for _, p := range roots {
		if p.Name == "" && len(p.GoFiles) == 0 && len(p.Errors) > 0 {
			return fmt.Errorf("%s matches no packages: %s%s", p.ID, p.Errors[0].Msg, cfg.hint(p))
		}
	}
	if len(cfg.Patterns) < 2 {
		return nil
	}
	var warnings bytes.Buffer
	cmd := exec.Command("go", slices.Concat([]string{"list", "-e", "-find"}, cfg.flags(), []string{"--"}, expanded)...)
	cmd.Dir, cmd.Stderr = cfg.Dir, &warnings
	_ = proc.Run(ctx, cmd) // any other trouble shows in the packages
	for _, pattern := range cfg.Patterns {
		if strings.Contains(warnings.String(), fmt.Sprintf("%q matched no packages", pattern)) {
			return fmt.Errorf("%s matches no packages", pattern)
		}
	}
	return nil
}

// hint suggests what was meant by the pattern that gave a package without files.
func (cfg *Config) hint(p *packages.Package) string {
	switch info, err := os.Stat(filepath.Join(cfg.Dir, p.ID)); {
	case len(p.IgnoredFiles) > 0:
		return "; try -tags or GOOS"
	case err != nil || !info.IsDir():
		return ""
	case strings.HasPrefix(p.ID, "."):
		return "; for the packages below it, write " + p.ID + "/..."
	}
	return "; for the folder, write ./" + p.ID
}

func (cfg *Config) flags() []string {
	if cfg.Tags == "" {
		return nil // so that GOFLAGS counts
	}
	return []string{"-tags=" + cfg.Tags}
}

// Short returns a file's path relative to the directory, if it is inside it.
func (cfg *Config) Short(file string) string {
	if rel, err := filepath.Rel(cfg.Dir, file); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return file
}
