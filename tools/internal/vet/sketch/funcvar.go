package sketch

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// findFuncVars finds the function to follow for each of the package's variables
// and unexported fields that hold nothing but named functions. It is the only one,
// or the default that a constructor sets before it may choose another.
func (p *Package) findFuncVars() {
	p.funcVars = make(map[*types.Var]*ssa.Function)
	holders := make(map[*types.Var]ssa.Value)
	var unknown []*types.Var
	var operands []*ssa.Value
	for _, fn := range p.all {
		for instr := range instrs(fn) {
			if _, load := instr.(*ssa.UnOp); load {
				continue
			}
			operands = instr.Operands(operands[:0])
			for _, operand := range operands {
				v := variableAt(*operand)
				if v == nil || KindOf(v.Type()) != Function || v.Pkg() != p.pass.Pkg || v.IsField() && v.Exported() {
					continue
				}
				if store, ok := instr.(*ssa.Store); !ok || !isA[*ssa.Function](store.Val) {
					unknown = append(unknown, v)
				} else if p.funcVars[v] == nil {
					p.funcVars[v], holders[v] = store.Val.(*ssa.Function), holderOf(store.Addr)
				} else if p.funcVars[v] != store.Val && (!v.IsField() || !isSameValue(holders[v], holderOf(store.Addr))) {
					unknown = append(unknown, v)
				}
			}
		}
	}
	for _, v := range unknown {
		delete(p.funcVars, v)
	}
}

// isSameValue reports whether later may be what its function has made as first.
func isSameValue(first, later ssa.Value) bool {
	return first == later || first.Parent() == later.Parent() && !isA[*ssa.Alloc](later) && !isA[*ssa.Global](later)
}

// variableAt returns the field or the package's variable that v is the address of, or nil.
func variableAt(v ssa.Value) *types.Var {
	if global, ok := v.(*ssa.Global); ok {
		variable, _ := global.Object().(*types.Var)
		return variable
	}
	return addressedField(v)
}
