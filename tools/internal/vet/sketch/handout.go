package sketch

import (
	"golang.org/x/tools/go/ssa"

	"github.com/repool/repool/tools/internal/vet/model"
)

// passesOn reports whether the callee of c gives argument i to code that is
// chosen at run time. That is known even of a callee that is too long to follow.
func (p *Package) passesOn(c *ssa.CallCommon, i int) bool {
	callee, ok := c.Value.(*ssa.Function)
	return p.modelOf(c).Has(model.PassesOn) || ok && i < len(callee.Params) && KindOf(callee.Params[i].Type()).Refers() && p.isPassedOn(callee.Params[i])
}

// isPassedOn reports whether v, or a context or a request that holds it, is an
// argument of a function value or of an interface's method.
func (p *Package) isPassedOn(v ssa.Value) bool {
	passed, known := p.passedOn[v]
	if known {
		return passed
	}
	p.passedOn[v] = false // a recursive call adds nothing
	for _, ref := range *v.Referrers() {
		switch ref := ref.(type) {
		case *ssa.MakeInterface:
			passed = passed || p.isPassedOn(ref)
		case *ssa.Call:
			chosen := ref.Call.StaticCallee() == nil && !isA[*ssa.Builtin](ref.Call.Value)
			for i, arg := range ref.Call.Args {
				passed = passed || arg == v && (chosen || p.passesOn(&ref.Call, i) || p.modelOf(&ref.Call).Has(model.HoldsAll) && p.isPassedOn(ref))
			}
		}
	}
	p.passedOn[v] = passed
	return passed
}
