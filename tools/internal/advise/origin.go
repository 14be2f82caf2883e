package advise

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A buffer, a compressor or a library's writer allocates when it is used, but the
// line to change is the one that made it. This file follows the values on a line
// back to there: through variables, fields, wrappers, helpers and callers.

// A holder is a kind of value that allocates as it is used.
type holder struct {
	pattern pattern
	method  *frame // for lateValue: the library's method that was called
}

// An origin is where a line's holder came from. It is zero if the line has none.
type origin struct {
	held   bool  // the line has one, wherever it was made
	pooled bool  // it is from a pool
	maker  place // the line that made it, if that is known
}

type originQuery struct {
	holder
	callee  string    // what the line called
	callers [8]*frame // the line and those that led to it, as far as they are on its side
}

// holders returns what may own the memory that some library frames allocate.
func holders(calls []*frame) (list []holder) {
	for _, p := range []pattern{compressor, decompressor, growBuilder, scanner} {
		if hasPattern(calls, p) {
			list = append(list, holder{pattern: p})
		}
	}
	if hasPattern(calls, growBuffer) && !inJSONBuffer(calls) {
		list = append(list, holder{pattern: growBuffer})
	}
	for _, f := range slices.Backward(calls) {
		if f.dependency && streamMethod.MatchString(f.name) {
			return append(list, holder{lateValue, f})
		}
	}
	return list
}

// streamMethod matches the methods that return nothing that they allocate, and
// captures the receiver's type.
var streamMethod = regexp.MustCompile(`\.\(\*(\w+)\)\.(?:Write\w*|Read|ReadFrom|Encode\w*|Flush|Close)$`)

// origin traces the holder that stack[at] passes to its callee.
func (sf *sourceFinder) origin(h holder, stack []*frame, at int) origin {
	q, n := originQuery{holder: h, callee: stack[at-1].base()}, 0
	for _, f := range stack[at:] {
		if n < len(q.callers) && f.besides(stack[at]) {
			q.callers[n], n = f, n+1
		}
	}
	o, seen := sf.origins[q]
	if !seen {
		t := tracer{sourceFinder: sf, holder: h, callers: q.callers[:n], seen: map[ast.Expr]bool{}}
		o = t.run(q.callee)
		sf.origins[q] = o
	}
	return o
}

type tracer struct {
	*sourceFinder
	holder
	callers []*frame
	seen    map[ast.Expr]bool
	found   origin
	makers  []token.Pos
}

func (t *tracer) run(callee string) origin {
	l := t.locate(t.callers[0])
	if t.pattern == lateValue && t.lacksReset() {
		return origin{}
	}
	if l == nil {
		return origin{held: t.pattern == lateValue} // then its size has to decide
	}
	var calls []*ast.CallExpr
	for c := range t.nodes(l) {
		if call, ok := c.Node().(*ast.CallExpr); ok {
			calls = append(calls, call)
		}
	}
	named := func(call *ast.CallExpr) bool { return calleeName(call) == callee }
	anyCall := !slices.ContainsFunc(calls, named) // it is called through a variable
	for _, call := range calls {
		switch {
		case t.makes(l.pkg, call) && named(call):
			t.follow(l.pkg, call)
		case anyCall || named(call):
			t.follow(l.pkg, argument(call, -1))
			t.follow(l.pkg, call.Args...)
		}
	}
	t.found.maker = t.choose()
	return t.found
}

// lacksReset reports whether the library's code is here, and its type has no Reset.
func (t *tracer) lacksReset() bool {
	l := t.locate(t.method)
	if l == nil {
		return false
	}
	p := t.packageOf(l.sourceFile)
	decl, _ := l.decl.(*ast.FuncDecl)
	if decl == nil || decl.Recv == nil || len(decl.Recv.List) == 0 {
		return false
	}
	reset, _, _ := types.LookupFieldOrMethod(p.typeOf(decl.Recv.List[0].Type), true, nil, "Reset")
	return reset == nil
}

func (t *tracer) follow(p *sourcePackage, values ...ast.Expr) {
	const most = 2000 // expressions; a field such as w may lead anywhere
	for _, e := range values {
		if e == nil || t.seen[e] || len(t.seen) > most {
			continue
		}
		t.seen[e] = true
		if t.makes(p, e) {
			t.found.held, t.makers = true, append(t.makers, e.Pos())
			continue
		}
		switch e := e.(type) {
		case *ast.Ident, *ast.SelectorExpr:
			t.followVariable(p, p.variable(e))
		case *ast.CompositeLit:
			t.follow(p, e.Elts...)
		case *ast.KeyValueExpr:
			t.follow(p, e.Value)
		case *ast.TypeAssertExpr:
			if !p.fromPool(e.X) {
				t.follow(p, e.X)
			} else if t.isType(p, e.Type) {
				t.found.pooled = true
			}
		case *ast.CallExpr:
			t.found.pooled = t.found.pooled || isGet(e) && t.pattern == growBuffer
			if results := p.returnedBy(e); results != nil {
				t.follow(p, results...)
			} else if hasAnyPrefix(calleeName(e), "New", "Multi", "Tee", "Limit", "Nop", "Writer", "Reader") {
				t.follow(p, e.Args...) // a wrapper, or a conversion
			}
		default:
			t.follow(p, operand(e))
		}
	}
}

