package migrate

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/repool/repool/tools/internal/vet/inventory"
)

// A group is the variables, fields, parameters and results that may hold the
// same sync.Pool, or a collection of them. They change their type together.
type group struct {
	vars      []*types.Var
	funcs     []*types.Func       // whose signatures have some of vars
	spellings []*ast.SelectorExpr // each sync.Pool in the source
	literals  []*ast.CompositeLit
	assigned  []ast.Expr         // the values in statements pool.New = value
	gets      []inspector.Cursor // calls
	puts      []inspector.Cursor
	blank     bool  // some pool is made by new or make, and so has no New
	err       error // why not all of its uses are known
}

// A grouper joins what holds pools, by every way in which one can get from an
// expression or a variable to another. Any other way fails the group.
type grouper struct {
	*rewriter
	leaders map[positioned]positioned // a union-find forest
	notes   []func()                  // run once all has been joined
	groups  map[positioned]*group
	all     []*group
}

// A positioned is an ast.Expr or a *types.Var.
type positioned interface{ Pos() token.Pos }

func holdsPools(t types.Type) bool {
	if t == nil {
		return false
	}
	elem, _ := inventory.Element(t)
	return inventory.KindOf(elem) == inventory.Sync
}

func (r *rewriter) groups() []*group {
	g := &grouper{rewriter: r, leaders: make(map[positioned]positioned), groups: make(map[positioned]*group)}
	for c := range r.root.Preorder() {
		e, ok := c.Node().(ast.Expr)
		if !ok || !holdsPools(r.TypesInfo.TypeOf(e)) || c.ParentEdgeKind() == edge.SelectorExpr_Sel {
			continue
		}
		g.source(e)
		g.destination(c, e)
	}
	for _, note := range g.notes {
		note()
	}
	return g.all
}

func (g *grouper) leader(x positioned) positioned {
	if v, ok := x.(*types.Var); ok {
		x = v.Origin()
	}
	for g.leaders[x] != nil {
		x = g.leaders[x]
	}
	return x
}

func (g *grouper) join(a, b positioned) {
	if a, b := g.leader(a), g.leader(b); a != b {
		g.leaders[a] = b
	}
}

// note changes the group of x, once that is known.
func (g *grouper) note(x positioned, change func(*group)) {
	g.notes = append(g.notes, func() {
		leader := g.leader(x)
		if g.groups[leader] == nil {
			g.groups[leader] = new(group)
			g.all = append(g.all, g.groups[leader])
		}
		change(g.groups[leader])
	})
}

// fail fails the group of e, with a format that takes the place of e.
func (g *grouper) fail(e ast.Expr, format string) {
	g.note(e, func(p *group) { p.err = cmp.Or(p.err, fmt.Errorf(format, g.where(e))) })
}

const (
	fromElsewhere = "it may be given a pool that is made elsewhere, at %s"
	passedOn      = "it is passed on at %s, so not all of its uses are known"
)

// link joins e with a variable, which may be nil or hold something else.
func (g *grouper) link(e ast.Expr, v *types.Var, otherwise string) {
	if v == nil || !holdsPools(v.Origin().Type()) || v.Pkg() != g.Types {
		g.fail(e, otherwise)
		return
	}
	g.join(e, v)
	g.note(e, func(p *group) {
		if !slices.Contains(p.vars, v.Origin()) {
			p.vars = append(p.vars, v.Origin())
		}
	})
}

// linkCall joins e with parameter or result i of one of the package's functions.
func (g *grouper) linkCall(e ast.Expr, fn *types.Func, side func(*types.Signature) *types.Tuple, i int, otherwise string) {
	if fn == nil {
		g.fail(e, otherwise)
		return
	}
	vars := side(fn.Origin().Signature())
	g.link(e, vars.At(min(i, vars.Len()-1)), otherwise)
	g.note(e, func(p *group) { p.funcs = append(p.funcs, fn.Origin()) })
}

