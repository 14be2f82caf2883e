package advise

import (
	"go/ast"
	"go/token"
	"go/types"
)

// This file says how a piece of syntax may allocate.

func selects(e ast.Expr, name string) bool {
	sel, ok := e.(*ast.SelectorExpr)
	return ok && sel.Sel.Name == name
}

func patternOfSyntax(node ast.Node) pattern {
	switch n := node.(type) {
	case *ast.GoStmt:
		return goStatement
	case *ast.CallExpr:
		return patternOfCall(n)
	case *ast.CompositeLit:
		return patternOfType(n.Type, unknown)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return newObject
		}
	case *ast.ValueSpec:
		if n.Values == nil {
			return newObject // a variable that escapes
		}
	case *ast.AssignStmt:
		if _, indexed := n.Lhs[0].(*ast.IndexExpr); indexed {
			return growMap // storing in a slice allocates nothing
		}
		if n.Tok == token.ADD_ASSIGN || n.Tok == token.ASSIGN && addsTo(n.Rhs[0], types.ExprString(n.Lhs[0])) {
			return concat
		}
	case *ast.IncDecStmt:
		if _, indexed := n.X.(*ast.IndexExpr); indexed {
			return growMap
		}
	case *ast.BinaryExpr:
		for _, operand := range []ast.Expr{n.X, n.Y} {
			if lit, ok := operand.(*ast.BasicLit); ok && lit.Kind == token.STRING && n.Op == token.ADD {
				return makeString // one expression allocates once, however many parts it has
			}
		}
	}
	return unknown
}

// addsTo reports whether e is a sum that has the named variable as a term.
func addsTo(e ast.Expr, variable string) bool {
	for {
		sum, ok := e.(*ast.BinaryExpr)
		if !ok || sum.Op != token.ADD {
			return false
		}
		if _, more := sum.X.(*ast.BinaryExpr); types.ExprString(sum.Y) == variable || !more && types.ExprString(sum.X) == variable {
			return true
		}
		e = sum.X
	}
}

func patternOfCall(call *ast.CallExpr) pattern {
	if len(call.Args) == 0 {
		return unknown
	}
	if selects(call.Fun, "Go") {
		return goStatement
	}
	name, ok := call.Fun.(*ast.Ident)
	if !ok {
		return patternOfType(call.Fun, unknown) // a conversion such as []byte(s)
	}
	switch name.Name {
	case "new":
		return newObject
	case "string":
		return makeString
	case "make":
		return patternOfType(call.Args[0], makeSlice)
	case "append":
		switch first := call.Args[0].(type) {
		case *ast.CallExpr:
			return patternOfType(first.Fun, growSlice) // appending to []T(nil) copies
		case *ast.CompositeLit:
			return makeSlice
		}
		return growSlice
	}
	return unknown
}

func patternOfType(typ ast.Expr, otherwise pattern) pattern {
	switch t := typ.(type) {
	case *ast.MapType:
		return growMap
	case *ast.ChanType:
		return makeChan
	case *ast.ArrayType:
		if t.Len == nil {
			return makeSlice
		}
	}
	return otherwise
}
