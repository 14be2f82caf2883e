package rewrite

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A value is a new T, in any of the ways to write one:
//
//	var x T
//	x := T{...}
//	x := &T{...}
//	x := new(T)
type value struct {
	typ     types.Type
	at      inspector.Cursor  // the whole expression, or the declaration
	pos     token.Pos         // for the proof
	literal *ast.CompositeLit // nil if it is zero
	pointer bool
}

// value returns the candidate as a new value, or nil.
func (c *candidate) value() *value {
	switch n := c.at.Node().(type) {
	case *ast.ValueSpec:
		if len(n.Names) == 1 && n.Values == nil {
			return &value{typ: c.TypesInfo.TypeOf(n.Type), at: c.at, pos: n.Pos()}
		}
	case *ast.CallExpr:
		if c.callee(n) == "new" && c.TypesInfo.Types[n.Args[0]].IsType() {
			return &value{typ: c.TypesInfo.TypeOf(n.Args[0]), at: c.at, pos: n.Lparen, pointer: true}
		}
	case *ast.CompositeLit:
		v := &value{typ: c.TypesInfo.TypeOf(n), at: c.at, pos: n.Lbrace}
		if len(n.Elts) > 0 {
			v.literal = n
		}
		if is[*ast.UnaryExpr](c.at.Parent().Node()) {
			v.at, v.pointer = c.at.Parent(), true
			return v
		}
		if b, _ := c.bind(c.at); b != nil && b.declared != nil {
			v.pos = b.declared.Pos()
			return v
		}
	}
	return nil
}

// check reports why a binding cannot take the value from a pool.
func (v *value) check(c *candidate, b *binding) error {
	switch {
	case v.pointer && !types.Identical(c.TypesInfo.TypeOf(b.target), types.NewPointer(v.typ)):
		return errors.New("it is assigned to a variable of another type")
	case len(b.targets) > 1 && (!v.pointer || v.literal != nil):
		return errors.New("its statement assigns other variables too")
	case v.literal != nil && (!is[*ast.Ident](b.target) || c.readsName(v.literal, b.name())):
		return errors.New("its fields are made from the variable that it is assigned to")
	}
	return nil
}

// readsName reports whether an expression uses a name, other than that of a field.
func (c *candidate) readsName(e ast.Expr, name string) bool {
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok && id.Name == name {
			if v, isVar := c.TypesInfo.Uses[id].(*types.Var); !isVar || !v.IsField() {
				return true
			}
		}
	}
	return false
}

// takeFrom has the value come from a pool, which cleans what it is given back.
func (v *value) takeFrom(c *candidate, b *binding, pool string) {
	v.replace(c, b, pool+".Get()", "\ndefer "+pool+".Put("+c.text(b.target)+")")
}

// replace has the value come from the expression get, which is a pointer to a zero one.
// The line put, if there is one, starts with a newline.
func (v *value) replace(c *candidate, b *binding, get, put string) {
	target, statement := c.text(b.target), b.statement.Node()
	switch {
	case v.literal != nil:
		c.Replace(v.at.Node().Pos(), v.literal.Pos(), get+put+"\n*"+target+" = ")
	case is[*ast.ValueSpec](v.at.Node()):
		c.ReplaceNode(statement, target+" := "+get)
	default:
		c.ReplaceNode(v.at.Node(), get)
	}
	if v.literal == nil && put != "" {
		c.addAfter(b.statement, "%s", put[1:])
	}
	if v.pointer {
		return
	}
	// The variable is a pointer now.
	for _, use := range c.uses(b.declared) {
		name, parent := use.Node(), use.Parent().Node()
		switch kind, _ := use.ParentEdge(); {
		case kind == edge.UnaryExpr_X:
			c.Replace(parent.Pos(), name.Pos(), "")
		case kind != edge.SelectorExpr_X && kind != edge.IndexExpr_X && kind != edge.SliceExpr_X:
			c.Replace(name.Pos(), name.Pos(), "*")
		}
	}
}