// source joins e with what it is made from.
func (g *grouper) source(e ast.Expr) {
	switch x := e.(type) {
	case *ast.Ident:
		if v, ok := g.TypesInfo.ObjectOf(x).(*types.Var); ok {
			g.link(e, v, fromElsewhere)
		} else {
			g.fail(e, "its type has another name at %s")
		}
	case *ast.SelectorExpr:
		if v, ok := g.TypesInfo.Uses[x.Sel].(*types.Var); ok {
			g.link(e, v, fromElsewhere)
		} else if obj := g.TypesInfo.Uses[x.Sel]; obj.Pkg().Path() == "sync" {
			g.note(e, func(p *group) { p.spellings = append(p.spellings, x) })
		} else {
			g.fail(e, "its type has another name at %s")
		}
	case *ast.CompositeLit:
		if inventory.KindOf(g.TypesInfo.TypeOf(x)) == inventory.Sync {
			g.note(e, func(p *group) { p.literals = append(p.literals, x) })
		}
	case *ast.CallExpr:
		if fun := g.TypesInfo.Types[x.Fun]; fun.IsBuiltin() {
			g.note(e, func(p *group) {
				p.blank = p.blank || g.TypesInfo.Types[x.Args[0]].IsType() && inventory.Contains(pointee(g.TypesInfo.TypeOf(e)))
			})
		} else if !fun.IsType() {
			g.linkCall(e, typeutil.StaticCallee(g.TypesInfo, x), (*types.Signature).Results, 0, fromElsewhere)
		}
	case *ast.UnaryExpr:
		if x.Op != token.AND {
			g.fail(e, fromElsewhere)
		}
	case *ast.IndexExpr:
		if !holdsPools(g.TypesInfo.TypeOf(x.X)) {
			g.fail(e, fromElsewhere)
		}
	case *ast.TypeAssertExpr:
		g.fail(e, fromElsewhere)
	}
}

// pointee returns what a pointer, a slice or a map holds.
func pointee(t types.Type) types.Type { return t.Underlying().(interface{ Elem() types.Type }).Elem() }

// destination joins e, which is at c, with what it goes to.
func (g *grouper) destination(c inspector.Cursor, e ast.Expr) {
	kind, i := c.ParentEdge()
	// pair joins e with its counterpart, unless that is nil or blank.
	pair := func(other ast.Expr, otherwise string) {
		if id, ok := other.(*ast.Ident); ok && id.Name == "_" || g.TypesInfo.Types[other].IsNil() {
			return
		}
		if t, ok := g.TypesInfo.TypeOf(other).(*types.Tuple); holdsPools(g.TypesInfo.TypeOf(other)) || ok && isLookup(other, t) {
			g.join(e, other)
		} else {
			g.fail(e, otherwise)
		}
	}
	switch parent := c.Parent().Node().(type) {
	case *ast.SelectorExpr:
		g.selection(c.Parent(), e)
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Lhs {
			pair(parent.Rhs[min(i, len(parent.Rhs)-1)], fromElsewhere)
		} else {
			pair(parent.Lhs[i], passedOn)
		}
	case *ast.ValueSpec:
		switch {
		case kind == edge.ValueSpec_Values:
			pair(parent.Names[i], passedOn)
		case kind == edge.ValueSpec_Names && len(parent.Values) > 0:
			pair(parent.Values[min(i, len(parent.Values)-1)], fromElsewhere)
		}
		if parent.Type != nil {
			pair(parent.Type, passedOn)
		}
	case *ast.Field:
		g.field(c.Parent(), e)
	case *ast.RangeStmt:
		switch kind {
		case edge.RangeStmt_Value:
			pair(parent.X, fromElsewhere)
		case edge.RangeStmt_Key:
			g.fail(e, fromElsewhere)
		}
	case *ast.BinaryExpr:
		pair(parent.X, passedOn)
		pair(parent.Y, passedOn)
	case *ast.ReturnStmt:
		g.linkCall(e, g.enclosingFunc(c), (*types.Signature).Results, i, passedOn)
	case *ast.CallExpr:
		if fun := g.TypesInfo.Types[parent.Fun]; !fun.IsBuiltin() && !fun.IsType() {
			g.linkCall(e, typeutil.StaticCallee(g.TypesInfo, parent), (*types.Signature).Params, i, passedOn)
		} else if fun.IsType() || holdsPools(g.TypesInfo.TypeOf(parent)) || types.ExprString(parent.Fun) == "copy" {
			pair(parent, passedOn)
		}
	case *ast.KeyValueExpr:
		if _, isField := g.TypesInfo.TypeOf(c.Parent().Parent().Node().(ast.Expr)).Underlying().(*types.Struct); isField || holdsPools(g.TypesInfo.TypeOf(parent.Key)) {
			pair(parent.Key, passedOn)
			pair(parent.Value, fromElsewhere)
		} else {
			pair(c.Parent().Parent().Node().(ast.Expr), passedOn)
		}
	case *ast.CompositeLit:
		if s := inventory.StructOf(g.TypesInfo.TypeOf(parent)); s != nil && kind == edge.CompositeLit_Elts {
			g.link(e, s.Field(i), passedOn)
		} else {
			pair(parent, passedOn)
		}
	case *ast.IndexExpr:
		if kind == edge.IndexExpr_X {
			g.join(e, parent)
		} else {
			g.fail(e, passedOn)
		}
	case ast.Expr:
		pair(parent, passedOn)
	default:
		g.fail(e, passedOn)
	}
}

