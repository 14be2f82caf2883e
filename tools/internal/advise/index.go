package advise

import (
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// A sourcePackage says what the names of one package mean, and what is assigned
// to each. It is type-checked without its imports, which may not be on this
// machine, so another package's types are invalid in it, but for zeroHolders.
type sourcePackage struct {
	info       types.Info
	files      []*sourceFile
	imports    map[string]string // paths, by the name that some file gives them
	decls      map[ast.Decl]inspector.Cursor
	functions  map[types.Object]*ast.FuncDecl
	parameters map[types.Object]parameter
	results    map[types.Object]bool               // named ones
	values     map[types.Object][]ast.Expr         // of variables and fields
	uses       map[types.Object][]inspector.Cursor // of local variables
	calls      map[string][]*ast.CallExpr          // by calleeName
}

type parameter struct {
	function *ast.FuncDecl
	index    int // -1 for the receiver
}

// packageOf returns the package of a file: those of its name in its folder.
func (sf *sourceFinder) packageOf(file *sourceFile) *sourcePackage {
	if file.pkg != nil {
		return file.pkg
	}
	p := &sourcePackage{
		info: types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{},
		},
		files: []*sourceFile{file}, decls: map[ast.Decl]inspector.Cursor{}, functions: map[types.Object]*ast.FuncDecl{},
		parameters: map[types.Object]parameter{}, results: map[types.Object]bool{}, values: map[types.Object][]ast.Expr{},
		uses: map[types.Object][]inspector.Cursor{}, calls: map[string][]*ast.CallExpr{}, imports: map[string]string{},
	}
	dir := filepath.Dir(file.path)
	entries, _ := os.ReadDir(dir) // the one file will do
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		if other := sf.open(filepath.Join(dir, entry.Name())); other != nil && other != file && other.syntax.Name.Name == file.syntax.Name.Name {
			p.files = append(p.files, other)
		}
	}
	var syntax []*ast.File
	for _, f := range p.files {
		f.pkg, syntax = p, append(syntax, f.syntax)
	}
	config := types.Config{Importer: emptyImports{}, FakeImportC: true, Error: func(error) {}}
	_, _ = config.Check(dir, sf.fset, syntax, &p.info) // errors are certain
	for c := range inspector.New(syntax).Root().Preorder() {
		p.index(c)
	}
	return p
}

// emptyImports makes up packages that have little more than a name.
type emptyImports struct{}

var pathDecoration = regexp.MustCompile(`[./]v\d+$|[.-]go$|\bgo-`)

func (emptyImports) Import(importPath string) (*types.Package, error) {
	p := types.NewPackage(importPath, path.Base(pathDecoration.ReplaceAllString(importPath, "")))
	for _, holder := range zeroHolders {
		if typ, ok := strings.CutPrefix(holder, importPath+"."); ok {
			name := types.NewTypeName(token.NoPos, p, typ, nil)
			types.NewNamed(name, types.NewStruct(nil, nil), nil)
			p.Scope().Insert(name)
		}
	}
	p.MarkComplete()
	return p, nil
}

func (p *sourcePackage) index(c inspector.Cursor) {
	assign := func(target ast.Expr, value ast.Expr) {
		if v := p.variable(target); v != nil {
			p.values[v] = append(p.values[v], value)
		}
	}
	switch n := c.Node().(type) {
	case *ast.ImportSpec:
		if name := p.info.PkgNameOf(n); name != nil {
			p.imports[name.Name()] = name.Imported().Path()
		}
	case *ast.GenDecl:
		p.decls[n] = c
	case *ast.FuncDecl:
		p.decls[n], p.functions[p.info.Defs[n.Name]] = c, n
		for _, v := range p.declared(n.Recv) {
			p.parameters[v] = parameter{n, -1}
		}
		for i, v := range p.declared(n.Type.Params) {
			p.parameters[v] = parameter{n, i}
		}
		for _, v := range p.declared(n.Type.Results) {
			p.results[v] = true
		}
	case *ast.AssignStmt:
		for i, value := range n.Rhs[:min(len(n.Rhs), len(n.Lhs))] {
			assign(n.Lhs[i], value)
		}
	case *ast.ValueSpec:
		for i, value := range n.Values[:min(len(n.Values), len(n.Names))] {
			assign(n.Names[i], value)
		}
	case *ast.KeyValueExpr:
		assign(n.Key, n.Value)
	case *ast.CompositeLit:
		if fields, ok := p.typeOf(n).Underlying().(*types.Struct); ok {
			for i, value := range n.Elts[:min(len(n.Elts), fields.NumFields())] {
				if _, keyed := value.(*ast.KeyValueExpr); !keyed {
					p.values[fields.Field(i)] = append(p.values[fields.Field(i)], value)
				}
			}
		}
	case *ast.CallExpr:
		p.calls[calleeName(n)] = append(p.calls[calleeName(n)], n)
		if method, ok := n.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Reset" && len(n.Args) > 0 {
			assign(method.X, n.Args[0]) // a writer is given a new destination
		}
	case *ast.Ident:
		if v, ok := p.info.Uses[n].(*types.Var); ok && isLocal(v) {
			p.uses[v] = append(p.uses[v], c)
		}
	}
}

