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
// above the function.
func (c *candidate) declarePool(typ, holds string, b *binding) string {
	pool := c.packageName(holds, b.name(), "Pool")
	repool := c.Qualify(inventory.Module, "repool", c.declaration().Node())
	c.declareAbove("var %s = %s.%s{Name: %q}", pool, repool, typ, c.Types.Name()+"."+pool)
	c.pooled = true
	return pool
}

// packageName names a package variable after the function, and after what it holds
// or else the local variable that it serves and its kind.
func (c *candidate) packageName(holds, local, kind string) string {
	function, receiver := "", ""
	if decl, ok := c.declaration().Node().(*ast.FuncDecl); ok {
		if function = decl.Name.Name; decl.Recv != nil {
			receiver, _, _ = strings.Cut(strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*"), "[")
		}
	}
	if slices.Contains([]string{"ServeHTTP", "String", "Read", "Write"}, function) {
		function, receiver = camel(receiver, function), "" // these say little by themselves
	}
	choices := []string{camel(function, holds), camel(receiver, function, holds), camel(function, local, kind)}
	if holds == "Scratch" && len(local) > len("buf") {
		slices.Reverse(choices) // the variable says more
	}
	return c.fresh(nil, choices...)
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
	c.pooled = true
	return c.Qualify(inventory.Module+"/iopool", "iopool", c.at.Node())
}
