package advise

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxSourceSize = 8 << 20
	maxLineLength = 200
)

// A source is what the code says about a site. It is zero without the code.
type source struct {
	text     string
	patterns []pattern // the ways in which the line may allocate
	owner    string    // the variable that the line appends to or decodes into
	uses     traits    // of all the variables on the line
	replaces bool      // what the line makes takes the place of a value from a pool
	spreads  bool      // it appends a whole slice
}

func (s source) has(p pattern) bool { return slices.Contains(s.patterns, p) }

// A sourceFinder finds the code of a profile's frames on this machine.
type sourceFinder struct {
	roots []string // where to look for files that were built elsewhere
	fset  *token.FileSet
	files map[string]*sourceFile // nil for a path that has no Go file
}

type sourceFile struct {
	syntax *ast.File
	lines  [][]byte
}

// newSourceFinder looks below dir, and below the root of the module it is in.
func newSourceFinder(dir string) *sourceFinder {
	sf := &sourceFinder{roots: []string{dir}, fset: token.NewFileSet(), files: map[string]*sourceFile{}}
	for abs, err := filepath.Abs(dir); err == nil && abs != filepath.Dir(abs); abs = filepath.Dir(abs) {
		if _, err := os.Stat(filepath.Join(abs, "go.mod")); err == nil {
			sf.roots = append(sf.roots, abs)
			break
		}
	}
	return sf
}

// find tries the frame's path, then ever shorter ends of it below the roots. A
// file counts only if it has the frame's function at the frame's line: another
// file's line, or that of a later version, would mislead.
func (sf *sourceFinder) find(f *frame) source {
	if !strings.HasSuffix(f.file, ".go") || len(f.file) > 4096 {
		return source{}
	}
	paths := []string{f.file}
	for rest, more := f.file, true; more; _, rest, more = strings.Cut(rest, "/") {
		for _, root := range sf.roots {
			paths = append(paths, filepath.Join(root, rest))
		}
	}
	for _, path := range paths {
		file := sf.open(path)
		if file == nil || f.line < 1 || f.line > int64(len(file.lines)) {
			continue
		}
		if decl := sf.declaration(file.syntax, f); decl != nil {
			text := []rune(string(bytes.TrimSpace(file.lines[f.line-1])))
			s := sf.inspect(decl, int(f.line))
			s.text = string(text[:min(len(text), maxLineLength)])
			return s
		}
	}
	return source{}
}

func (sf *sourceFinder) open(path string) *sourceFile {
	file, seen := sf.files[path]
	if seen {
		return file
	}
	sf.files[path] = nil
	// Two slashes begin a network path on Windows, and a profile may name any.
	if strings.HasPrefix(filepath.ToSlash(path), "//") {
		return nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	syntax, err := parser.ParseFile(sf.fset, path, text, 0) // origins need to know which variable a name means
	if err != nil {
		return nil
	}
	sf.files[path] = &sourceFile{syntax, bytes.Split(text, []byte("\n"))}
	return sf.files[path]
}

func (sf *sourceFinder) line(pos token.Pos) int { return sf.fset.PositionFor(pos, false).Line }

// declaration returns the declaration at the frame's line, if its name fits.
func (sf *sourceFinder) declaration(file *ast.File, f *frame) ast.Decl {
	// Closures are named after their function, and those of variables after init.
	words := strings.FieldsFunc(f.short(), func(r rune) bool { return r == '.' || r == '-' })
	for _, decl := range file.Decls {
		if int(f.line) < sf.line(decl.Pos()) || int(f.line) > sf.line(decl.End()) {
			continue
		}
		fn, isFunc := decl.(*ast.FuncDecl)
		if isFunc && slices.Contains(words, fn.Name.Name) || !isFunc && (slices.Contains(words, "init") || slices.Contains(words, "glob")) {
			return decl
		}
	}
	return nil
}

// inspect lists what a line of a declaration does that may allocate.
func (sf *sourceFinder) inspect(decl ast.Decl, line int) source {
	var s source
	origins := findOrigins(decl, true)
	function := ast.Node(decl) // the innermost around the line
	for node := range ast.Preorder(decl) {
		first := sf.line(node.Pos())
		if _, ok := node.(*ast.FuncLit); ok && first <= line && line <= sf.line(node.End()) {
			function = node
		}
		if first != line {
			continue
		}
		switch n := node.(type) {
		case *ast.CallExpr:
			if s.owner == "" {
				s.owner = ownerOf(n, decl)
			}
			s.spreads = s.spreads || n.Ellipsis.IsValid() && patternOfCall(n) == growSlice
		case *ast.Ident:
			s.uses |= origins.of(n)
		case ast.Stmt:
			s.replaces = s.replaces || origins.replacesPooled(n, function)
		}
		if p := patternOfSyntax(node); p != unknown && !s.has(p) {
			s.patterns = append(s.patterns, p)
		}
	}
	return s
}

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
