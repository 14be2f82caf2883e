package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"go/version"

	"github.com/repool/repool/tools/internal/vet/imports"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

// A target is the type that a sync.Pool becomes.
type target string

const (
	objects  target = "Pool"       // if it has New
	freeList target = "FreeList"   // if it has none
	buffers  target = "BufferPool" // if it does what one does
)

// A draft is the rewriting of one group.
type draft struct {
	*rewriter
	*group
	*imports.Draft
	boxes  map[types.Object]*box
	elem   types.Type
	target target
}

func (r *rewriter) draft(p *group) *draft {
	d := &draft{rewriter: r, group: p, Draft: imports.NewDraft(r.Unit), boxes: r.findBoxes(p)}
	if d.err = d.prove(); d.err != nil {
		return d
	}
	for _, e := range d.spellings {
		name := d.Qualify(inventory.Module, "repool", e) + "." + string(d.target)
		if d.target != buffers {
			name += "[" + d.spell(e) + "]"
		}
		d.ReplaceNode(e, name)
	}
	for _, lit := range d.literals {
		d.literal(lit)
	}
	for _, value := range d.assigned {
		d.assignment(value)
	}
	d.rewriteGets()
	return d
}

func (d *draft) fail(format string, args ...any) { d.err = cmp.Or(d.err, fmt.Errorf(format, args...)) }

// spell returns the type of the pool's values, as it is written at a node.
func (d *draft) spell(at ast.Node) string {
	text, ok := d.Spell(d.elem, at)
	if !ok {
		d.fail("the type of its values, %s, cannot be named at %s", d.describe(d.elem), d.where(at))
	}
	return text
}

// literal rewrites the fields of a literal. Dirty says that Put cleans nothing,
// as with sync.Pool.
func (d *draft) literal(lit *ast.CompositeLit) {
	switch {
	case len(lit.Elts) == 0:
	case d.target == buffers:
		d.Replace(lit.Lbrace+1, lit.Rbrace, "Dirty: true")
		d.Gone(lit.Elts[0])
	default:
		d.newFunc(inventory.Settings(lit)[0].Value)
		dirty := "Dirty: true, "
		if d.Fset.Position(lit.Lbrace).Line != d.Fset.Position(lit.Elts[0].Pos()).Line {
			dirty = "Dirty: true,\n"
		}
		d.Replace(lit.Elts[0].Pos(), lit.Elts[0].Pos(), dirty)
	}
}

// assignment rewrites the statement pool.New = value.
func (d *draft) assignment(value ast.Expr) {
	c, _ := d.root.FindNode(value)
	assign := c.Parent().Node().(*ast.AssignStmt)
	d.newFunc(value)
	d.Replace(assign.Pos(), assign.Pos(), types.ExprString(assign.Lhs[0].(*ast.SelectorExpr).X)+".Dirty = true\n")
}

// newFunc makes a func() any return the pool's own type.
func (d *draft) newFunc(e ast.Expr) {
	if lit, ok := ast.Unparen(e).(*ast.FuncLit); ok {
		if result := lit.Type.Results.List[0]; result.Names == nil {
			d.ReplaceNode(result.Type, d.spell(e))
			return
		}
	}
	// Others may call the function as it is.
	d.Replace(e.Pos(), e.Pos(), "func() "+d.spell(e)+" { return ")
	d.Replace(e.End(), e.End(), "().("+d.spell(e)+") }")
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && d.TypesInfo.Selections[sel] != nil {
		d.err = errors.New("its New is a method value, which binds its receiver when it is set")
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
		d.Replace(get.Pos(), get.Pos(), "("+d.spell(get)+")(")
		d.Replace(get.End(), get.End(), ")")
	}
}
