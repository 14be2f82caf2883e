package migrate

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// This file rewrites each Get, and the local variables of type any that hold
// what it returns:
//
//	v := pool.Get()      v, _ := pool.Get()
//	if v == nil {        if v == nil {
//		v = new(T)           v = new(T)
//	}                    }
//	return v.(*T)        return v
//
// From a FreeList, such a variable is a nil T where it was a nil any. So the pool
// is left alone if T has no nil, or if the variable is used as an interface.

// A box is a local variable of type any that is given the result of a Get.
type box struct {
	decl    *ast.ValueSpec // that names its type, or nil
	sources []ast.Expr     // what else it is given
	uses    []inspector.Cursor
}

// assignee returns the variable that the expression at c alone is assigned to, or nil.
func (r *rewriter) assignee(c inspector.Cursor) *ast.Ident {
	var name *ast.Ident
	if assign, ok := c.Parent().Node().(*ast.AssignStmt); ok && len(assign.Lhs) == 1 && c.ParentEdgeKind() == edge.AssignStmt_Rhs {
		name, _ = assign.Lhs[0].(*ast.Ident)
	}
	return name
}

// findBoxes returns the boxes of a group whose type can be changed.
func (r *rewriter) findBoxes(p *group) map[types.Object]*box {
	boxes := make(map[types.Object]*box)
	for _, get := range p.gets {
		if name := r.assignee(get); name != nil {
			if v, ok := r.TypesInfo.ObjectOf(name).(*types.Var); ok && v.Kind() == types.LocalVar {
				boxes[v] = new(box)
			}
		}
	}
	if len(boxes) == 0 {
		return nil
	}
	for c := range r.root.Preorder((*ast.Ident)(nil)) {
		v := r.TypesInfo.ObjectOf(c.Node().(*ast.Ident))
		b := boxes[v]
		if b == nil {
			continue
		}
		switch parent := c.Parent().Node(); c.ParentEdgeKind() {
		case edge.AssignStmt_Lhs:
			value := parent.(*ast.AssignStmt).Rhs[0]
			isGet := slices.ContainsFunc(p.gets, func(get inspector.Cursor) bool { return get.Node() == value })
			if len(parent.(*ast.AssignStmt).Lhs) > 1 || !isGet && r.TypesInfo.Defs[c.Node().(*ast.Ident)] != nil {
				delete(boxes, v)
			} else if !isGet && !r.TypesInfo.Types[value].IsNil() {
				b.sources = append(b.sources, value)
			}
		case edge.ValueSpec_Names:
			if b.decl = parent.(*ast.ValueSpec); len(b.decl.Names) > 1 || b.decl.Values != nil {
				delete(boxes, v)
			}
		case edge.UnaryExpr_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
			delete(boxes, v)
		default:
			b.uses = append(b.uses, c)
		}
	}
	return boxes
}

// boxOf returns the box that e names, or nil.
func (d *draft) boxOf(e ast.Expr) *box {
	if id, ok := ast.Unparen(e).(*ast.Ident); ok && id != nil {
		return d.boxes[d.TypesInfo.ObjectOf(id)]
	}
	return nil
}

// values returns the expressions that stand for what is got: the Gets, or the
// uses of the boxes that those are assigned to.
func (d *draft) values() (values []inspector.Cursor) {
	seen := make(map[*box]bool)
	for _, get := range d.gets {
		if name := d.assignee(get); name == nil || d.boxOf(name) == nil {
			values = append(values, get)
		} else if b := d.boxOf(name); !seen[b] {
			values, seen[b] = append(values, b.uses...), true
		}
	}
	return values
}

func (d *draft) rewriteGets() {
	for _, get := range d.gets {
		if name := d.assignee(get); name != nil && d.boxOf(name) != nil {
			if d.target == freeList {
				d.Replace(name.End(), name.End(), ", _")
			} else {
				d.convertArray(get.Node())
			}
			if decl := d.boxOf(name).decl; decl != nil {
				d.ReplaceNode(decl.Type, d.spell(decl))
			}
		}
	}
	for _, c := range d.values() {
		d.rewriteValue(c)
	}
}

