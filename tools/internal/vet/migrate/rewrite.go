package migrate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

// A rewriter migrates the pools of one package.
type rewriter struct {
	*driver.Unit
	root inspector.Cursor
	inv  *inventory.Inventory
}

// A draft is the rewriting of one pool.
type draft struct {
	*rewriter
	pool    *inventory.Pool
	elem    types.Type
	buffers bool // it becomes a BufferPool
	edits   []edit.Edit
	removed []ast.Node // syntax that is gone, with the package names in it
	needs   []need
	err     error
}

func rewrite(u *driver.Unit) ([]Pool, []edit.Edit) {
	files := inspector.New(u.Syntax)
	r := &rewriter{u, files.Root(), inventory.Take(u.Fset, u.Types, u.TypesInfo, files)}
	var pools []Pool
	all := &draft{rewriter: r}
	for _, p := range r.inv.Pools {
		if kind := p.Var.Kind(); p.Kind != inventory.Sync || p.Var.Pkg() != u.Types || kind == types.ParamVar || kind == types.RecvVar || kind == types.ResultVar {
			continue
		}
		at := u.Fset.Position(p.Var.Pos())
		result := Pool{File: at.Filename, Line: at.Line, Column: at.Column, Name: p.Var.Name()}
		if d := r.draft(p); d.err != nil {
			result.Reason = d.err.Error()
		} else {
			result.To = "repool.BufferPool"
			if !d.buffers {
				result.To = "repool.Pool[" + r.describe(d.elem) + "]"
			}
			all.edits, all.removed, all.needs = append(all.edits, d.edits...), append(all.removed, d.removed...), append(all.needs, d.needs...)
		}
		pools = append(pools, result)
	}
	all.fixImports()
	return pools, all.edits
}

func (r *rewriter) draft(p *inventory.Pool) *draft {
	d := &draft{rewriter: r, pool: p}
	if d.elem, d.err = r.prove(p); d.err != nil {
		return d
	}
	d.buffers = r.isBufferPool(p, d.elem)
	d.retypeAll()
	for _, lit := range p.Literals {
		d.literal(lit)
	}
	for _, s := range p.Assigned {
		d.assignment(s.Value)
	}
	for _, get := range p.Gets {
		d.get(get)
	}
	return d
}

func (d *draft) replace(start, end token.Pos, text string) {
	d.edits = append(d.edits, edit.Replace(d.Fset, start, end, text))
}

func (d *draft) replaceNode(n ast.Node, text string) {
	d.replace(n.Pos(), n.End(), text)
	d.removed = append(d.removed, n)
}

func (d *draft) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

func (r *rewriter) declaration(p *inventory.Pool) inspector.Cursor {
	for c := range r.root.Preorder((*ast.Ident)(nil)) {
		if r.TypesInfo.Defs[c.Node().(*ast.Ident)] == p.Var {
			return c
		}
	}
	panic("migrate: a variable has no declaration")
}

// retypeAll rewrites sync.Pool in the declaration of the pool, and in every
// value that the pool is given.
func (d *draft) retypeAll() {
	decl := d.declaration(d.pool)
	switch parent := decl.Parent().Node().(type) {
	case *ast.Field:
		if len(parent.Names) > 1 {
			d.fail("it shares its declaration with another field")
		}
		d.retype(parent.Type)
	case *ast.ValueSpec:
		if parent.Type != nil && len(parent.Names) > 1 {
			d.fail("it shares its declaration with another variable")
		}
		if parent.Type != nil {
			d.retype(parent.Type)
		}
	}
	for _, e := range d.pool.Sources {
		d.retype(e)
	}
}

// retype rewrites sync.Pool in a type, or in an expression that makes pools.
func (d *draft) retype(e ast.Expr) {
	if e == nil {
		return
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if !inventory.IsNamed(d.TypesInfo.TypeOf(e), "sync", "Pool") || e.Sel.Name != "Pool" {
			d.fail("its type is named by %s at %s", types.ExprString(e), d.where(e))
		} else if d.buffers {
			d.replaceNode(e, d.qualify(inventory.Module, "repool", e)+".BufferPool")
		} else {
			d.replaceNode(e, d.qualify(inventory.Module, "repool", e)+".Pool["+d.spell(e)+"]")
		}
	case *ast.StarExpr:
		d.retype(e.X)
	case *ast.ArrayType:
		d.retype(e.Elt)
	case *ast.MapType:
		d.retype(e.Value)
	case *ast.UnaryExpr:
		d.retype(e.X)
	case *ast.KeyValueExpr:
		d.retype(e.Value)
	case *ast.CompositeLit:
		d.retype(e.Type)
		if inventory.KindOf(d.TypesInfo.TypeOf(e)) == inventory.None {
			for _, elt := range e.Elts {
				d.retype(elt)
			}
		}
	case *ast.CallExpr:
		if !d.TypesInfo.Types[e.Fun].IsBuiltin() {
			d.fail("it is made by %s at %s, which may make others too", types.ExprString(e.Fun), d.where(e))
			return
		}
		d.retype(e.Args[0])
	default:
		d.fail("its type is named by %s at %s", types.ExprString(e), d.where(e))
	}
}

