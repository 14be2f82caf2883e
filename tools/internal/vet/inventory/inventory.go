// Package inventory lists the pools that a package declares or uses, with
// their settings and every mention, and finds the faults that show in a
// declaration alone.
package inventory

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// A Pool is a variable or field that holds a pool, or a collection of them.
type Pool struct {
	Var  *types.Var
	Kind Kind
	Type *types.Named
	Many bool // an array, slice or map of pools

	Sources  []ast.Expr          // the values that it is given
	Literals []*ast.CompositeLit // the literals that it is made from
	Assigned []Setting           // the fields that are set outside a literal
	Borrowed bool                // it may also hold a pool made somewhere unseen

	Gets, Puts []inspector.Cursor // calls
	Reads      []inspector.Cursor // selections of any other field or method
	Others     []inspector.Cursor // mentions that let other code at the pool
}

// A Setting gives a value to a field of a pool.
type Setting struct {
	Name  string
	Value ast.Expr
}

// Settings returns the settings in a literal.
func Settings(lit *ast.CompositeLit) []Setting {
	var settings []Setting
	for _, elt := range lit.Elts {
		if kv, ok := elt.(*ast.KeyValueExpr); ok {
			if key, ok := kv.Key.(*ast.Ident); ok {
				settings = append(settings, Setting{key.Name, kv.Value})
			}
		}
	}
	return settings
}

// Values returns every value that the named field of p is given.
func (p *Pool) Values(name string) []ast.Expr {
	var values []ast.Expr
	add := func(settings []Setting) {
		for _, s := range settings {
			if s.Name == name {
				values = append(values, s.Value)
			}
		}
	}
	for _, lit := range p.Literals {
		add(Settings(lit))
	}
	add(p.Assigned)
	return values
}

// An Inventory is the pools of one package.
type Inventory struct {
	Pools []*Pool // in order of first mention

	fset     *token.FileSet
	pkg      *types.Package
	info     *types.Info
	root     inspector.Cursor
	byVar    map[*types.Var]*Pool
	literals []inspector.Cursor // of every pool type
	funcs    map[*types.Func]inspector.Cursor
}

// Take returns the inventory of a package.
func Take(fset *token.FileSet, pkg *types.Package, info *types.Info, files *inspector.Inspector) *Inventory {
	inv := &Inventory{
		fset: fset, pkg: pkg, info: info, root: files.Root(),
		byVar: make(map[*types.Var]*Pool),
		funcs: make(map[*types.Func]inspector.Cursor),
	}
	for c := range inv.root.Preorder((*ast.FuncDecl)(nil)) {
		if fn, ok := info.Defs[c.Node().(*ast.FuncDecl).Name].(*types.Func); ok {
			inv.funcs[fn] = c
		}
	}
	for c := range inv.root.Preorder((*ast.Ident)(nil), (*ast.SelectorExpr)(nil), (*ast.CompositeLit)(nil)) {
		switch n := c.Node().(type) {
		case *ast.Ident:
			inv.ident(c, n)
		case *ast.SelectorExpr:
			inv.promoted(c, n)
		case *ast.CompositeLit:
			inv.literal(c, n)
		}
	}
	return inv
}

// pool returns the pool that v holds, or nil. It adds v on its first mention.
func (inv *Inventory) pool(v *types.Var) *Pool {
	v = v.Origin()
	p, seen := inv.byVar[v]
	if !seen {
		elem, many := Element(v.Type())
		if kind := KindOf(elem); kind != None {
			p = &Pool{Var: v, Kind: kind, Type: Named(elem), Many: many}
			local := v.Kind() == types.PackageVar || v.Kind() == types.LocalVar || v.IsField()
			p.Borrowed = !local || v.Pkg() != inv.pkg
			inv.Pools = append(inv.Pools, p)
		}
		inv.byVar[v] = p
	}
	return p
}

func (inv *Inventory) ident(c inspector.Cursor, id *ast.Ident) {
	v, ok := inv.info.ObjectOf(id).(*types.Var)
	if !ok {
		return
	}
	p := inv.pool(v)
	if p == nil {
		return
	}
	switch kind, i := c.ParentEdge(); kind {
	case edge.Field_Names, edge.Field_Type: // its declaration
	case edge.ValueSpec_Names:
		if spec := c.Parent().Node().(*ast.ValueSpec); len(spec.Values) > 0 {
			inv.give(p, spec.Values[min(i, len(spec.Values)-1)])
		}
	case edge.SelectorExpr_Sel:
		if inv.info.Defs[id] == nil {
			inv.mention(p, c.Parent())
		}
	default:
		if !v.IsField() { // literal sees to the keys of struct literals
			inv.mention(p, c)
		}
	}
}

// promoted handles a selection through an embedded pool.
func (inv *Inventory) promoted(c inspector.Cursor, e *ast.SelectorExpr) {
	sel := inv.info.Selections[e]
	if sel == nil || len(sel.Index()) < 2 {
		return
	}
	var field *types.Var
	t := sel.Recv()
	for _, i := range sel.Index()[:len(sel.Index())-1] {
		t, _ = Element(t)
		s, ok := t.Underlying().(*types.Struct)
		if !ok {
			return
		}
		field = s.Field(i)
		t = field.Type()
	}
	if p := inv.pool(field); p != nil {
		inv.selection(p, c)
	}
}

func (inv *Inventory) literal(c inspector.Cursor, lit *ast.CompositeLit) {
	t := inv.info.TypeOf(lit)
	if t == nil {
		return
	}
	if KindOf(t) != None {
		inv.literals = append(inv.literals, c)
		return
	}
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	s, ok := t.Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i, elt := range lit.Elts {
		field := s.Field(i)
		if kv, ok := elt.(*ast.KeyValueExpr); ok {
			key, _ := kv.Key.(*ast.Ident)
			if field, ok = inv.info.Uses[key].(*types.Var); !ok {
				continue
			}
			elt = kv.Value
		}
		if p := inv.pool(field); p != nil {
			inv.give(p, elt)
		}
	}
}

