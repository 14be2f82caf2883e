package migrate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

// A rewriter migrates the pools of one package.
type rewriter struct {
	*driver.Unit
	root   inspector.Cursor
	inv    *inventory.Inventory
	faulty bool // the package uses some value after its Put
}

// rewrite says what becomes of each sync.Pool of a package, and returns the
// files that change.
func rewrite(u *driver.Unit, faulty bool) ([]Pool, edit.Changes) {
	files := inspector.New(u.Syntax)
	r := &rewriter{u, files.Root(), inventory.Take(u.Fset, u.Types, u.TypesInfo, files), faulty}
	var drafts []*draft
	for _, p := range r.inv.Pools {
		if p.Kind == inventory.Sync && p.Var.Pkg() == u.Types && !isAlias(p) {
			drafts = append(drafts, r.draft(p))
		}
	}
	changes, err := r.rehearse(drafts)
	if err != nil {
		// Keep each one that compiles together with those before it.
		for i, d := range drafts {
			if more, err := r.rehearse(drafts[:i+1]); err != nil {
				d.err = fmt.Errorf("the result would not compile: %w", err)
			} else {
				changes = more
			}
		}
	}

	pools := r.strays(drafts)
	for _, d := range drafts {
		p := r.poolAt(d.pool.Var.Pos(), d.pool.Var.Name())
		switch {
		case d.err != nil:
			p.Reason = d.err.Error()
		case d.buffers:
			p.To = "repool.BufferPool"
		default:
			p.To = "repool.Pool[" + r.describe(d.elem) + "]"
		}
		pools = append(pools, p)
	}
	return pools, changes
}

// isAlias reports whether p is only a function's name for a pool from elsewhere.
func isAlias(p *inventory.Pool) bool {
	if p.Var.Kind() == types.LocalVar {
		return p.Borrowed && len(p.Literals) == 0
	}
	return !p.Var.IsField() && p.Var.Kind() != types.PackageVar
}

func (r *rewriter) poolAt(pos token.Pos, name string) Pool {
	at := r.Fset.Position(pos)
	return Pool{File: at.Filename, Line: at.Line, Column: at.Column, Name: name}
}

// strays returns the pools that are made for none of the package's variables.
func (r *rewriter) strays(drafts []*draft) []Pool {
	var pools []Pool
	for c := range r.root.Preorder((*ast.CompositeLit)(nil)) {
		lit := c.Node().(*ast.CompositeLit)
		kept := slices.ContainsFunc(drafts, func(d *draft) bool { return slices.Contains(d.pool.Literals, lit) })
		if inventory.KindOf(r.TypesInfo.TypeOf(lit)) == inventory.Sync && !kept {
			p := r.poolAt(lit.Pos(), "sync.Pool")
			p.Reason = "it is passed on as soon as it is made, so not all of its uses are known"
			pools = append(pools, p)
		}
	}
	return pools
}