func (d *draft) literal(lit *ast.CompositeLit) {
	settings := inventory.Settings(lit)
	switch {
	case len(settings) == 0:
	case d.buffers:
		d.replace(lit.Lbrace+1, lit.Rbrace, "")
		d.removed = append(d.removed, lit.Elts[0])
	default:
		d.newFunc(settings[0].Value)
		// Dirty says that Put cleans nothing, as with sync.Pool.
		dirty := "Dirty: true, "
		if d.Fset.Position(lit.Lbrace).Line != d.Fset.Position(lit.Elts[0].Pos()).Line {
			dirty = "Dirty: true,\n"
		}
		d.replace(lit.Elts[0].Pos(), lit.Elts[0].Pos(), dirty)
	}
}

// assignment rewrites the statement pool.New = value.
func (d *draft) assignment(value ast.Expr) {
	c, _ := d.root.FindNode(value)
	assign := c.Parent().Node().(*ast.AssignStmt)
	target, ok := assign.Lhs[0].(*ast.SelectorExpr)
	if kind, _ := c.Parent().ParentEdge(); len(assign.Lhs) != 1 || !ok || kind != edge.BlockStmt_List || hasCall(target) {
		d.fail("its New is set in an unusual statement at %s", d.where(assign))
		return
	}
	if slices.ContainsFunc(d.pool.Literals, func(lit *ast.CompositeLit) bool { return len(lit.Elts) > 0 }) {
		d.fail("its New is replaced at %s, and a repool pool is set up once", d.where(assign))
	}
	for fn := range c.Enclosing((*ast.FuncDecl)(nil)) {
		if slices.ContainsFunc(d.pool.Gets, func(get inspector.Cursor) bool { return fn.Contains(get) && get.Node().Pos() < assign.Pos() }) {
			d.fail("it is used before its New is set at %s", d.where(assign))
		}
	}
	for range c.Enclosing((*ast.IfStmt)(nil), (*ast.CaseClause)(nil)) {
		d.fail("its New is set only on some paths, at %s", d.where(assign))
	}
	d.newFunc(value)
	d.replace(assign.Pos(), assign.Pos(), types.ExprString(target.X)+".Dirty = true\n")
}

func hasCall(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if _, ok := n.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}

// newFunc makes a func() any return the pool's own type.
func (d *draft) newFunc(e ast.Expr) {
	if lit, ok := ast.Unparen(e).(*ast.FuncLit); ok {
		if result := lit.Type.Results.List[0]; result.Names == nil {
			d.replaceNode(result.Type, d.spell(e))
			return
		}
	}
	// Others may call the function as it is.
	d.replace(e.Pos(), e.Pos(), "func() "+d.spell(e)+" { return ")
	d.replace(e.End(), e.End(), "().("+d.spell(e)+") }")
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && d.TypesInfo.Selections[sel] != nil {
		d.err = errors.New("its New is a method value, which binds its receiver when it is set")
	}
}

func (d *draft) get(get inspector.Cursor) {
	call := get.Node()
	assert, ok := assertion(get)
	if ok && assert.Type != nil && identical(d.TypesInfo.TypeOf(assert.Type), d.elem) {
		_, commaOK := d.TypesInfo.TypeOf(assert).(*types.Tuple)
		assign, assigned := get.Parent().Parent().Node().(*ast.AssignStmt)
		switch {
		case !commaOK:
			d.replace(call.End(), assert.End(), "")
		case assigned && types.ExprString(assign.Lhs[1]) == "_":
			d.replace(assign.Lhs[0].End(), assign.Lhs[1].End(), "")
			d.replace(call.End(), assert.End(), "")
		case assigned:
			d.replace(call.End(), assert.End(), ", true")
		default:
			ok = false
		}
		if ok {
			d.removed = append(d.removed, assert.Type)
			return
		}
	}
	if kind, _ := get.ParentEdge(); kind != edge.ExprStmt_X && kind != edge.DeferStmt_Call && kind != edge.GoStmt_Call {
		// The code goes on to treat it as an interface.
		d.replace(call.Pos(), call.Pos(), "any(")
		d.replace(call.End(), call.End(), ")")
	}
}
