package rewrite

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// pattern compiles a constant regular expression once. It needs no pool.
//
//	gap := regexp.MustCompile(`\s+`)    =>    var squeezeGapPattern = regexp.MustCompile(`\s+`)
//
// A Regexp is safe for concurrent use, but for its methods that change it. So only
// the other methods may see it. A pattern that does not compile must go on panicking
// at the call, and not when the program starts.
func pattern(c *candidate) error {
	call, callee := c.call()
	if callee != "regexp.MustCompile" || !is[*ast.FuncDecl](c.declaration().Node()) {
		return ErrNone
	}
	text := c.TypesInfo.Types[call.Args[0]].Value
	if text == nil || c.usesLocal(call) {
		return errors.New("its pattern is not a constant of the package")
	}
	if _, err := regexp.Compile(constant.StringVal(text)); err != nil {
		return errors.New("its pattern does not compile")
	}
	uses, local := []inspector.Cursor{c.at}, ""
	b, _ := c.bindAnywhere(c.at)
	if b != nil && b.declared != nil {
		uses, local = c.uses(b.declared), b.name()
	}
	for _, use := range uses {
		if _, method := methodCall(use); method == "" || method == "Longest" || method == "UnmarshalText" {
			return errors.New("it may be changed or kept, so it cannot be shared")
		}
	}
	holds := "Pattern"
	if len(local) > len("re") && !strings.Contains(strings.ToLower(local), "reg") && !strings.Contains(strings.ToLower(local), "pattern") {
		holds = camel(local, holds)
	}
	name := c.packageName(holds, local, "Pattern")
	c.declareAbove("var %s = %s", name, c.text(call))
	if local == "" || len(b.targets) > 1 {
		c.Replace(call.Pos(), call.End(), name)
		return nil
	}
	c.deleteStatement(b.statement.Node())
	for _, use := range uses {
		c.ReplaceNode(use.Node(), name)
	}
	return nil
}

// usesLocal reports whether some syntax names a constant that a function declares.
func (c *candidate) usesLocal(n ast.Node) bool {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok {
			if k, ok := c.TypesInfo.Uses[id].(*types.Const); ok && k.Pkg() != nil && k.Parent() != k.Pkg().Scope() {
				return true
			}
		}
	}
	return false
}
