package advise

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// A fate says what becomes of the value that a line makes, or gets from a call.
// It is evidence for advice, and no proof.
type fate uint8

const (
	returned fate = 1 << iota
	linked        // into a structure that is not a package's variable
	cached        // under a key, in something that outlasts the function
	looped        // the line is in a loop
)

type fateQuery struct {
	line   *frame
	callee string // "" for what the line makes itself
}

// fateAt returns the fate of what stack[at] makes, or gets from its callee.
func (sf *sourceFinder) fateAt(stack []*frame, at int) fate {
	q := fateQuery{line: stack[at]}
	if at > 0 && !stack[at-1].inRuntime() {
		q.callee = stack[at-1].base()
	}
	f, seen := sf.fates[q]
	if seen {
		return f
	}
	if l := sf.locate(q.line); l != nil {
		w := fateWalk{sf.packageOf(l.sourceFile), map[*types.Var]bool{}}
		for c := range sf.nodes(l) {
			call, isCall := c.Node().(*ast.CallExpr)
			_, isExpr := c.Node().(ast.Expr)
			if isCall && calleeName(call) == q.callee || q.callee == "" && isExpr && patternOfSyntax(c.Node()) != unknown {
				if f |= w.value(c, false); loopAround(c) != nil {
					f |= looped
				}
			}
		}
	}
	sf.fates[q] = f
	return f
}

// journey follows a value from stack[at] outward for as long as it is returned.
// It gives its fates, and the frame where it ends.
func (sf *sourceFinder) journey(stack []*frame, at int) (all fate, end int) {
	for end = at; ; end++ {
		f := sf.fateAt(stack, end)
		if all |= f; f&returned == 0 || end+1 == len(stack) || !stack[end+1].besides(stack[at]) {
			return all, end
		}
	}
}

type fateWalk struct {
	*sourcePackage
	seen map[*types.Var]bool
}

// value returns the fate of the expression at c.
func (w fateWalk) value(c inspector.Cursor, isVariable bool) (f fate) {
	e, _ := c.Node().(ast.Expr)
	switch parent := c.Parent().Node().(type) {
	case *ast.ReturnStmt:
		return returned
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, e); i >= 0 && i < len(parent.Lhs) {
			return w.assigned(parent.Lhs[i])
		}
	case *ast.ValueSpec:
		if i := slices.Index(parent.Values, e); i >= 0 && i < len(parent.Names) {
			return w.assigned(parent.Names[i])
		}
	case *ast.KeyValueExpr, *ast.CompositeLit:
		if isVariable {
			f = linked
		}
		return f | w.value(c.Parent(), isVariable)
	case *ast.CallExpr:
		method, isMethod := parent.Fun.(*ast.SelectorExpr)
		switch name := strings.ToLower(calleeName(parent)); {
		case !slices.Contains(parent.Args, e):
		case name == "append" && !isMethod && parent.Args[0] == e:
			return w.value(c.Parent(), false)
		case name == "append" && !isMethod && !parent.Ellipsis.IsValid():
			return linked | w.value(c.Parent(), false)
		case isMethod && len(parent.Args) > 1 && parent.Args[0] != e && w.outlasts(method.X) &&
			slices.Contains([]string{"add", "set", "put", "store", "loadorstore"}, name):
			return cached
		case isMethod && hasAnyPrefix(name, "add", "append", "push", "insert"):
			return linked
		}
	default:
		if operand(parent) == e {
			return w.value(c.Parent(), isVariable)
		}
	}
	return 0
}

// assigned returns the fate of what is assigned to a target.
func (w fateWalk) assigned(target ast.Expr) (f fate) {
	if v := w.variable(target); isLocal(v) {
		if w.results[v] {
			f = returned
		}
		if !w.seen[v] {
			w.seen[v] = true
			for _, use := range w.uses[v] {
				f |= w.value(use, true)
			}
		}
		return f
	}
	if element, ok := target.(*ast.IndexExpr); ok && w.outlasts(element.X) {
		if _, isMap := w.typeOf(element.X).Underlying().(*types.Map); isMap {
			return cached
		}
	}
	if isLocal(w.root(target)) {
		return linked
	}
	return 0
}

// outlasts reports whether e is part of a package's variable or of the receiver.
func (w fateWalk) outlasts(e ast.Expr) bool {
	v := w.root(e)
	return v != nil && (v.Kind() == types.PackageVar || v.Kind() == types.RecvVar)
}

// root returns the variable that e is a part of, or nil.
func (w fateWalk) root(e ast.Expr) *types.Var {
	for e != nil {
		switch part := e.(type) {
		case *ast.Ident:
			return w.variable(part)
		case *ast.SelectorExpr:
			e = part.X
		case *ast.IndexExpr:
			e = part.X
		default:
			e = operand(e)
		}
	}
	return nil
}
