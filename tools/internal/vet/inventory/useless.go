package inventory

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/finding"
)

// Findings returns the faults that need no knowledge of control flow: pools
// that are misconfigured, copied, or used in one direction only.
func (inv *Inventory) Findings() []finding.Finding {
	found := inv.oneWayWrappers()
	if len(inv.Pools)+len(inv.literals) == 0 {
		return found
	}
	return slices.Concat(found, inv.misconfigured(), inv.oneWay(), inv.copies())
}

// places points to the first Get and Put of p, which may be nil.
func (inv *Inventory) places(p *Pool) []finding.Place {
	var places []finding.Place
	if p != nil && len(p.Gets) > 0 {
		places = append(places, inv.place("Get", p.Gets[0].Node().Pos()))
	}
	if p != nil && len(p.Puts) > 0 {
		places = append(places, inv.place("Put", p.Puts[0].Node().Pos()))
	}
	return places
}

func (inv *Inventory) place(what string, pos token.Pos) finding.Place {
	at := inv.fset.Position(pos)
	return finding.Place{What: what, File: at.Filename, Line: at.Line, Pos: pos}
}

// oneWay finds the pools that are never given anything back, or never asked.
func (inv *Inventory) oneWay() []finding.Finding {
	var found []finding.Finding
	for _, p := range inv.Pools {
		declared := inv.place("pool", p.Var.Pos())
		if !inv.Closed(p) || p.Var.Embedded() || p.Kind == Leases || p.Kind == Hook || strings.HasSuffix(declared.File, "_test.go") {
			continue
		}
		grows := p.Kind == Slices && len(p.Reads) > 0 // Grow and Append both get and put
		switch {
		case grows:
		case slices.ContainsFunc(p.Gets, inv.live) && !slices.ContainsFunc(p.Puts, inv.live):
			found = append(found, inv.neverPut(p.Var, p.Gets[0].Node().Pos()))
		case len(p.Puts) > 0 && len(p.Gets) == 0:
			found = append(found, finding.Finding{
				Kind: finding.Ineffective, Pos: p.Puts[0].Node().Pos(), Places: []finding.Place{declared},
				Problem: "nothing is ever taken from " + p.Var.Name() + ", so nothing is reused",
				Remedy:  "Get values from it, or drop the pool",
			})
		}
	}
	return found
}

func (inv *Inventory) neverPut(pool *types.Var, get token.Pos) finding.Finding {
	return finding.Finding{
		Kind: finding.Ineffective, Pos: get, Places: []finding.Place{inv.place("pool", pool.Pos())},
		Problem: "nothing is ever put back in " + pool.Name() + ", so every Get allocates",
		Remedy:  "Put each value after its last use, or drop the pool",
	}
}

// oneWayWrappers finds the package's variables that hold a generic wrapper of a
// pool, and whose only use is to call Get.
func (inv *Inventory) oneWayWrappers() []finding.Finding {
	var found []finding.Finding
	for _, name := range inv.pkg.Scope().Names() {
		v, ok := inv.pkg.Scope().Lookup(name).(*types.Var)
		if !ok || v.Exported() || !isWrapper(v.Type()) || strings.HasSuffix(inv.fset.Position(v.Pos()).Filename, "_test.go") {
			continue
		}
		var gets []token.Pos
		others := false
		for c := range inv.root.Preorder((*ast.Ident)(nil)) {
			if inv.info.Uses[c.Node().(*ast.Ident)] != v {
				continue
			}
			if sel, ok := c.Parent().Node().(*ast.SelectorExpr); ok && sel.Sel.Name == "Get" {
				gets = append(gets, sel.Pos())
			} else {
				others = true
			}
		}
		if len(gets) > 0 && !others {
			found = append(found, inv.neverPut(v, gets[0]))
		}
	}
	return found
}

// live reports whether c is outside any unexported function that nothing calls.
func (inv *Inventory) live(c inspector.Cursor) bool {
	for decl := range c.Enclosing((*ast.FuncDecl)(nil)) {
		name := decl.Node().(*ast.FuncDecl).Name
		if name.IsExported() || name.Name == "main" || name.Name == "init" {
			return true
		}
		// Going by name alone also counts calls through an interface.
		for id, obj := range inv.info.Uses {
			if _, ok := obj.(*types.Func); ok && id.Name == name.Name && obj.Pkg() == inv.pkg {
				return true
			}
		}
		return false
	}
	return true
}

