package migrate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// prove returns the one type that a pool holds, or why it cannot be rewritten.
func (r *rewriter) prove(p *inventory.Pool) (types.Type, error) {
	if err := r.checkReach(p); err != nil {
		return nil, err
	}
	if err := r.checkNew(p); err != nil {
		return nil, err
	}

	var elem types.Type
	same := func(e ast.Expr, role string) error {
		switch tv := r.TypesInfo.Types[e]; {
		case tv.IsNil():
			return fmt.Errorf("%s nil at %s", role, r.where(e))
		case elem == nil:
			elem = types.Default(tv.Type)
		case !identical(types.Default(tv.Type), elem):
			return fmt.Errorf("it holds %s, but %s %s at %s", r.describe(elem), role, r.describe(tv.Type), r.where(e))
		}
		return nil
	}
	var results []ast.Expr
	for _, e := range p.Values("New") {
		fn, ok := r.function(e)
		if !ok {
			return nil, fmt.Errorf("its New, at %s, is not a function whose source is here", r.where(e))
		}
		for _, ret := range inventory.Returns(fn) {
			if len(ret.Results) != 1 {
				return nil, fmt.Errorf("its New has a bare return at %s", r.where(ret))
			}
			results = append(results, ret.Results[0])
		}
	}
	// Values of several types may share the interface that every Get asserts.
	if iface := r.assertedInterface(p); iface != nil {
		elem = iface
		same = func(e ast.Expr, role string) error {
			if tv := r.TypesInfo.Types[e]; tv.IsNil() || !types.AssignableTo(tv.Type, iface) {
				return fmt.Errorf("it holds %s, but %s %s at %s", r.describe(iface), role, r.describe(tv.Type), r.where(e))
			}
			return nil
		}
	}
	for _, e := range results {
		if err := same(e, "New returns"); err != nil {
			return nil, err
		}
	}
	if elem == nil {
		return nil, errors.New("its New never returns")
	}
	if iface, ok := elem.Underlying().(*types.Interface); ok && iface.Empty() && !isTypeParam(elem) {
		return nil, errors.New("its New returns values of any type")
	}
	for _, put := range p.Puts {
		if err := same(put.Node().(*ast.CallExpr).Args[0], "is given"); err != nil {
			return nil, err
		}
	}
	for _, get := range p.Gets {
		if assert, ok := assertion(get); ok && assert.Type != nil && !r.always(elem, r.TypesInfo.TypeOf(assert.Type)) {
			return nil, fmt.Errorf("it holds %s, but a Get asserts %s at %s", r.describe(elem), types.ExprString(assert.Type), r.where(assert))
		}
	}
	return elem, nil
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

// assertedInterface returns the interface that every Get of p asserts, or nil.
func (r *rewriter) assertedInterface(p *inventory.Pool) (iface types.Type) {
	for _, get := range p.Gets {
		assert, ok := assertion(get)
		if !ok || assert.Type == nil {
			return nil
		}
		t := r.TypesInfo.TypeOf(assert.Type)
		if !types.IsInterface(t) || isTypeParam(t) || iface != nil && !types.Identical(t, iface) {
			return nil
		}
		iface = t
	}
	return iface
}

// always reports whether every value of type elem passes an assertion to want.
func (r *rewriter) always(elem, want types.Type) bool {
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

func (r *rewriter) where(n ast.Node) string {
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
