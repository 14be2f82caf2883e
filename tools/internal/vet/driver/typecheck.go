package driver

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"
	"go/version"
	"os"
	"runtime"
	"strings"
)

// check parses and type-checks a package; its function bodies too, if full.
func (w *walker) check(j *job, full bool) *Unit {
	if j.pkg.PkgPath == "unsafe" {
		j.types = types.Unsafe
		return nil
	}
	pkg := *j.pkg
	pkg.Fset = w.fset
	mode := parser.SkipObjectResolution
	if j.root {
		mode |= parser.ParseComments
	}
	for _, name := range pkg.CompiledGoFiles {
		src, err := w.ReadFile(name)
		if err == nil {
			var file *ast.File
			file, err = parser.ParseFile(w.fset, name, src, mode)
			if TooNew(file.GoVersion) {
				file.GoVersion = ""
			}
			pkg.Syntax = append(pkg.Syntax, file)
		}
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			err = list[0]
		}
		if err != nil {
			j.errs = append(j.errs, err.Error())
		}
	}
	if j.errs != nil && (j.root || pkg.Module != nil) {
		return nil
	}
	if full {
		pkg.TypesInfo = &types.Info{
			Types:        make(map[ast.Expr]types.TypeAndValue),
			Defs:         make(map[*ast.Ident]types.Object),
			Uses:         make(map[*ast.Ident]types.Object),
			Implicits:    make(map[ast.Node]types.Object),
			Instances:    make(map[*ast.Ident]types.Instance),
			Scopes:       make(map[ast.Node]*types.Scope),
			Selections:   make(map[*ast.SelectorExpr]*types.Selection),
			FileVersions: make(map[*ast.File]string),
		}
	}
	conf := &types.Config{
		IgnoreFuncBodies: !full,
		Sizes:            pkg.TypesSizes,
		Importer: Importer(func(path string) (*types.Package, error) {
			if imp := pkg.Imports[path]; imp != nil {
				return w.jobs[imp].types, nil
			}
			if path == "unsafe" {
				return types.Unsafe, nil
			}
			return nil, os.ErrNotExist
		}),
		Error: func(err error) { j.errs = append(j.errs, err.Error()) },
	}
	if pkg.Module != nil && pkg.Module.GoVersion != "" && !TooNew("go"+pkg.Module.GoVersion) {
		conf.GoVersion = "go" + pkg.Module.GoVersion
	}
	pkg.Types, _ = conf.Check(pkg.PkgPath, w.fset, pkg.Syntax, pkg.TypesInfo) // Error has had them
	j.types = pkg.Types
	return &Unit{&pkg, j.root}
}

// An Importer is a function that serves as a [types.Importer].
type Importer func(path string) (*types.Package, error)

// Import calls f.
func (f Importer) Import(path string) (*types.Package, error) { return f(path) }

// TooNew reports whether a version of Go is of a later release than the one that
// built this program. The type checker refuses such a version outright, though
// most code uses nothing that is new in it.
func TooNew(v string) bool {
	lang := func(v string) string {
		v, _, _ = strings.Cut(v, " ") // experiments may follow
		return version.Lang(v)
	}
	own := lang(runtime.Version())
	return own != "" && version.Compare(lang(v), own) > 0
}