// copies finds the places where a pool that others keep is copied.
func (inv *Inventory) copies() []finding.Finding {
	var found []finding.Finding
	report := func(pos token.Pos, how string, p *Pool) {
		found = append(found, finding.Finding{
			Kind: finding.Ineffective, Pos: pos, Places: inv.places(p),
			Problem: how + " copies the pool, and what is put in the copy is lost",
			Remedy:  "use a pointer",
		})
	}
	for c := range inv.root.Preorder((*ast.Ident)(nil)) {
		id := c.Node().(*ast.Ident)
		v, ok := inv.info.Defs[id].(*types.Var)
		if !ok || !Contains(v.Type()) {
			continue
		}
		_, ranged := c.Parent().Node().(*ast.RangeStmt)
		how := map[types.VarKind]string{types.RecvVar: "the receiver ", types.ParamVar: "the parameter "}[v.Kind()]
		if ranged {
			how = "the loop variable "
		}
		if how != "" {
			if p := inv.usedThrough(v); p != nil {
				report(id.Pos(), how+id.Name, p)
			}
		}
	}
	for c := range inv.root.Preorder((*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.KeyValueExpr)(nil), (*ast.ReturnStmt)(nil)) {
		var from, to []ast.Expr
		switch n := c.Node().(type) {
		case *ast.AssignStmt:
			from, to = n.Rhs, n.Lhs
		case *ast.ValueSpec:
			from = n.Values
			for _, name := range n.Names {
				to = append(to, name)
			}
		case *ast.KeyValueExpr:
			from = []ast.Expr{n.Value}
		case *ast.ReturnStmt:
			from = n.Results
		}
		for i, e := range from {
			t := inv.info.TypeOf(e)
			if t == nil || !Contains(t) || !inv.shared(e) {
				continue
			}
			var p *Pool
			if len(to) == len(from) {
				if v := inv.base(to[i]); v != nil {
					p = inv.usedThrough(v)
				}
			}
			if p != nil || KindOf(t) != None && to == nil {
				report(e.Pos(), types.ExprString(e)+" here", p)
			}
		}
	}
	return found
}

// shared reports whether e reads a variable that outlives the function, as
// opposed to a value that was just made.
func (inv *Inventory) shared(e ast.Expr) bool {
	if star, ok := ast.Unparen(e).(*ast.StarExpr); ok {
		return inv.base(star.X) != nil
	}
	if v := inv.base(e); v != nil {
		_, whole := ast.Unparen(e).(*ast.Ident)
		return v.Kind() == types.PackageVar || !whole && v.Kind() != types.LocalVar
	}
	return false
}

// base returns the variable that a chain of selections and indexes starts at.
func (inv *Inventory) base(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := inv.info.ObjectOf(e).(*types.Var)
		return v
	case *ast.SelectorExpr:
		if inv.info.Selections[e] == nil {
			return inv.base(e.Sel)
		}
		return inv.base(e.X)
	case *ast.IndexExpr:
		return inv.base(e.X)
	}
	return nil
}

// usedThrough returns a pool that lies inside v and is used there.
func (inv *Inventory) usedThrough(v *types.Var) *Pool {
	for _, p := range inv.Pools {
		if !Contains(p.Var.Type()) {
			continue
		}
		for _, c := range slices.Concat(p.Gets, p.Puts) {
			if inv.base(c.Node().(*ast.CallExpr).Fun.(*ast.SelectorExpr).X) == v {
				return p
			}
		}
	}
	// A method of the copy may use the pool.
	for e, sel := range inv.info.Selections {
		fn, ok := sel.Obj().(*types.Func)
		if !ok || inv.base(e.X) != v || !Contains(inv.info.TypeOf(e.X)) {
			continue
		}
		if decl, ok := inv.Func(fn); ok {
			for _, p := range inv.Pools {
				if p.Var.IsField() && Contains(p.Var.Type()) && slices.ContainsFunc(slices.Concat(p.Gets, p.Puts), decl.Contains) {
					return p
				}
			}
		}
	}
	return nil
}