func (p *sourcePackage) declared(list *ast.FieldList) (objects []types.Object) {
	if list != nil {
		for _, field := range list.List {
			for _, name := range field.Names {
				objects = append(objects, p.info.Defs[name])
			}
		}
	}
	return objects
}

// variable returns the variable or field that e names, or nil.
func (p *sourcePackage) variable(e ast.Expr) *types.Var {
	if field, ok := e.(*ast.SelectorExpr); ok {
		e = field.Sel
	}
	name, _ := e.(*ast.Ident)
	v, _ := p.info.ObjectOf(name).(*types.Var)
	return v
}

func isLocal(v *types.Var) bool { return v != nil && !v.IsField() && v.Kind() != types.PackageVar }

func (p *sourcePackage) typeOf(e ast.Expr) types.Type {
	if t := p.info.TypeOf(e); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

// imported returns the import path and the name in pkg.Name or *pkg.Name.
func (p *sourcePackage) imported(e ast.Expr) (importPath, name string) {
	if pointer, ok := e.(*ast.StarExpr); ok {
		e = pointer.X
	}
	if selector, ok := e.(*ast.SelectorExpr); ok {
		// The checker skips the type in x.(T) when that of x is invalid.
		if qualifier, ok := selector.X.(*ast.Ident); ok && p.variable(qualifier) == nil {
			return p.imports[qualifier.Name], selector.Sel.Name
		}
	}
	return "", ""
}

// calleeName returns f for f() and x.f(), or "".
func calleeName(call *ast.CallExpr) string {
	switch fun := call.Fun.(type) {
	case *ast.Ident:
		return fun.Name
	case *ast.SelectorExpr:
		return fun.Sel.Name
	}
	return ""
}

// returnedBy returns the first result of each return statement of the function
// that a call names, if that is in this package.
func (p *sourcePackage) returnedBy(call *ast.CallExpr) []ast.Expr {
	name, _ := call.Fun.(*ast.Ident)
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		name = method.Sel
	}
	if callee := p.info.Uses[name]; callee != nil && p.functions[callee] != nil {
		return firstResults(p.functions[callee])
	}
	return nil
}

func firstResults(function ast.Node) (results []ast.Expr) {
	ast.Inspect(function, func(n ast.Node) bool {
		if r, ok := n.(*ast.ReturnStmt); ok && len(r.Results) > 0 {
			results = append(results, r.Results[0])
		}
		_, closure := n.(*ast.FuncLit)
		return !closure || n == function
	})
	return results
}

// streams reports whether a call is to a decoder that does more than decode one
// value: it is in a variable that has another use, or is used in a loop.
func (p *sourcePackage) streams(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || !slices.Contains([]string{"Decode", "Token", "More"}, method.Sel.Name) {
		return false
	}
	if _, chained := method.X.(*ast.CallExpr); chained {
		return false
	}
	v := p.variable(method.X)
	if uses := p.uses[v]; len(uses) == 1 && len(p.values[v]) == 1 {
		loop := loopAround(uses[0])
		return loop != nil && v.Pos() < loop.Pos()
	}
	return true
}

// loopAround returns the innermost loop of its function that c is in, or nil.
func loopAround(c inspector.Cursor) ast.Node {
	for outer := range c.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.FuncLit)(nil)) {
		switch n := outer.Node().(type) {
		case *ast.FuncLit:
			return nil
		case *ast.RangeStmt:
			if c.Node().Pos() < n.Body.Pos() {
				continue // what is ranged over is evaluated once
			}
		}
		return outer.Node()
	}
	return nil
}