// isLookup reports whether e is m[k], in the comma-ok form.
func isLookup(e ast.Expr, t *types.Tuple) bool {
	_, ok := e.(*ast.IndexExpr)
	return ok && holdsPools(t.At(0).Type())
}

// field joins e, a name or the type in a field list, with what is declared there.
func (g *grouper) field(c inspector.Cursor, e ast.Expr) {
	field := c.Node().(*ast.Field)
	g.join(e, field.Type)
	owner := c.Parent().Parent()
	switch _, isStruct := owner.Node().(*ast.StructType); {
	case isStruct && field.Names == nil:
		g.fail(e, "it is embedded at %s, so its Get and Put are methods of another type")
		g.link(e, g.embedded(field.Type), "")
	case isStruct:
	case owner.ParentEdgeKind() != edge.FuncDecl_Type:
		g.fail(e, passedOn)
	default:
		side := (*types.Signature).Params
		if c.Parent().ParentEdgeKind() == edge.FuncType_Results {
			side = (*types.Signature).Results
		}
		i := (&ast.FieldList{List: c.Parent().Node().(*ast.FieldList).List[:c.ParentEdgeIndex()]}).NumFields()
		g.linkCall(e, g.enclosingFunc(c), side, i, passedOn)
	}
}

// embedded returns the field that a type declares by being embedded.
func (g *grouper) embedded(typ ast.Expr) (v *types.Var) {
	for n := range ast.Preorder(typ) {
		if id, ok := n.(*ast.Ident); ok && v == nil {
			v, _ = g.TypesInfo.Defs[id].(*types.Var)
		}
	}
	return v
}

// enclosingFunc returns the declared function that c is directly in, or nil.
func (r *rewriter) enclosingFunc(c inspector.Cursor) (fn *types.Func) {
	for f := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if decl, ok := f.Node().(*ast.FuncDecl); ok {
			fn, _ = r.TypesInfo.Defs[decl.Name].(*types.Func)
		}
		break
	}
	return fn
}

// selection notes the selection at c of a field or method of the pool e.
func (g *grouper) selection(c inspector.Cursor, e ast.Expr) {
	switch name, parent := c.Node().(*ast.SelectorExpr).Sel.Name, c.Parent(); {
	case name == "Get" && c.ParentEdgeKind() == edge.CallExpr_Fun:
		g.note(e, func(p *group) { p.gets = append(p.gets, parent) })
		if name := g.assignee(parent); name != nil && name.Name != "_" {
			g.join(e, g.TypesInfo.ObjectOf(name)) // pools that fill one variable hold one type
		}
	case name == "Put" && c.ParentEdgeKind() == edge.CallExpr_Fun:
		g.note(e, func(p *group) { p.puts = append(p.puts, parent) })
	case name == "New" && c.ParentEdgeKind() == edge.AssignStmt_Lhs:
		values := parent.Node().(*ast.AssignStmt).Rhs
		g.note(e, func(p *group) { p.assigned = append(p.assigned, values[min(c.ParentEdgeIndex(), len(values)-1)]) })
	case name == "New":
		g.fail(e, "its New field is read at %s")
	default:
		g.fail(e, passedOn)
	}
}

// news returns every value that the New of the group's pools is given.
func (p *group) news() (values []ast.Expr) {
	for _, lit := range p.literals {
		for _, s := range inventory.Settings(lit) {
			values = append(values, s.Value)
		}
	}
	return append(values, p.assigned...)
}
