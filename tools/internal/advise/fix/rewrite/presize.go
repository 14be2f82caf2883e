package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// presize gives a slice its final capacity at the start. It needs no pool.
//
//	names := []string{}                     names := make([]string, 0, len(users))
//	for _, u := range users {        =>     for _, u := range users {
//	    names = append(names, u.Name)           names = append(names, u.Name)
//
// The length must be known and no guess: the slice starts empty, each turn appends
// one element, and only an error ends the loop early. A count is not trusted, as it
// may come from the input. A slice that would have stayed nil still does.
func presize(c *candidate) error {
	call, callee := c.call()
	if callee != "append" || c.at.ParentEdgeKind() != edge.AssignStmt_Rhs {
		return ErrNone
	}
	assign := c.at.Parent()
	targets := assign.Node().(*ast.AssignStmt).Lhs
	name, _ := targets[0].(*ast.Ident)
	v, _ := c.TypesInfo.Uses[name].(*types.Var)
	if len(targets) > 1 || v == nil || v.Kind() != types.LocalVar || c.text(call.Args[0]) != name.Name {
		return ErrNone
	}
	at := assign.Parent().Parent()
	loop, ok := at.Node().(*ast.RangeStmt)
	if !ok || len(call.Args) != 2 || call.Ellipsis.IsValid() || !c.hasLength(loop.X) || !c.runsThrough(at) || c.isChangedElsewhere(v, at) {
		return errors.New("its final length is not known")
	}
	made, first := c.emptyBefore(v, at)
	typ, nameable := c.Spell(v.Type(), loop)
	if !first || !nameable {
		return errors.New("it is not an empty slice that is first used in this loop")
	}
	sized := fmt.Sprintf("make(%s, 0, len(%s))", typ, c.text(loop.X))
	before, _ := at.PrevSibling()
	switch {
	case made == nil:
		c.Replace(loop.Pos(), loop.Pos(), fmt.Sprintf("if len(%s) > 0 {\n%s = %s\n}\n", c.text(loop.X), name.Name, sized))
	case before.Node().Pos() <= made.Pos() && !mentions(loop.X, name.Name):
		c.ReplaceNode(made, sized)
	default:
		c.Replace(loop.Pos(), loop.Pos(), name.Name+" = "+sized+"\n")
	}
	return nil
}

// hasLength reports whether e is a slice or a map that can be evaluated twice.
func (c *candidate) hasLength(e ast.Expr) bool {
	switch c.TypesInfo.TypeOf(e).Underlying().(type) {
	case *types.Slice, *types.Map:
		return isPath(e)
	}
	return false
}

// runsThrough reports whether nothing but an error skips the rest of a loop's body.
func (c *candidate) runsThrough(loop inspector.Cursor) bool {
	for at := range loop.Preorder((*ast.BranchStmt)(nil), (*ast.ReturnStmt)(nil)) {
		leave, ok := at.Node().(*ast.ReturnStmt)
		if !ok || len(leave.Results) == 0 || c.TypesInfo.TypeOf(leave.Results[len(leave.Results)-1]) != types.Universe.Lookup("error").Type() {
			return false
		}
	}
	return true
}

// isChangedElsewhere reports whether a loop does more with a slice than the append,
// indexing and len: it may cut it short, as when it sends batches.
func (c *candidate) isChangedElsewhere(v *types.Var, loop inspector.Cursor) bool {
	return slices.ContainsFunc(c.uses(v), func(use inspector.Cursor) bool {
		call, inCall := use.Parent().Node().(*ast.CallExpr)
		reads := use.ParentEdgeKind() == edge.IndexExpr_X || inCall && c.callee(call) == "len"
		return loop.Contains(use) && !c.at.Parent().Contains(use) && !reads
	})
}

// emptyBefore reports whether a variable is declared empty in the loop's block, and
// has no use before the loop. It returns its first value, unless that is nil.
func (c *candidate) emptyBefore(v *types.Var, loop inspector.Cursor) (made ast.Expr, ok bool) {
	if loop.ParentEdgeKind() == edge.LabeledStmt_Stmt {
		return nil, false
	}
	if slices.ContainsFunc(c.uses(v), func(use inspector.Cursor) bool { return use.Node().Pos() < loop.Node().Pos() }) {
		return nil, false
	}
	for statement, more := loop.PrevSibling(); more; statement, more = statement.PrevSibling() {
		switch s := statement.Node().(type) {
		case *ast.LabeledStmt: // a goto may come back with a slice that is no longer empty
			return nil, false
		case *ast.AssignStmt:
			if s.Tok == token.DEFINE && len(s.Lhs) == 1 && s.Lhs[0].Pos() == v.Pos() {
				return s.Rhs[0], c.isEmptySlice(s.Rhs[0])
			}
		case *ast.DeclStmt:
			for at := range statement.Preorder((*ast.ValueSpec)(nil)) {
				if spec := at.Node().(*ast.ValueSpec); spec.Pos() == v.Pos() && len(spec.Names) == 1 {
					if spec.Values == nil {
						return nil, true
					}
					return spec.Values[0], c.isEmptySlice(spec.Values[0])
				}
			}
		}
	}
	return nil, false
}

// isEmptySlice reports whether e is T{} or make(T, 0).
func (c *candidate) isEmptySlice(e ast.Expr) bool {
	size, empty := c.emptySlice(e)
	return empty && size == nil && !c.TypesInfo.Types[e].IsNil()
}
