package inventory

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/repool/repool/tools/internal/vet/finding"
)

// A presence says whether a field of a pool differs from its zero value.
type presence uint8

const (
	absent presence = iota
	maybe
	present
)

// misconfigured finds the repool pools that would panic at first use.
func (inv *Inventory) misconfigured() []finding.Finding {
	var found []finding.Finding
	check := func(pos token.Pos, t *types.Named, p *Pool, settings []Setting) {
		problem, remedy := inv.complaint(t.TypeArgs().At(0), inv.presences(t, p, settings))
		if problem != "" {
			found = append(found, finding.Finding{
				Kind: finding.Misconfigured, Pos: pos, Places: inv.places(p),
				Problem: "this pool panics at first use: " + problem, Remedy: remedy,
			})
		}
	}
	for _, c := range inv.literals {
		lit := c.Node().(*ast.CompositeLit)
		if s, ok := inv.negativeLimit(Settings(lit)); ok {
			found = append(found, finding.Finding{
				Kind: finding.Misconfigured, Pos: lit.Pos(),
				Problem: "this pool panics at first use: its " + s.Name + " is negative", Remedy: "use 0 for no limit",
			})
		} else if fields := inv.presences(Named(inv.info.TypeOf(lit)), nil, Settings(lit)); fields["Dirty"] == present && fields["Wipe"] == present {
			found = append(found, finding.Finding{
				Kind: finding.Misconfigured, Pos: lit.Pos(),
				Problem: "this pool panics at first use: it has both Wipe and Dirty", Remedy: "keep Wipe to clear its bytes, or Dirty to leave them",
			})
		} else if t := inv.info.TypeOf(lit); KindOf(t) == Objects {
			var home *Pool
			if i := slices.IndexFunc(inv.Pools, func(p *Pool) bool { return slices.Contains(p.Literals, lit) }); i >= 0 {
				home = inv.Pools[i]
			}
			check(lit.Pos(), Named(t), home, Settings(lit))
		}
	}
	for _, p := range inv.Pools {
		used := len(p.Gets)+len(p.Puts) > 0
		if p.Kind == Objects && !p.Borrowed && len(p.Literals) == 0 && (used || !p.Var.Exported() && len(p.Others) > 0) {
			check(p.Var.Pos(), p.Type, p, nil)
		}
	}
	return found
}

func (inv *Inventory) negativeLimit(settings []Setting) (Setting, bool) {
	for _, s := range settings {
		if c := inv.info.Types[s.Value].Value; c != nil && (s.Name == "MaxSize" || s.Name == "MaxBytes") && constant.Sign(c) < 0 {
			return s, true
		}
	}
	return Setting{}, false
}

// presences returns the state of the fields of a pool of type t, which starts
// with the given settings and is kept in home, if that is known.
func (inv *Inventory) presences(t *types.Named, home *Pool, settings []Setting) map[string]presence {
	fields := make(map[string]presence)
	for _, s := range settings {
		fields[s.Name] = inv.presence(s.Value)
	}
	for _, p := range inv.Pools {
		// Code that was handed a pool of this type may have been handed this one.
		alias := p.Borrowed && (home == nil || len(home.Others) > 0) && p.Type.Origin() == t.Origin()
		if p != home && !alias {
			continue
		}
		for _, s := range p.Assigned {
			if p == home && fields[s.Name] == absent && len(p.Literals) <= 1 && inv.unconditional(s.Value) {
				fields[s.Name] = inv.presence(s.Value)
			} else {
				fields[s.Name] = maybe
			}
		}
	}
	return fields
}

func (inv *Inventory) presence(e ast.Expr) presence {
	switch tv := inv.info.Types[e]; {
	case tv.IsNil():
		return absent
	case tv.Value == nil:
		if _, ok := ast.Unparen(e).(*ast.FuncLit); ok || inv.Function(e) != nil {
			return present
		}
		return maybe
	case tv.Value.Kind() == constant.Bool && !constant.BoolVal(tv.Value),
		tv.Value.Kind() == constant.Int && constant.Sign(tv.Value) == 0:
		return absent
	}
	return present
}

// Function returns the declared function or method that e names, or nil.
func (inv *Inventory) Function(e ast.Expr) *types.Func {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		fn, _ := inv.info.Uses[e].(*types.Func)
		return fn
	case *ast.SelectorExpr:
		return inv.Function(e.Sel)
	case *ast.IndexExpr:
		return inv.Function(e.X)
	}
	return nil
}

// unconditional reports whether e is outside every if and switch statement.
func (inv *Inventory) unconditional(e ast.Expr) bool {
	c, _ := inv.root.FindNode(e)
	for range c.Enclosing((*ast.IfStmt)(nil), (*ast.CaseClause)(nil)) {
		return false
	}
	return true
}

// complaint says why a repool.Pool[elem] with these fields cannot work.
func (inv *Inventory) complaint(elem types.Type, fields map[string]presence) (problem, remedy string) {
	if _, generic := types.Unalias(elem).(*types.TypeParam); generic {
		elem = nil
	}
	has := func(name string) bool { return fields[name] == present }
	lacks := func(name string) bool { return fields[name] == absent }
	switch {
	case has("Reset") && has("Dirty"):
		return "it has both Reset and Dirty", "keep Reset to clean values at Put, or Dirty to leave them as they are"
	case has("New") && lacks("Reset") && lacks("Dirty"):
		return "it has New but neither Reset nor Dirty", "set Reset to clean a value, or Dirty if its users do that"
	case elem == nil:
		return "", ""
	}

	name := types.TypeString(elem, inv.qualifier)
	pointer, isPointer := elem.Underlying().(*types.Pointer)
	if lacks("New") && !isPointer {
		return "it has no New, and " + name + " is not a pointer", "set New, or pool a pointer"
	}
	held := elem
	if isPointer {
		held = pointer.Elem()
	}
	if isPointer && lacks("New") && lacks("Reset") && lacks("Dirty") {
		if IsNamed(elem, "bytes", "Buffer") {
			return "zeroing a " + name + " would throw away its storage", "use a BufferPool"
		}
		if _, ok := held.Underlying().(*types.Slice); ok {
			return "zeroing a " + name + " would throw away its storage", "use a SlicePool"
		}
	}
	for _, limit := range []string{"MaxSize", "MaxBytes"} {
		if has(limit) && lacks("Size") && holdsStorage(held) {
			return "it has " + limit + " but no Size, and " + name + " holds more than its own bytes", "set Size"
		}
	}
	return "", ""
}

// holdsStorage reports whether t holds pointers of any sort.
func holdsStorage(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&types.IsString != 0 || u.Kind() == types.UnsafePointer
	case *types.Slice, *types.Map, *types.Pointer, *types.Chan, *types.Signature:
		return true
	case *types.Interface:
		_, generic := types.Unalias(t).(*types.TypeParam)
		return !generic
	case *types.Array:
		return u.Len() > 0 && holdsStorage(u.Elem())
	case *types.Struct:
		for f := range u.Fields() {
			if holdsStorage(f.Type()) {
				return true
			}
		}
	}
	return false
}

func (inv *Inventory) qualifier(p *types.Package) string {
	if p == inv.pkg {
		return ""
	}
	return p.Name()
}
