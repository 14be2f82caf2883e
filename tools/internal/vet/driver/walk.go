package driver

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
)

// A Unit is a package that has been type-checked.
type Unit struct {
	*packages.Package      // with Fset, Types, Syntax and TypesInfo
	Root              bool // the patterns name it
}

// A job is the loading of one package. Its goroutine owns it until done is closed.
type job struct {
	pkg    *packages.Package
	root   bool
	done   chan struct{}
	types  *types.Package
	errs   []string
	failed bool // it or a dependency does not compile
	err    error
}

type walker struct {
	*Config
	fset   *token.FileSet
	jobs   map[*packages.Package]*job // not written once the jobs run
	tokens chan struct{}              // limits the packages in memory at once
	wanted func(*packages.Package) bool
	visit  func(*Unit) error
}

// Walk type-checks the packages, and visits the roots and those of their
// dependencies that are wanted. It visits several at once, each after its imports.
func (cfg *Config) Walk(ctx context.Context, wanted func(*packages.Package) bool, visit func(*Unit) error) error {
	roots, err := cfg.list(ctx)
	if err != nil {
		return err
	}
	w := &walker{cfg, token.NewFileSet(), make(map[*packages.Package]*job), make(chan struct{}, runtime.GOMAXPROCS(0)), wanted, visit}
	var order []*job
	for p := range packages.Postorder(roots) {
		w.jobs[p] = &job{pkg: p, done: make(chan struct{})}
		order = append(order, w.jobs[p])
	}
	for _, p := range roots {
		w.jobs[p].root = true
	}
	var wg sync.WaitGroup
	for _, j := range order {
		wg.Go(func() { w.run(ctx, j) })
	}
	wg.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}

	var errs []string
	for _, j := range order {
		if j.err != nil {
			return j.err
		}
		if j.failed && cfg.Broken != nil {
			cfg.Broken(j.pkg.GoFiles)
			continue
		}
		for _, e := range j.errs {
			if e = strings.ReplaceAll(e, cfg.Dir+string(filepath.Separator), ""); !slices.Contains(errs, e) {
				errs = append(errs, e)
			}
		}
	}
	if len(errs) == 0 {
		return nil
	}
	const shown = 10
	if len(errs) > shown {
		errs = append(errs[:shown], fmt.Sprintf("and %d more", len(errs)-shown))
	}
	list := strings.Join(errs, "\n\t")
	if toolchain, _ := cfg.Go(ctx, "env", "GOVERSION"); TooNew(toolchain) {
		list += fmt.Sprintf("\nIf %s does compile them, install repool again with it: this one was built with %s.", toolchain, runtime.Version())
	}
	return fmt.Errorf("the packages do not compile, so they cannot be checked:\n\t%s", list)
}

func (w *walker) run(ctx context.Context, j *job) {
	defer close(j.done)
	for _, e := range j.pkg.Errors {
		j.errs = append(j.errs, strings.TrimPrefix(e.Error(), "-: "))
	}
	j.failed = j.errs != nil
	for _, imp := range j.pkg.Imports {
		<-w.jobs[imp].done
		j.failed = j.failed || w.jobs[imp].failed
	}
	w.tokens <- struct{}{}
	defer func() { <-w.tokens }()
	if j.failed || ctx.Err() != nil {
		j.failed = true
		return
	}
	defer func() {
		if p := recover(); p != nil {
			j.failed, j.err = true, fmt.Errorf("internal error in package %s; please report it: %v\n%s", j.pkg.ID, p, debug.Stack())
		}
	}()
	full := j.root || w.wanted(j.pkg)
	unit := w.check(j, full)
	switch {
	case j.errs != nil && !j.root && j.pkg.Module == nil:
		// The standard library compiles, though perhaps only with a newer Go than
		// this program's. What could be understood of it has to do.
		j.errs = nil
	case j.errs != nil:
		j.failed = true
	case full && j.types != types.Unsafe:
		j.err = w.visit(unit)
	}
}

// Editable reports whether the package's files are the user's own, and not a
// dependency's or the standard library's.
func (u *Unit) Editable() bool {
	return u.Module != nil && u.Module.Main || u.Partial()
}

// Partial reports whether the unit is some files that were named one by one.
func (u *Unit) Partial() bool { return strings.HasPrefix(u.PkgPath, "command-line-arguments") }
