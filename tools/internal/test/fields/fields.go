// Package fields reads from a package's source whether the next user of a pooled
// struct keeps what one of its fields refers to.
package fields

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

// A Use is what the source does with a field, as a set of bits.
type Use uint8

// The uses.
const (
	// Rewound storage is emptied or resized to be filled again: x.f[:0],
	// x.f = x.f[:n], clear(x.f), x.f.Reset().
	Rewound Use = 1 << iota
	// Replaced is a field that is given something else, other than because
	// what it has is missing or too small.
	Replaced

	sliced   // x.f[:n]
	measured // cap(x.f)
)

// A field has no type name if the source does not tell it without the imports,
// and no name if it stands for all of a type's fields.
type field struct{ typ, name string }

// Uses is what the files of one folder do with each field.
type Uses map[field]Use

// Of returns the uses of a field of the named struct type.
func (u Uses) Of(typ, name string) Use {
	use := u[field{typ, name}] | u[field{"", name}] | u[field{typ, ""}]
	if use&sliced != 0 && use&measured != 0 {
		use |= Rewound
	}
	return use & (Rewound | Replaced)
}

// Read reads the Go files in a folder, whatever their build constraints.
func Read(dir string) (Uses, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	fset, packages := token.NewFileSet(), make(map[string][]*ast.File)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".go") {
			// A file that does not parse was not in the build.
			if file, err := parser.ParseFile(fset, filepath.Join(dir, entry.Name()), nil, parser.SkipObjectResolution); err == nil {
				packages[file.Name.Name] = append(packages[file.Name.Name], file)
			}
		}
	}
	uses := make(Uses)
	for name, files := range packages {
		r := reader{uses: uses, owners: make(map[*types.Var]string), named: make(map[string]int)}
		r.info = &types.Info{Types: make(map[ast.Expr]types.TypeAndValue), Uses: make(map[*ast.Ident]types.Object), Defs: make(map[*ast.Ident]types.Object)}
		for _, file := range files {
			ast.Inspect(file, detachAssertion)
		}
		// With no importer there are errors, but the package's own types are known.
		_, _ = (&types.Config{Error: func(error) {}}).Check(name, fset, files, r.info)
		r.findOwners()
		for _, file := range files {
			ast.PreorderStack(file, nil, r.visit)
		}
	}
	return uses, nil
}

// detachAssertion turns x.(T) into interface{}(nil).(T), which has a type even if
// x comes from an import, as the result of a pool's Get does.
func detachAssertion(n ast.Node) bool {
	if a, ok := n.(*ast.TypeAssertExpr); ok {
		a.X = &ast.CallExpr{Fun: &ast.InterfaceType{Methods: new(ast.FieldList)}, Args: []ast.Expr{ast.NewIdent("nil")}}
	}
	return true
}

type reader struct {
	uses   Uses
	info   *types.Info
	owners map[*types.Var]string // the name of each field's struct
	named  map[string]int        // how many fields have each name
}

func (r *reader) findOwners() {
	for _, obj := range r.info.Defs {
		if name, ok := obj.(*types.TypeName); ok && !name.IsAlias() {
			if s, ok := name.Type().Underlying().(*types.Struct); ok {
				for f := range s.Fields() {
					if _, shared := r.owners[f]; shared { // type B A
						r.owners[f] = ""
					} else {
						r.owners[f] = name.Name()
						r.named[f.Name()]++
					}
				}
			}
		}
	}
}

// fieldOf returns the field that e is, or points to what e is.
func (r *reader) fieldOf(e ast.Expr) (field, bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return r.fieldOf(e.X)
	case *ast.SelectorExpr:
		f := field{name: e.Sel.Name}
		if v, ok := r.info.Uses[e.Sel].(*types.Var); ok {
			f.typ = r.owners[v.Origin()]
		}
		return f, true
	}
	return field{}, false
}

func (r *reader) note(e ast.Expr, use Use) {
	if f, ok := r.fieldOf(e); ok {
		if f.typ == "" && r.named[f.name] > 1 {
			use &= Replaced // a guess must not lead to a finding
		}
		r.uses[f] |= use
	}
}

func (r *reader) visit(n ast.Node, around []ast.Node) bool {
	switch n := n.(type) {
	case *ast.SliceExpr:
		if isZero(n.High) {
			r.note(n.X, Rewound)
		} else if fromStart(n) {
			r.note(n.X, sliced)
		}
	case *ast.CallExpr:
		r.call(n)
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			r.assign(target, n.Rhs[min(i, len(n.Rhs)-1)], around)
		}
	case *ast.UnaryExpr:
		if n.Op == token.AND && !isStruct(r.info.TypeOf(n.X)) {
			r.note(n.X, Replaced) // it may be, through the pointer
		}
	}
	return true
}

func (r *reader) call(call *ast.CallExpr) {
	switch fun := call.Fun.(type) {
	case *ast.Ident:
		if len(call.Args) > 0 {
			r.note(call.Args[0], map[string]Use{"clear": Rewound, "delete": Rewound, "cap": measured}[fun.Name])
		}
	case *ast.SelectorExpr:
		switch strings.ToLower(fun.Sel.Name) {
		case "reset", "clear", "truncate":
			r.note(fun.X, Rewound)
		}
	}
}

func (r *reader) assign(target, value ast.Expr, around []ast.Node) {
	if _, through := target.(*ast.StarExpr); through {
		for _, e := range []ast.Expr{target, value} {
			if named, ok := types.Unalias(r.info.TypeOf(e)).(*types.Named); ok && isStruct(named) {
				r.uses[field{typ: named.Obj().Name()}] |= Replaced
			}
		}
		return
	}
	slice, isSlice := value.(*ast.SliceExpr)
	switch {
	case isSlice && fromStart(slice) && types.ExprString(slice.X) == types.ExprString(target):
		r.note(target, Rewound)
	case !madeOnDemand(target, value, around):
		r.note(target, Replaced)
	}
}

// madeOnDemand reports whether an assignment makes something new, right inside
// an if statement that tests its target.
func madeOnDemand(target, value ast.Expr, around []ast.Node) bool {
	switch value.(type) {
	case *ast.CallExpr, *ast.CompositeLit, *ast.UnaryExpr:
	default:
		return false
	}
	test, ok := around[len(around)-2].(*ast.IfStmt)
	if !ok {
		return false
	}
	for n := range ast.Preorder(test.Cond) {
		if e, ok := n.(ast.Expr); ok && types.ExprString(e) == types.ExprString(target) {
			return true
		}
	}
	return false
}

// fromStart reports whether s is x[:n], other than to extend x.
func fromStart(s *ast.SliceExpr) bool {
	sum, ok := s.High.(*ast.BinaryExpr)
	return (s.Low == nil || isZero(s.Low)) && s.High != nil && (!ok || sum.Op != token.ADD)
}

func isZero(e ast.Expr) bool {
	lit, ok := e.(*ast.BasicLit)
	return ok && lit.Value == "0"
}

func isStruct(t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Struct)
	return ok
}
