package migrate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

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
	d.newFunc(value)
	d.replace(assign.Pos(), assign.Pos(), types.ExprString(assign.Lhs[0].(*ast.SelectorExpr).X)+".Dirty = true\n")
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
		assign, assigned := get.Parent().Parent().Node().(*ast.AssignStmt)
		switch {
		case !d.commaOK(assert):
			d.replace(call.End(), assert.End(), "")
		case types.IsInterface(d.elem):
			ok = false // New may return nil, which fails the assertion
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
			d.convertArray(call)
			return
		}
	}
	if kind, _ := get.ParentEdge(); kind != edge.ExprStmt_X && kind != edge.DeferStmt_Call && kind != edge.GoStmt_Call {
		// The code goes on to treat it as an interface.
		d.replace(call.Pos(), call.Pos(), "any(")
		d.replace(call.End(), call.End(), ")")
	}
}

// convertArray converts a Get of a pointer to an array to its own type. Without
// that, the compiler of Go 1.26 may crash where it is sliced: go.dev/issue/71184.
func (d *draft) convertArray(get ast.Node) {
	pointer, ok := d.elem.Underlying().(*types.Pointer)
	if !ok || version.Compare("go"+d.Module.GoVersion, "go1.27") >= 0 {
		return
	}
	if _, ok := pointer.Elem().Underlying().(*types.Array); ok {
		d.replace(get.Pos(), get.Pos(), "("+d.spell(get)+")(")
		d.replace(get.End(), get.End(), ")")
	}
}
