package sketch

import (
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/repool/repool/tools/internal/vet/inventory"
)

// mentions yields the functions that fn calls or takes as values.
func (p *Package) mentions(fn *ssa.Function) iter.Seq[*ssa.Function] {
	return func(yield func(*ssa.Function) bool) {
		var operands []*ssa.Value
		for instr := range instrs(fn) {
			if call, ok := instr.(ssa.CallInstruction); ok {
				if only := p.onlyMethod(call.Common()); only != nil && !yield(only) {
					return
				}
			}
			operands = instr.Operands(operands[:0])
			for _, operand := range operands {
				callee, ok := (*operand).(*ssa.Function)
				if !ok && len(p.funcVars) > 0 {
					callee = p.funcVars[variableAt(*operand)]
				}
				if callee != nil && !yield(callee) {
					return
				}
			}
		}
	}
}

// A Root is a function of the package that uses a pool, or calls an open
// function.
type Root struct {
	*Func
	Exported bool // other packages can call it
	Offered  bool // it is a method that they can call through an interface of the standard library
	Called   bool // a function of this package, other than a test, mentions it, and no interface leads to it
}

// Roots yields the functions that are worth tracing, callees first. The caller
// sets Func.Open before it takes the next, which decides about its callers.
func (p *Package) Roots() iter.Seq[Root] {
	return func(yield func(Root) bool) {
		callees := make(map[*ssa.Function][]*ssa.Function)
		for _, fn := range p.decls {
			test := p.inTest(fn.Pos())
			for callee := range p.mentions(fn) {
				callees[fn] = append(callees[fn], callee)
				if name := p.refer(callee); !test {
					p.called[name] = true
				}
			}
		}
		seen := make(map[*ssa.Function]bool)
		var visit func(*ssa.Function) bool
		visit = func(fn *ssa.Function) bool {
			if fn == nil || seen[fn] {
				return true
			}
			seen[fn] = true
			if fn.Synthetic != "" && callees[fn] == nil { // a wrapper
				callees[fn] = slices.Collect(p.mentions(fn))
			}
			worth := p.usesPool(fn)
			for _, callee := range callees[fn] {
				name := p.refer(callee)
				if !visit(p.sources[name]) {
					return false
				}
				worth = worth || p.funcs[name] != nil && p.funcs[name].Open
			}
			exported := fn.Object() != nil && fn.Object().Exported()
			return !worth || yield(Root{p.Func(p.name(fn)), exported, p.isOffered(fn), p.called[p.name(fn)] && !p.implements(fn)})
		}
		for _, fn := range p.decls {
			if !visit(fn) {
				return
			}
		}
	}
}

// usesPool reports whether fn makes a pool, or uses a pool or a lease.
func (p *Package) usesPool(fn *ssa.Function) bool {
	for instr := range instrs(fn) {
		if alloc, ok := instr.(*ssa.Alloc); ok && inventory.KindOf(alloc.Type()) != inventory.None {
			return true
		}
		if call, ok := instr.(ssa.CallInstruction); ok && (p.modelOf(call.Common()).Op.UsesPool() || p.importedMethod(call.Common()) != "") {
			return true
		}
		if list, _ := p.listUse(instr); list != nil {
			return true
		}
	}
	return false
}
