package migrate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"go/version"
	"path/filepath"
	"slices"
	"strings"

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
	news := p.Values("New")
	if len(news) == 0 || slices.ContainsFunc(p.Literals, func(lit *ast.CompositeLit) bool { return len(lit.Elts) == 0 }) && len(p.Assigned) == 0 {
		return nil, errors.New("it has no New, so its Get may return nil, which repool's never does")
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
	for _, e := range news {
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

// checkReach makes sure that every use of a pool is in sight, and can be edited.
func (r *rewriter) checkReach(p *inventory.Pool) error {
	hidden := hiddenMention(r.Unit, p.Var.Name())
	switch {
	case !r.Editable() || r.Module == nil:
		return errors.New("it is not in one of your modules")
	case version.Compare("go"+r.Module.GoVersion, "go1.22") < 0:
		return fmt.Errorf("repool needs a newer go line than %s, and raising it past 1.22 changes what loop variables mean; do that first", r.Module.GoVersion)
	case p.Var.Embedded():
		return errors.New("it is embedded, so its Get and Put are methods of another type")
	case p.Var.Exported() && r.Name != "main":
		return errors.New("it is exported, so other packages may use it")
	case p.Borrowed:
		return errors.New("it may be given a pool that is made elsewhere")
	case len(p.Others) > 0:
		return fmt.Errorf("it is passed on at %s, so not all of its uses are known", r.where(p.Others[0].Node()))
	case len(p.Reads) > 0:
		return fmt.Errorf("its New field is read at %s", r.where(p.Reads[0].Node()))
	case hidden != "" && p.Var.Kind() != types.LocalVar:
		return fmt.Errorf("%s, which this build leaves out, may use it", hidden)
	case !slices.Equal(r.GoFiles, r.CompiledGoFiles):
		for _, n := range r.mentions(p) {
			if !slices.Contains(r.GoFiles, r.Fset.File(n.Pos()).Name()) {
				return fmt.Errorf("it is used at %s, in a file that imports \"C\"", r.where(n))
			}
		}
	}
	for _, n := range r.mentions(p) {
		if ast.IsGenerated(r.fileOf(n)) {
			return fmt.Errorf("it is used at %s, in a generated file", r.where(n))
		}
	}
	return nil
}

// mentions returns the syntax that has to do with a pool.
func (r *rewriter) mentions(p *inventory.Pool) []ast.Node {
	nodes := []ast.Node{r.declaration(p).Node()}
	for _, c := range slices.Concat(p.Gets, p.Puts) {
		nodes = append(nodes, c.Node())
	}
	for _, lit := range p.Literals {
		nodes = append(nodes, lit)
	}
	for _, s := range p.Assigned {
		nodes = append(nodes, s.Value)
	}
	return nodes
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
	if kind, _ := get.ParentEdge(); kind == edge.TypeAssertExpr_X {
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

// isBufferPool reports whether a pool of *bytes.Buffer does what a BufferPool
// does: its New makes an empty buffer, and Get never yields any other.
func (r *rewriter) isBufferPool(p *inventory.Pool, elem types.Type) bool {
	if _, pointer := elem.(*types.Pointer); !pointer || !inventory.IsNamed(elem, "bytes", "Buffer") || len(p.Assigned) > 0 {
		return false
	}
	for _, e := range p.Values("New") {
		lit, ok := e.(*ast.FuncLit)
		if !ok || len(lit.Body.List) != 1 {
			return false
		}
		ret, ok := lit.Body.List[0].(*ast.ReturnStmt)
		if !ok {
			return false
		}
		switch made := ret.Results[0].(type) {
		case *ast.CallExpr:
			if name := types.ExprString(made.Fun); name != "new" || !r.TypesInfo.Types[made.Args[0]].IsType() {
				return false
			}
		case *ast.UnaryExpr:
			if _, ok := made.X.(*ast.CompositeLit); !ok {
				return false
			}
		default:
			return false
		}
	}
	resets := func(c inspector.Cursor, name ast.Expr) bool {
		stmt, isExpr := c.Node().(*ast.ExprStmt)
		return isExpr && !strings.Contains(types.ExprString(name), "(") && types.ExprString(stmt.X) == types.ExprString(name)+".Reset()"
	}
	afterGet := !slices.ContainsFunc(p.Gets, func(get inspector.Cursor) bool {
		assign, ok := get.Parent().Parent().Node().(*ast.AssignStmt)
		if _, asserted := assertion(get); !ok || !asserted || len(assign.Lhs) != 1 {
			return true
		}
		next, ok := get.Parent().Parent().NextSibling()
		return !ok || !resets(next, assign.Lhs[0])
	})
	beforePut := !slices.ContainsFunc(p.Puts, func(put inspector.Cursor) bool {
		if _, plain := put.Parent().Node().(*ast.ExprStmt); !plain {
			return true
		}
		previous, ok := put.Parent().PrevSibling()
		return !ok || !resets(previous, put.Node().(*ast.CallExpr).Args[0])
	})
	return afterGet || beforePut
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
