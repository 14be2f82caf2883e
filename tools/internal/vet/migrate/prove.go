package migrate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// prove settles what the pools become and the one type that they hold, or says
// why they cannot be rewritten.
func (d *draft) prove() error {
	if err := d.checkReach(); err != nil {
		return err
	}
	if d.target = freeList; len(d.news()) > 0 {
		if err := d.checkNew(); err != nil {
			return err
		}
		d.target = objects
	}
	supplies, err := d.supplies()
	if err != nil {
		return err
	}
	// Values of several types may share the interface that every Get asserts.
	iface := d.assertedInterface()
	d.elem = iface
	for _, s := range supplies {
		tv := d.TypesInfo.Types[s.value]
		switch t := types.Default(tv.Type); {
		case tv.IsNil():
			return fmt.Errorf("%s nil at %s", s.role, d.where(s.value))
		case d.elem == nil:
			d.elem = t
		case !identical(t, d.elem) && (iface == nil || !types.AssignableTo(t, iface)):
			return fmt.Errorf("it holds %s, but %s %s at %s", d.describe(d.elem), s.role, d.describe(t), d.where(s.value))
		}
	}
	if d.elem == nil {
		return errors.New("nothing tells the type of its values")
	}
	if iface, ok := d.elem.Underlying().(*types.Interface); ok && iface.Empty() && !isTypeParam(d.elem) {
		return errors.New("it holds values of any type")
	}
	for _, c := range d.values() {
		if assert, ok := assertion(c); ok && assert.Type != nil && !always(d.elem, d.TypesInfo.TypeOf(assert.Type)) {
			return fmt.Errorf("it holds %s, but a Get asserts %s at %s", d.describe(d.elem), types.ExprString(assert.Type), d.where(assert))
		}
	}
	if d.target == objects && d.isBufferPool() {
		d.target = buffers
	}
	return nil
}

// A supply is a value that goes to a pool, or stands in for one from it.
type supply struct {
	value ast.Expr
	role  string
}

func (d *draft) supplies() (all []supply, err error) {
	for _, e := range d.news() {
		fn, ok := d.function(e)
		if !ok {
			return nil, fmt.Errorf("its New, at %s, is not a function whose source is here", d.where(e))
		}
		for _, ret := range inventory.Returns(fn) {
			if len(ret.Results) != 1 {
				return nil, fmt.Errorf("its New has a bare return at %s", d.where(ret))
			}
			all = append(all, supply{ret.Results[0], "New returns"})
		}
	}
	for _, put := range d.puts {
		value := put.Node().(*ast.CallExpr).Args[0]
		if d.boxOf(value) == nil && !slices.ContainsFunc(d.gets, func(get inspector.Cursor) bool { return get.Node() == value }) {
			all = append(all, supply{value, "is given"})
		}
	}
	for _, get := range d.gets {
		if name := d.assignee(get); name != nil && d.boxOf(name) != nil {
			for _, value := range d.boxOf(name).sources {
				all = append(all, supply{value, name.Name + " is given"})
			}
		}
	}
	return all, nil
}

// function returns the literal or the declaration of a function value.
func (r *rewriter) function(e ast.Expr) (inspector.Cursor, bool) {
	if lit, ok := ast.Unparen(e).(*ast.FuncLit); ok {
		return r.root.FindNode(lit)
	}
	if fn := r.inv.Function(e); fn != nil && fn.Signature().TypeParams().Len()+fn.Signature().RecvTypeParams().Len() == 0 {
		return r.inv.Func(fn)
	}
	return r.root, false
}

// assertion returns the type assertion that is applied straight to a Get.
func assertion(get inspector.Cursor) (*ast.TypeAssertExpr, bool) {
	if get.ParentEdgeKind() == edge.TypeAssertExpr_X {
		return get.Parent().Node().(*ast.TypeAssertExpr), true
	}
	return nil, false
}

// assertedInterface returns the interface that every assertion is to, or nil.
func (d *draft) assertedInterface() (iface types.Type) {
	for _, c := range d.values() {
		if assert, ok := assertion(c); ok {
			t := d.TypesInfo.TypeOf(assert.Type)
			if t == nil || !types.IsInterface(t) || isTypeParam(t) || iface != nil && !types.Identical(t, iface) {
				return nil
			}
			iface = t
		}
	}
	return iface
}

// always reports whether every value of type elem passes an assertion to want.
func always(elem, want types.Type) bool {
	return identical(elem, want) || types.IsInterface(want) && !isTypeParam(want) && types.AssignableTo(elem, want)
}

// identical is like types.Identical, but takes type parameters of one name for
// the same, as those of a generic type's methods are.
func identical(a, b types.Type) bool {
	return types.Identical(a, b) || sketch.IsGeneric(a) && types.TypeString(a, nil) == types.TypeString(b, nil)
}

func isTypeParam(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

func (r *rewriter) where(n positioned) string {
	at := r.Fset.Position(n.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}

func (r *rewriter) describe(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == r.Types {
			return ""
		}
		return p.Name()
	})
}
