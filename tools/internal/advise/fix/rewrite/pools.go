package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/repool/repool/tools/internal/vet/inventory"
)

// A name is one that a rewrite declares, in a package or in a declaration of it.
type name struct {
	pkg  *types.Package
	decl ast.Node
	text string
}

// fresh returns the first of some names that is free, or else the last with a number.
// With a nil decl it is for the package, and otherwise for a local variable.
func (c *candidate) fresh(decl ast.Node, choices ...string) string {
	inUse := func(text string) bool {
		if decl != nil {
			return mentions(decl, text)
		}
		return slices.ContainsFunc(c.Syntax, func(f *ast.File) bool { return mentions(f, text) })
	}
	for i := 0; ; i++ {
		n := name{c.Types, decl, choices[min(i, len(choices)-1)]}
		if i >= len(choices) {
			n.text += fmt.Sprint(i - len(choices) + 2)
		}
		if !c.planner.taken[n] && !inUse(n.text) {
			c.planner.taken[n] = true
			return n.text
		}
	}
}

// declarePool declares a pool of a type of package repool, such as "Pool[*T]",
// above the function. It is named after that, and what it holds.
func (c *candidate) declarePool(typ, holds string, b *binding) string {
	decl := c.declaration().Node()
	start, function, receiver := decl.Pos(), "", ""
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if function = decl.Name.Name; decl.Recv != nil {
			receiver = strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*")
		}
		if decl.Doc != nil {
			start = decl.Doc.Pos()
		}
	case *ast.GenDecl:
		if decl.Doc != nil {
			start = decl.Doc.Pos()
		}
	}
	if slices.Contains([]string{"ServeHTTP", "String", "Read", "Write"}, function) {
		function, receiver = camel(receiver, function), "" // these say little by themselves
	}
	choices := []string{camel(function, holds), camel(receiver, function, holds), camel(function, b.name(), "Pool")}
	if holds == "Scratch" && len(b.name()) > len("buf") {
		slices.Reverse(choices) // the variable says more
	}
	pool := c.fresh(nil, choices...)
	repool := c.Qualify(inventory.Module, "repool", decl)
	c.Replace(start, start, fmt.Sprintf("var %s = %s.%s{Name: %q}\n\n", pool, repool, typ, c.Types.Name()+"."+pool))
	return pool
}

// name returns the last word of the target.
func (b *binding) name() string {
	if field, ok := b.target.(*ast.SelectorExpr); ok {
		return field.Sel.Name
	}
	return b.target.(*ast.Ident).Name
}

// camel joins words into a name that is not exported: HTMLPage and buffers give htmlPageBuffers.
func camel(words ...string) string {
	var name []rune
	for _, word := range words {
		if word != "" {
			name = append(append(name, unicode.ToUpper([]rune(word)[0])), []rune(word)[1:]...)
		}
	}
	for i := 0; i < len(name) && unicode.IsUpper(name[i]) && (i == 0 || i+1 == len(name) || !unicode.IsLower(name[i+1])); i++ {
		name[i] = unicode.ToLower(name[i])
	}
	return string(name)
}

// iopool returns the name by which the candidate can refer to package iopool.
func (c *candidate) iopool() string {
	return c.Qualify(inventory.Module+"/iopool", "iopool", c.at.Node())
}
