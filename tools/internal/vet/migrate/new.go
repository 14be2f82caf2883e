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

// checkNew makes sure that pools with a New are not used without it. The two kinds
// of pool differ then: one returns nil, and the other makes and zeroes values.
func (d *draft) checkNew() error {
	inTest := func(n positioned) bool { return strings.HasSuffix(d.Fset.File(n.Pos()).Name(), "_test.go") }
	counts := func(e ast.Expr) bool {
		return !inTest(e) || !slices.ContainsFunc(d.vars, func(v *types.Var) bool { return !inTest(v) })
	}
	if !slices.ContainsFunc(d.news(), counts) || len(d.assigned) == 0 && slices.ContainsFunc(d.literals, isEmpty) {
		return errors.New("it has a New only some of the time")
	}
	for _, value := range d.assigned {
		if err := d.checkSetFirst(d.group, value); err != nil {
			return err
		}
	}
	// Where every Get panics on nil, a program that works has set New.
	if i := slices.IndexFunc(d.values(), d.allowsNil); i >= 0 && !d.bornWithNew() {
		return fmt.Errorf("the code at %s allows for nil, and the pool may have no New then", d.where(d.values()[i].Node()))
	}
	return nil
}

func isEmpty(lit *ast.CompositeLit) bool { return len(lit.Elts) == 0 }

// checkSetFirst makes sure that the statement pool.New = value comes before the
// pool's first use, when a repool pool reads its settings.
func (r *rewriter) checkSetFirst(p *group, value ast.Expr) error {
	c, _ := r.root.FindNode(value)
	stmt := c.Parent()
	assign := stmt.Node().(*ast.AssignStmt)
	target, ok := assign.Lhs[0].(*ast.SelectorExpr)
	if len(assign.Lhs) != 1 || !ok || stmt.ParentEdgeKind() != edge.BlockStmt_List || hasCall(target) {
		return fmt.Errorf("its New is set in an unusual statement at %s", r.where(assign))
	}
	if slices.ContainsFunc(p.literals, func(lit *ast.CompositeLit) bool { return !isEmpty(lit) }) {
		return fmt.Errorf("its New is replaced at %s, and a repool pool is set up once", r.where(assign))
	}
	for range stmt.Enclosing((*ast.IfStmt)(nil), (*ast.CaseClause)(nil), (*ast.CommClause)(nil)) {
		return fmt.Errorf("its New is set only on some paths, at %s", r.where(assign))
	}
	for fn := range stmt.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if slices.ContainsFunc(slices.Concat(p.gets, p.puts), func(use inspector.Cursor) bool { return fn.Contains(use) && use.Node().Pos() < assign.Pos() }) {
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

// allowsNil reports whether the program may go on when what was got, at c, is nil.
func (d *draft) allowsNil(c inspector.Cursor) bool {
	assert, ok := assertion(c)
	return (!ok || assert.Type == nil || d.commaOK(assert)) && !slices.Contains(d.puts, c.Parent())
}

func (r *rewriter) commaOK(assert *ast.TypeAssertExpr) bool {
	_, ok := r.TypesInfo.TypeOf(assert).(*types.Tuple)
	return ok
}

// bornWithNew reports whether the pools can only come from literals that have New.
func (d *draft) bornWithNew() bool {
	return !d.blank && len(d.assigned) == 0 && !slices.ContainsFunc(d.vars, func(v *types.Var) bool {
		if !inventory.Contains(v.Type()) {
			return false // it only points to pools
		}
		switch decl := d.declaration(v); parent := decl.Parent().Node().(type) {
		case *ast.ValueSpec:
			return len(parent.Values) == 0 || inventory.KindOf(v.Type()) == inventory.None
		case *ast.Field:
			// The field is in a list, in a struct, which may have a name.
			owner, ok := decl.Parent().Parent().Parent().Parent().Node().(*ast.TypeSpec)
			return !ok || owner.Name.IsExported() && d.Name != "main" || !d.alwaysFilled(d.TypesInfo.Defs[owner.Name], v)
		}
		return false
	})
}

// declaration returns the name in the declaration of v, or else its type.
func (r *rewriter) declaration(v *types.Var) inspector.Cursor {
	c, _ := r.root.FindByPos(v.Pos(), v.Pos()+1)
	return c
}

// alwaysFilled reports whether each value of a struct type comes from a literal
// that gives a value to its field v.
func (r *rewriter) alwaysFilled(owner types.Object, v *types.Var) bool {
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
				kv, keyed := e.(*ast.KeyValueExpr)
				return !keyed || types.ExprString(kv.Key) == v.Name()
			}
			if t := inventory.Named(r.TypesInfo.TypeOf(n)); t != nil && t.Obj() == owner && !slices.ContainsFunc(n.Elts, fills) {
				return false
			}
		}
	}
	return true
}
