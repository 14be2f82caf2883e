package advise

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// A stack is the same for a pooled value that grows as for a new one. Only the
// source tells them apart.

// fromPool reports whether e may be a value from a pool's Get, or a slice of one.
func (p *sourcePackage) fromPool(e ast.Expr) bool {
	seen := map[ast.Expr]bool{}
	var from func(ast.Expr) bool
	from = func(e ast.Expr) bool {
		if seen[e] {
			return false
		}
		seen[e] = true
		switch e := e.(type) {
		case *ast.Ident:
			v := p.variable(e)
			return isLocal(v) && slices.ContainsFunc(p.values[v], from)
		case *ast.TypeAssertExpr:
			return from(e.X)
		case *ast.CallExpr:
			return isGet(e) || slices.ContainsFunc(p.returnedBy(e), from)
		}
		inner := operand(e)
		return inner != nil && from(inner)
	}
	return from(e)
}

func isGet(call *ast.CallExpr) bool { return selects(call.Fun, "Get") && len(call.Args) == 0 }

// operand returns x for (x), *x, &x and x[i:j], and otherwise nil.
func operand(e ast.Node) ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return e.X
	case *ast.StarExpr:
		return e.X
	case *ast.UnaryExpr:
		return e.X
	case *ast.SliceExpr:
		return e.X
	}
	return nil
}

// replacesPooled reports whether a statement makes a value in place of one from
// a pool: it assigns to the variable that holds that one, or returns a new value
// where its function may also return that one.
func (p *sourcePackage) replacesPooled(statement inspector.Cursor) bool {
	switch s := statement.Node().(type) {
	case *ast.AssignStmt:
		return s.Tok == token.ASSIGN && p.fromPool(s.Lhs[0])
	case *ast.ReturnStmt:
		for function := range statement.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
			return slices.ContainsFunc(firstResults(function.Node()), func(e ast.Expr) bool {
				return !slices.Contains(s.Results, e) && p.fromPool(e)
			})
		}
	}
	return false
}
