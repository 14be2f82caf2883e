package advise

import (
	"go/ast"
	"go/token"
)

// ownerOf returns the variable whose storage a call fills, or "": v for
// append(v.list, x), json.Unmarshal(data, &v.part) and dec.Decode(v).
func ownerOf(call *ast.CallExpr, decl ast.Decl) string {
	if len(call.Args) == 0 {
		return ""
	}
	var target ast.Expr
	if name, ok := call.Fun.(*ast.Ident); ok && name.Name == "append" {
		target = call.Args[0]
	} else if selects(call.Fun, "Unmarshal") || selects(call.Fun, "Decode") {
		target = call.Args[len(call.Args)-1]
	}
	owner := rootVariable(target)

	// After "part := &v.part", part stands for v.
	for node := range ast.Preorder(decl) {
		assign, ok := node.(*ast.AssignStmt)
		if !ok || assign.Tok != token.DEFINE || rootVariable(assign.Lhs[0]) != owner {
			continue
		}
		if address, ok := assign.Rhs[0].(*ast.UnaryExpr); ok && rootVariable(address) != "" {
			return rootVariable(address)
		}
	}
	return owner
}

// rootVariable returns v for v, v.a.b and &v.a, and "" for anything else.
func rootVariable(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return rootVariable(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return rootVariable(e.X)
		}
	}
	return ""
}
