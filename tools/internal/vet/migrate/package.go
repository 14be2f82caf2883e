package migrate

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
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
	for _, p := range r.groups() {
		drafts = append(drafts, r.draft(p))
	}
	changes, err := r.rehearse(drafts)
	if err != nil {
		// Keep each one that compiles together with those before it.
		for i, d := range drafts {
			if d.err != nil {
				continue
			} else if more, err := r.rehearse(drafts[:i+1]); err != nil {
				d.err = fmt.Errorf("the result would not compile: %w", err)
			} else {
				changes = more
			}
		}
	}

	var pools []Pool
	for _, d := range drafts {
		pools = append(pools, d.outcomes()...)
	}
	return pools, changes
}

// outcomes says what becomes of each field and package variable of a group, or
// else of the first place where it makes a pool.
func (d *draft) outcomes() (pools []Pool) {
	add := func(pos token.Pos, name string, v *types.Var) {
		at := d.Fset.Position(pos)
		p := Pool{File: at.Filename, Line: at.Line, Column: at.Column, Name: name}
		switch {
		case d.err != nil:
			p.Reason = d.err.Error()
		case d.target == buffers:
			p.To, p.Note = "repool.BufferPool", d.remark(v)
		default:
			p.To, p.Note = fmt.Sprintf("repool.%s[%s]", d.target, d.describe(d.elem)), d.remark(v)
		}
		pools = append(pools, p)
	}
	for _, v := range d.vars {
		if v.IsField() || v.Kind() == types.PackageVar {
			add(v.Pos(), v.Name(), v)
		}
	}
	local := slices.IndexFunc(d.vars, func(v *types.Var) bool { return v.Kind() == types.LocalVar })
	switch {
	case pools != nil:
	case local >= 0 && (d.literals != nil || d.blank || inventory.Contains(d.vars[local].Type())):
		add(d.vars[local].Pos(), d.vars[local].Name(), d.vars[local])
	case d.literals != nil:
		add(d.literals[0].Pos(), "sync.Pool", nil)
	}
	return pools
}

// remark says what a user should know of the pool in v, which may be nil.
func (d *draft) remark(v *types.Var) string {
	var remarks []string
	if v != nil && v.Kind() != types.PackageVar && (inventory.Contains(v.Type()) || len(d.vars) == 1) {
		remarks = append(remarks, "it costs more to set up than a sync.Pool, so it is slower if its owner is short-lived")
	}
	if p, ok := d.elem.Underlying().(*types.Pointer); ok && sketch.KindOf(p.Elem()) == sketch.SliceOf {
		remarks = append(remarks, "checked mode does not watch the slice's elements, as it would in a SlicePool")
	}
	return strings.Join(remarks, "; ")
}
