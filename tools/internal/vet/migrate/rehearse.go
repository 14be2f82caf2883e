package migrate

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/types"
	"os"
	"slices"

	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/imports"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

// outline declares what rewritten code uses of repool, for a module that does
// not have it yet.
const outline = `package repool

import "bytes"

type Pool[T any] struct {
	New   func() T
	Dirty bool
}

func (*Pool[T]) Get() T
func (*Pool[T]) Put(T)

type FreeList[T any] struct{}

func (*FreeList[T]) Get() (T, bool)
func (*FreeList[T]) Put(T)

type BufferPool struct{ Dirty bool }

func (*BufferPool) Get() *bytes.Buffer
func (*BufferPool) Put(*bytes.Buffer)
`

// rehearse applies the drafts that have not failed, in memory, and type-checks
// the package.
func (r *rewriter) rehearse(drafts []*draft) (edit.Changes, error) {
	var good []*imports.Draft
	for _, d := range drafts {
		if d.err == nil {
			good = append(good, d.Draft)
		}
	}
	if good == nil {
		return nil, nil
	}
	var set edit.Set
	set.Add(imports.Edits(good...)...) // Apply finds any overlap
	changes, err := set.Apply()
	if err != nil {
		return nil, err
	}

	files, overlay := slices.Clone(r.Syntax), changes.Overlay()
	for i, file := range files {
		name := r.Fset.File(file.Pos()).Name()
		if src, changed := overlay[name]; changed {
			if files[i], err = parser.ParseFile(r.Fset, name, src, parser.SkipObjectResolution); err != nil {
				return nil, err
			}
			files[i].GoVersion = file.GoVersion // the driver may have cleared it
		}
	}
	config := types.Config{Importer: r.importer(), Sizes: r.TypesSizes}
	if _, err := config.Check(r.PkgPath, r.Fset, files, nil); err != nil {
		if e, ok := errors.AsType[types.Error](err); ok {
			err = errors.New(e.Msg) // its position is in text that nobody will see
		}
		return nil, err
	}
	return changes, nil
}

// importer knows all that the package depends on, and repool.
func (r *rewriter) importer() types.Importer {
	known := make(map[string]*types.Package)
	var add func(*types.Package)
	add = func(p *types.Package) {
		for _, imp := range p.Imports() {
			if known[imp.Path()] == nil {
				known[imp.Path()] = imp
				add(imp)
			}
		}
	}
	add(r.Types)
	importer := driver.Importer(func(path string) (*types.Package, error) {
		if p := known[path]; p != nil {
			return p, nil
		}
		return nil, os.ErrNotExist
	})
	if known[inventory.Module] == nil {
		// The one possible error is that bytes is unknown, and then no BufferPool is needed.
		file, _ := parser.ParseFile(r.Fset, "repool.go", outline, parser.SkipObjectResolution)
		config := types.Config{Importer: importer, Error: func(error) {}}
		known[inventory.Module], _ = config.Check(inventory.Module, r.Fset, []*ast.File{file}, nil)
	}
	return importer
}
