package sketch

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// findFuncVars finds the function to follow for each of the package's variables
// and unexported fields that hold nothing but named functions. That is the only
// one, or else one whose result shares storage with an argument.
func (p *Package) findFuncVars(all []*ssa.Function) {
	held := make(map[*types.Var][]*ssa.Function) // nil for one that is not known
	for _, fn := range all {
		for instr := range instrs(fn) {
			if _, load := instr.(*ssa.UnOp); load {
				continue
			}
			var operands [4]*ssa.Value
			for _, operand := range instr.Operands(operands[:0]) {
				v := variableAt(*operand)
				if v == nil || KindOf(v.Type()) != Function || v.Pkg() != p.pass.Pkg || v.IsField() && v.Exported() {
					continue
				}
				var value *ssa.Function
				if store, ok := instr.(*ssa.Store); ok && store.Addr == *operand {
					value, _ = store.Val.(*ssa.Function)
				}
				if !slices.Contains(held[v], value) {
					held[v] = append(held[v], value)
				}
			}
		}
	}
	p.funcVars = make(map[*types.Var]*ssa.Function)
	for v, fns := range held {
		if slices.Contains(fns, nil) {
			continue
		}
		if i := slices.IndexFunc(fns, func(fn *ssa.Function) bool { return len(fns) == 1 || len(p.aliases(fn)) > 0 }); i >= 0 {
			p.funcVars[v] = fns[i]
		}
	}
}

// variableAt returns the field or the package's variable that v is the address of, or nil.
func variableAt(v ssa.Value) *types.Var {
	if global, ok := v.(*ssa.Global); ok {
		variable, _ := global.Object().(*types.Var)
		return variable
	}
	return addressedField(v)
}