// mention classifies an expression that denotes p.
func (inv *Inventory) mention(p *Pool, c inspector.Cursor) {
	for {
		switch kind, i := c.ParentEdge(); kind {
		case edge.ParenExpr_X, edge.StarExpr_X, edge.IndexExpr_X, edge.UnaryExpr_X:
			c = c.Parent()
			continue
		case edge.SelectorExpr_X:
			inv.selection(p, c.Parent())
		case edge.AssignStmt_Lhs:
			rhs := c.Parent().Node().(*ast.AssignStmt).Rhs
			inv.give(p, rhs[min(i, len(rhs)-1)])
		case edge.RangeStmt_Key, edge.RangeStmt_Value:
			p.Borrowed = true
		case edge.BinaryExpr_X, edge.BinaryExpr_Y: // a comparison
		case edge.RangeStmt_X:
			if c.Parent().Node().(*ast.RangeStmt).Value != nil {
				p.Others = append(p.Others, c)
			}
		default:
			if call, ok := c.Parent().Node().(*ast.CallExpr); !ok || inv.builtin(call) != "len" {
				p.Others = append(p.Others, c)
			}
		}
		return
	}
}

// selection classifies the selection of a field or method of p.
func (inv *Inventory) selection(p *Pool, c inspector.Cursor) {
	e := c.Node().(*ast.SelectorExpr)
	_, isField := inv.info.Uses[e.Sel].(*types.Var)
	switch kind, i := c.ParentEdge(); {
	case isField && kind == edge.AssignStmt_Lhs:
		rhs := c.Parent().Node().(*ast.AssignStmt).Rhs
		p.Assigned = append(p.Assigned, Setting{e.Sel.Name, rhs[min(i, len(rhs)-1)]})
	case isField && kind != edge.UnaryExpr_X:
		p.Reads = append(p.Reads, c)
	case kind != edge.CallExpr_Fun:
		p.Others = append(p.Others, c)
	case e.Sel.Name == "Get":
		p.Gets = append(p.Gets, c.Parent())
	case e.Sel.Name == "Put":
		p.Puts = append(p.Puts, c.Parent())
	default:
		p.Reads = append(p.Reads, c)
	}
}

// give records that p is given the value of e.
func (inv *Inventory) give(p *Pool, e ast.Expr) {
	p.Sources = append(p.Sources, e)
	inv.define(p, e, 0)
}

// define finds the literals behind e, which may call one of the package's
// constructors.
func (inv *Inventory) define(p *Pool, e ast.Expr, depth int) {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			inv.define(p, e.X, depth)
			return
		}
	case *ast.KeyValueExpr:
		inv.define(p, e.Value, depth)
		return
	case *ast.CompositeLit:
		if KindOf(inv.info.TypeOf(e)) != None {
			p.Literals = append(p.Literals, e)
			return
		}
		for _, elt := range e.Elts {
			inv.define(p, elt, depth)
		}
		return
	case *ast.CallExpr:
		if name := inv.builtin(e); name == "make" || name == "new" && inv.info.Types[e.Args[0]].IsType() {
			return
		}
		if fn := typeutil.StaticCallee(inv.info, e); fn != nil && depth < 2 {
			if decl, ok := inv.funcs[fn.Origin()]; ok && fn.Signature().Results().Len() == 1 {
				inv.defineFrom(p, decl, depth+1)
				return
			}
		}
	}
	p.Borrowed = true
}

func (inv *Inventory) defineFrom(p *Pool, constructor inspector.Cursor, depth int) {
	for _, ret := range Returns(constructor) {
		if len(ret.Results) != 1 {
			p.Borrowed = true
			continue
		}
		inv.define(p, ret.Results[0], depth)
	}
}

// Origin returns the local variable in which p is set up, if that is all that p is ever
// given. Otherwise it returns p.
func (inv *Inventory) Origin(p *Pool) *Pool {
	if len(p.Sources) != 1 || len(p.Assigned) > 0 || p.Var.Exported() {
		return p
	}
	source := p.Sources[0]
	if address, ok := source.(*ast.UnaryExpr); ok {
		source = address.X
	}
	if id, ok := source.(*ast.Ident); ok {
		if v, ok := inv.info.Uses[id].(*types.Var); ok && v.Kind() == types.LocalVar && inv.byVar[v] != nil {
			return inv.byVar[v]
		}
	}
	return p
}

// Returns lists the return statements of a function, without those of the
// function literals in it.
func Returns(fn inspector.Cursor) []*ast.ReturnStmt {
	var returns []*ast.ReturnStmt
	fn.Inspect([]ast.Node{(*ast.FuncLit)(nil), (*ast.ReturnStmt)(nil)}, func(c inspector.Cursor) bool {
		if ret, ok := c.Node().(*ast.ReturnStmt); ok {
			returns = append(returns, ret)
		}
		return c == fn
	})
	return returns
}

// Func returns the declaration of one of the package's functions.
func (inv *Inventory) Func(fn *types.Func) (inspector.Cursor, bool) {
	c, ok := inv.funcs[fn.Origin()]
	return c, ok
}

func (inv *Inventory) builtin(call *ast.CallExpr) string {
	if b, ok := typeutil.Callee(inv.info, call).(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

// Closed reports whether the inventory holds everything that is done to p.
func (inv *Inventory) Closed(p *Pool) bool {
	return !p.Borrowed && len(p.Others) == 0 && (!p.Var.Exported() || inv.pkg.Name() == "main")
}