// rewriteValue rewrites a Get, or a use of a box, which now has the pool's own type.
func (d *draft) rewriteValue(c inspector.Cursor) {
	e := c.Node().(ast.Expr)
	isBox, misses := d.boxOf(e) != nil, d.target == freeList
	assert, asserted := assertion(c)
	comparison, compared := c.Parent().Node().(*ast.BinaryExpr)
	switch kind := c.ParentEdgeKind(); {
	case kind == edge.ExprStmt_X || kind == edge.DeferStmt_Call || kind == edge.GoStmt_Call:
	case misses && isBox && !hasNil(d.elem):
		d.fail("it has no New, and its type %s has no nil to tell a miss by, at %s", d.describe(d.elem), d.where(e))
	case misses && !isBox && (!asserted || !d.commaOK(assert)):
		d.fail("it has no New, and the Get at %s is in no form that can tell a miss", d.where(e))
	case asserted && assert.Type != nil && identical(d.TypesInfo.TypeOf(assert.Type), d.elem) && d.dropAssertion(c, assert):
	case slices.Contains(d.puts, c.Parent()):
	case compared && isBox && hasNil(d.elem) && (d.TypesInfo.Types[comparison.X].IsNil() || d.TypesInfo.Types[comparison.Y].IsNil()):
	case misses && !compared && (!asserted || assert.Type == nil || d.commaOK(assert)):
		d.fail("it has no New, and what it returns is used as an interface at %s", d.where(e))
	default: // the code goes on to treat it as an interface
		d.Replace(e.Pos(), e.Pos(), "any(")
		d.Replace(e.End(), e.End(), ")")
	}
}

// dropAssertion removes an assertion to the pool's own type, if it can.
func (d *draft) dropAssertion(c inspector.Cursor, assert *ast.TypeAssertExpr) bool {
	e, second := c.Node().(ast.Expr), ""
	assign, assigned := c.Parent().Parent().Node().(*ast.AssignStmt)
	switch isBox := d.boxOf(e) != nil; {
	case !d.commaOK(assert), d.target == freeList && !isBox:
	case !assigned, d.target != freeList && types.IsInterface(d.elem): // New may return nil, which fails the assertion
		return false
	case types.ExprString(assign.Lhs[1]) == "_":
		d.Replace(assign.Lhs[0].End(), assign.Lhs[1].End(), "")
	case isBox && hasNil(d.elem):
		second = ", " + types.ExprString(e) + " != nil"
	default:
		second = ", true"
	}
	d.Replace(e.End(), assert.End(), "")
	d.Gone(assert.Type)
	if d.target != freeList && d.boxOf(e) == nil {
		d.convertArray(e)
	}
	d.Replace(assert.End(), assert.End(), second)
	d.dropExcuse(c.Parent())
	return true
}

func hasNil(t types.Type) bool { return sketch.KindOf(t).Refers() }

var noLint = regexp.MustCompile(`^//\s*nolint:([\w,-]+)`)

// dropExcuse takes the linters of type assertions out of a //nolint comment on
// the line of the assertion at c, unless something else there may need them.
func (d *draft) dropExcuse(c inspector.Cursor) {
	line := func(pos token.Pos) int { return d.Fset.PositionFor(pos, false).Line }
	excused := []string{"forcetypeassert", "errcheck"}
	end := c.Node().End()
	for n := range ast.Preorder(d.FileOf(c.Node())) {
		if n == c.Node() || n == c.Node().(*ast.TypeAssertExpr).X || line(n.End()) != line(c.Node().End()) {
			continue
		}
		switch n.(type) {
		case *ast.Comment, *ast.CommentGroup:
			continue
		case *ast.TypeAssertExpr:
			return
		case *ast.CallExpr:
			excused = excused[:1]
		}
		end = max(end, n.End())
	}
	for _, comments := range d.FileOf(c.Node()).Comments {
		comment := comments.List[0]
		m := noLint.FindStringSubmatchIndex(comment.Text)
		if m == nil || line(comment.Pos()) != line(end) {
			continue
		}
		rest := slices.DeleteFunc(strings.Split(comment.Text[m[2]:m[3]], ","), func(name string) bool { return slices.Contains(excused, name) })
		if len(rest) == 0 {
			d.Replace(comment.Pos(), comment.End(), "")
		} else {
			d.Replace(comment.Pos()+token.Pos(m[2]), comment.Pos()+token.Pos(m[3]), strings.Join(rest, ","))
		}
	}
}
