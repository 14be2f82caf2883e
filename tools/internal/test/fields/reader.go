package fields

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// detachAssertion turns x.(T) into interface{}(nil).(T), which has a type even if
// x comes from an import, as the result of a pool's Get does.
func detachAssertion(n ast.Node) bool {
	if a, ok := n.(*ast.TypeAssertExpr); ok {
		a.X = &ast.CallExpr{Fun: &ast.InterfaceType{Methods: new(ast.FieldList)}, Args: []ast.Expr{ast.NewIdent("nil")}}
	}
	return true
}

// A reader notes the uses in one package.
type reader struct {
	uses   Uses
	info   *types.Info
	owners map[*types.Var]string     // the name of each field's struct
	named  map[string]int            // how many fields have each name
	copies map[types.Object]ast.Expr // x.f, for a variable declared as v := x.f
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
	if id, ok := e.(*ast.Ident); ok && r.copies[r.info.Uses[id]] != nil {
		e, use = r.copies[r.info.Uses[id]], use&^Replaced
	}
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
	case *ast.CompositeLit:
		r.literal(n)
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

func (r *reader) literal(lit *ast.CompositeLit) {
	if !isStruct(r.info.TypeOf(lit)) {
		return
	}
	s := r.info.TypeOf(lit).Underlying().(*types.Struct)
	for i, value := range lit.Elts[:min(len(lit.Elts), s.NumFields())] {
		f := s.Field(i)
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			key, _ := pair.Key.(*ast.Ident)
			f, _ = r.info.Uses[key].(*types.Var)
			value = pair.Value
		}
		if f != nil && !isNew(value) {
			r.uses[field{r.owners[f.Origin()], f.Name()}] |= Replaced
		}
	}
}

func (r *reader) assign(target, value ast.Expr, around []ast.Node) {
	if id, ok := target.(*ast.Ident); ok && r.info.Defs[id] != nil {
		r.copies[r.info.Defs[id]] = value
	}
	if _, through := target.(*ast.StarExpr); through {
		for _, e := range []ast.Expr{target, value} {
			if named, ok := types.Unalias(r.info.TypeOf(e)).(*types.Named); ok && isStruct(named) {
				r.uses[field{typ: named.Obj().Name()}] |= Replaced
			}
		}
		return
	}
	first := value
	if call, ok := value.(*ast.CallExpr); ok && len(call.Args) > 0 { // as in append
		first = call.Args[0]
	}
	slice, isSlice := first.(*ast.SliceExpr)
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
	test, ok := around[len(around)-2].(*ast.IfStmt)
	if !ok || !isNew(value) {
		return false
	}
	for n := range ast.Preorder(test.Cond) {
		if e, ok := n.(ast.Expr); ok && types.ExprString(e) == types.ExprString(target) {
			return true
		}
	}
	return false
}

// isNew reports whether e looks as if it allocates: a literal, make, new or a
// function whose name begins so.
func isNew(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return true
	case *ast.UnaryExpr:
		return isNew(e.X)
	case *ast.CallExpr:
		name := strings.ToLower(types.ExprString(e.Fun))
		name = name[strings.LastIndex(name, ".")+1:]
		return strings.HasPrefix(name, "new") || strings.HasPrefix(name, "make")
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
