package migrate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/inventory"
)

// checkNew makes sure that a pool is not used without its New. The two kinds of
// pool differ then: one returns nil, and the other makes and zeroes values.
func (r *rewriter) checkNew(p *inventory.Pool) error {
	inTest := func(n ast.Node) bool { return strings.HasSuffix(r.Fset.File(n.Pos()).Name(), "_test.go") }
	counts := func(e ast.Expr) bool { return !inTest(e) || inTest(r.declaration(p).Node()) }
	if !slices.ContainsFunc(p.Values("New"), counts) || len(p.Assigned) == 0 && slices.ContainsFunc(p.Literals, isEmpty) {
		return errors.New("it has no New, so its Get may return nil, which repool's never does")
	}
	for _, s := range p.Assigned {
		if err := r.checkSetFirst(p, s.Value); err != nil {
			return err
		}
	}
	// Where every Get panics on nil, a program that works has set New.
	if i := slices.IndexFunc(p.Gets, r.allowsNil); i >= 0 && !r.bornWithNew(p) {
		return fmt.Errorf("the Get at %s allows for nil, and the pool may have no New then", r.where(p.Gets[i].Node()))
	}
	return nil
}

func isEmpty(lit *ast.CompositeLit) bool { return len(lit.Elts) == 0 }

// checkSetFirst makes sure that the statement pool.New = value comes before the
// pool's first use, when a repool pool reads its settings.
func (r *rewriter) checkSetFirst(p *inventory.Pool, value ast.Expr) error {
	c, _ := r.root.FindNode(value)
	stmt := c.Parent()
	assign := stmt.Node().(*ast.AssignStmt)
	target, ok := assign.Lhs[0].(*ast.SelectorExpr)
	if len(assign.Lhs) != 1 || !ok || stmt.ParentEdgeKind() != edge.BlockStmt_List || hasCall(target) {
		return fmt.Errorf("its New is set in an unusual statement at %s", r.where(assign))
	}
	if slices.ContainsFunc(p.Literals, func(lit *ast.CompositeLit) bool { return !isEmpty(lit) }) {
		return fmt.Errorf("its New is replaced at %s, and a repool pool is set up once", r.where(assign))
	}
	for range stmt.Enclosing((*ast.IfStmt)(nil), (*ast.CaseClause)(nil), (*ast.CommClause)(nil)) {
		return fmt.Errorf("its New is set only on some paths, at %s", r.where(assign))
	}
	for fn := range stmt.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if slices.ContainsFunc(slices.Concat(p.Gets, p.Puts), func(use inspector.Cursor) bool { return fn.Contains(use) && use.Node().Pos() < assign.Pos() }) {
			return fmt.Errorf("it is used before its New is set at %s", r.where(assign))
		}
		if decl, ok := fn.Node().(*ast.FuncDecl); ok && decl.Recv == nil && slices.Contains([]string{"init", "main", "TestMain"}, decl.Name.Name) {
			return nil
		}
		// A constructor sets up what it has just made.
		if v := r.base(target); v != nil && v.Pos() > fn.Node().Pos() && (v.Kind() == types.LocalVar || v.Kind() == types.ResultVar) {
			return nil
		}
		break
	}
	return fmt.Errorf("it may be used before its New is set at %s", r.where(assign))
}

// base returns the variable that a chain of selections and indexes starts at, or nil.
func (r *rewriter) base(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return r.base(e.X)
	case *ast.IndexExpr:
		return r.base(e.X)
	case *ast.StarExpr:
		return r.base(e.X)
	case *ast.Ident:
		v, _ := r.TypesInfo.Uses[e].(*types.Var)
		return v
	}
	return nil
}

func hasCall(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if _, ok := n.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}

// allowsNil reports whether the program may go on when a Get returns nil.
func (r *rewriter) allowsNil(get inspector.Cursor) bool {
	insists := func(c inspector.Cursor) bool {
		assert, ok := assertion(c)
		return ok && assert.Type != nil && !r.commaOK(assert)
	}
	kind, i := get.ParentEdge()
	if kind != edge.AssignStmt_Rhs {
		return !insists(get)
	}
	name, _ := get.Parent().Node().(*ast.AssignStmt).Lhs[i].(*ast.Ident)
	v := r.TypesInfo.Defs[name]
	for use := range get.Parent().Parent().Preorder((*ast.Ident)(nil)) {
		if r.TypesInfo.Uses[use.Node().(*ast.Ident)] == v && !insists(use) {
			return true
		}
	}
	return v == nil
}

func (r *rewriter) commaOK(assert *ast.TypeAssertExpr) bool {
	_, ok := r.TypesInfo.TypeOf(assert).(*types.Tuple)
	return ok
}

// bornWithNew reports whether a pool can only come from literals that have New.
func (r *rewriter) bornWithNew(p *inventory.Pool) bool {
	if p.Many || len(p.Assigned) > 0 || len(p.Literals) != len(p.Sources) {
		return false
	}
	if _, pointer := p.Var.Type().Underlying().(*types.Pointer); pointer {
		return true
	}
	decl := r.declaration(p)
	switch parent := decl.Parent().Node().(type) {
	case *ast.ValueSpec:
		return len(parent.Values) > 0
	case *ast.Field:
		// The field is in a list, in a struct, which may have a name.
		owner, ok := decl.Parent().Parent().Parent().Parent().Node().(*ast.TypeSpec)
		return ok && (!owner.Name.IsExported() || r.Name == "main") && r.alwaysFilled(r.TypesInfo.Defs[owner.Name], p)
	}
	return true
}

// alwaysFilled reports whether each value of a struct type comes from a literal
// that gives a value to its field p.
func (r *rewriter) alwaysFilled(owner types.Object, p *inventory.Pool) bool {
	for c := range r.root.Preorder((*ast.Ident)(nil), (*ast.CompositeLit)(nil)) {
		switch n := c.Node().(type) {
		case *ast.Ident:
			if r.TypesInfo.Uses[n] != owner {
				continue
			}
			if kind := c.ParentEdgeKind(); kind == edge.IndexExpr_X || kind == edge.IndexListExpr_X {
				c = c.Parent()
			}
			if kind := c.ParentEdgeKind(); kind != edge.StarExpr_X && kind != edge.CompositeLit_Type {
				return false
			}
		case *ast.CompositeLit:
			fills := func(e ast.Expr) bool {
				if kv, ok := e.(*ast.KeyValueExpr); ok {
					e = kv.Value
				}
				return slices.Contains(p.Sources, e)
			}
			if t := inventory.Named(r.TypesInfo.TypeOf(n)); t != nil && t.Obj() == owner && !slices.ContainsFunc(n.Elts, fills) {
				return false
			}
		}
	}
	return true
}