func (t *tracer) followVariable(p *sourcePackage, v *types.Var) {
	if v == nil {
		return
	}
	if name := zeroHolders[t.pattern]; name != "" && isType(v.Type(), name, true) {
		t.found.held = true
		if v.Kind() == types.LocalVar && isType(v.Type(), name, false) {
			t.makers = append(t.makers, v.Pos())
			return
		}
	}
	t.follow(p, p.values[v]...)
	param, ok := p.parameters[v]
	if !ok {
		return
	}
	// A function on the stack has its caller there. Another may have any.
	at := t.callerIndex(param.function)
	for i, f := range t.callers {
		l := t.locate(f)
		if l == nil || at >= 0 && i != at+1 {
			continue
		}
		caller := t.packageOf(l.sourceFile)
		for _, call := range caller.calls[param.function.Name.Name] {
			if at < 0 || l.decl.Pos() <= call.Pos() && call.End() <= l.decl.End() && t.line(call.Lparen) == l.number {
				t.follow(caller, argument(call, param.index))
			}
		}
	}
}

// callerIndex returns the last of the callers that is in a declaration, or -1.
func (t *tracer) callerIndex(decl ast.Node) int {
	for i, f := range slices.Backward(t.callers) {
		if l := t.locate(f); l != nil && l.decl == decl {
			return i
		}
	}
	return -1
}

func argument(call *ast.CallExpr, index int) ast.Expr {
	if method, ok := call.Fun.(*ast.SelectorExpr); ok && index < 0 {
		return method.X
	}
	if 0 <= index && index < len(call.Args) {
		return call.Args[index]
	}
	return nil
}

// zeroHolders are the types of the holders that a declaration alone makes.
var zeroHolders = map[pattern]string{growBuffer: "bytes.Buffer", growBuilder: "strings.Builder"}

// isType reports whether a type has a name or, if indirect, points to or embeds one that has.
func isType(typ types.Type, name string, indirect bool) bool {
	if pointer, ok := typ.(*types.Pointer); ok && indirect {
		typ = pointer.Elem()
	}
	if fields, ok := typ.Underlying().(*types.Struct); ok && indirect {
		for f := range fields.Fields() {
			if f.Embedded() && strings.HasSuffix(name, "."+f.Name()) {
				return true
			}
		}
	}
	return typ.String() == name
}

// fits reports whether a name of a package is the holder's type, or with the
// prefix New its constructor.
func (t *tracer) fits(importPath, name, prefix string) bool {
	switch t.pattern {
	case growBuffer:
		return importPath == "bytes" && strings.HasPrefix(name, prefix+"Buffer")
	case growBuilder:
		return importPath == "strings" && name == prefix+"Builder"
	case scanner:
		return importPath == "bufio" && name == prefix+"Scanner"
	case compressor:
		return within(importPath, "compress") && strings.HasPrefix(name, prefix+"Writer")
	case decompressor:
		return within(importPath, "compress") && strings.HasPrefix(name, prefix+"Reader")
	}
	typ := streamMethod.FindStringSubmatch(t.method.name)[1]
	return importPath == t.method.pkg && (name == typ || prefix != "" && strings.HasPrefix(name, prefix))
}

func (t *tracer) isType(p *sourcePackage, e ast.Expr) bool {
	importPath, name := p.imported(e)
	return t.fits(importPath, name, "")
}

func (t *tracer) makes(p *sourcePackage, e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CompositeLit:
		return t.isType(p, e.Type)
	case *ast.CallExpr:
		importPath, name := p.imported(e.Fun)
		return t.fits(importPath, name, "New") || calleeName(e) == "new" && len(e.Args) == 1 && t.isType(p, e.Args[0])
	}
	return false
}

// choose returns the maker in the innermost function on the stack, or else the only one.
func (t *tracer) choose() place {
	var others []place
	for _, f := range t.callers {
		l := t.locate(f)
		if l == nil {
			continue
		}
		for _, pos := range t.makers {
			if l.decl.Pos() <= pos && pos < l.decl.End() {
				return place{f.name, f.file, int64(t.line(pos))}
			}
			for decl := range t.packageOf(l.sourceFile).decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && fn.Pos() <= pos && pos < fn.End() {
					file := path.Join(path.Dir(f.file), filepath.Base(t.fset.File(pos).Name()))
					maker := place{f.pkg + "." + withoutTypeArguments(frameName(fn)), file, int64(t.line(pos))}
					if !strings.HasSuffix(file, "_test.go") && !slices.Contains(others, maker) {
						others = append(others, maker)
					}
				}
			}
		}
	}
	if len(others) == 1 {
		return others[0]
	}
	return place{}
}

// frameName returns a function's name as a profile has it, less the package.
func frameName(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return fn.Name.Name
	}
	receiver := types.ExprString(fn.Recv.List[0].Type)
	if strings.HasPrefix(receiver, "*") {
		receiver = "(" + receiver + ")"
	}
	return receiver + "." + fn.Name.Name
}
