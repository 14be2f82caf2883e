package sketch

import (
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/repool/repool/tools/internal/vet/inventory"
)

// A Fact tells other packages about an exported function or pool.
type Fact struct {
	Funcs []*Func // of a function, its own sketch first; then what those call
	Pools []*Pool // the pools that they use
}

// AFact marks Fact as an analysis fact.
func (*Fact) AFact() {}

func (f *Fact) String() string { return "sketch" }

// How many instructions a fact may hold. A function that has nothing to do
// with pools matters only for what it does with its arguments, and only small
// ones are worth carrying for that.
const (
	openBudget  = 3000
	plainBudget = 400
	plainSize   = 150
)

// Standard reports whether an import path belongs to the standard library.
func Standard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return slices.Contains(standardRoots, first)
}

// A module's path needs no dot, so the lack of one proves nothing.
var standardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug
	embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os
	path plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall testing text time
	unicode unique unsafe uuid vendor weak`)

// Modelled reports whether the analysis knows a package by models of its
// functions, and so needs no sketches from it.
func Modelled(path string) bool {
	return Standard(path) && !strings.Contains(path, "/internal/") ||
		path == inventory.Module || path == inventory.Module+"/resource" || path == inventory.Module+"/workers"
}

// importFact adds what is known of another package's obj, and returns it the
// first time.
func (p *Package) importFact(obj types.Object) *Fact {
	if obj.Pkg() == nil || obj.Pkg() == p.pass.Pkg || p.imported[obj] {
		return nil
	}
	p.imported[obj] = true
	fact := new(Fact)
	if !p.pass.ImportObjectFact(obj, fact) {
		return nil
	}
	for _, fn := range fact.Funcs {
		p.funcs[fn.Name] = fn
	}
	for _, pool := range fact.Pools {
		p.pools[pool.ID] = pool
	}
	return fact
}

// Export publishes the sketches that other packages can use. Func.Open must be
// settled by then.
func (p *Package) Export() {
	if Modelled(p.Path()) || p.pass.Pkg.Name() == "main" {
		return
	}
	for _, src := range p.decls {
		obj, ok := src.Object().(*types.Func)
		if !ok || !obj.Exported() {
			continue
		}
		if fn := p.funcs[p.name(src)]; fn != nil && fn.Open {
			p.pass.ExportObjectFact(obj, p.gather(openBudget, []string{fn.Name}, nil))
		} else if size(src) <= plainSize && slices.ContainsFunc(src.Params, mayRefer) && !Standard(p.Path()) {
			p.pass.ExportObjectFact(obj, p.gather(plainBudget, []string{p.name(src)}, nil))
		}
	}
	for _, pool := range p.inv.Pools {
		if v := pool.Var; v.Exported() && v.Pkg() == p.pass.Pkg && (v.IsField() || v.Kind() == types.PackageVar) {
			p.pass.ExportObjectFact(v, p.gather(openBudget, nil, p.Field(v)))
		}
	}
}

func mayRefer(param *ssa.Parameter) bool {
	k := KindOf(param.Type())
	return k != Number && k != Bool
}

func size(fn *ssa.Function) (n int) {
	for _, b := range fn.Blocks {
		n += len(b.Instrs)
	}
	return n
}

// gather makes a fact of the named sketches and a pool, and then of what they
// lead to, nearest first, as far as the budget goes.
func (p *Package) gather(budget int, queue []string, pool *Field) *Fact {
	fact := new(Fact)
	seen := make(map[string]bool)
	addPool := func(f *Field) {
		if f == nil || f.ID == "" || seen[f.ID] {
			return
		}
		seen[f.ID] = true
		if d := p.pools[f.ID]; d != nil {
			fact.Pools = append(fact.Pools, d)
			queue = slices.Concat(queue, d.New, d.Reset)
		}
	}
	addPool(pool)
	for ; len(queue) > 0; queue = queue[1:] {
		name, first := queue[0], len(fact.Funcs) == 0
		if src := p.sources[name]; seen[name] || !first && src != nil && size(src) > budget {
			continue
		}
		seen[name] = true
		fn := p.Func(name)
		if fn == nil || !first && (fn.Size > budget || fn.Size > plainSize && !fn.Open) {
			continue
		}
		budget -= fn.Size
		fact.Funcs = append(fact.Funcs, fn)
		for _, atom := range fn.Consts {
			addPool(atom.Global)
			if atom.Func != "" {
				queue = append(queue, atom.Func)
			}
		}
		for _, b := range fn.Blocks {
			for i := range b.Instrs {
				in := &b.Instrs[i]
				addPool(in.Field)
				if in.Op == Closure {
					queue = append(queue, in.Name)
				} else if in.Call != nil && in.Call.Func != "" {
					queue = append(queue, in.Call.Func)
				}
			}
		}
	}
	return fact
}

// mentions yields the functions that fn calls or takes as values.
func (p *Package) mentions(fn *ssa.Function) iter.Seq[*ssa.Function] {
	return func(yield func(*ssa.Function) bool) {
		var operands []*ssa.Value
		for instr := range instrs(fn) {
			operands = instr.Operands(operands[:0])
			for _, operand := range operands {
				var callee *ssa.Function
				switch v := (*operand).(type) {
				case *ssa.Function:
					callee = v
				case *ssa.Global:
					callee = p.funcVars[v]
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
	Called   bool // a function of this package, other than a test, mentions it
}

// Roots yields the functions that are worth tracing, callees first. The caller
// sets Func.Open before it takes the next, which decides about its callers.
func (p *Package) Roots() iter.Seq[Root] {
	return func(yield func(Root) bool) {
		callees := make(map[*ssa.Function][]*ssa.Function)
		called := make(map[string]bool)
		for _, fn := range p.decls {
			test := strings.HasSuffix(p.pass.Fset.File(fn.Pos()).Name(), "_test.go")
			for callee := range p.mentions(fn) {
				callees[fn] = append(callees[fn], callee)
				if name := p.refer(callee); !test {
					called[name] = true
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
			worth := usesPool(fn)
			for _, callee := range callees[fn] {
				name := p.refer(callee)
				if !visit(p.sources[name]) {
					return false
				}
				worth = worth || p.funcs[name] != nil && p.funcs[name].Open
			}
			exported := fn.Object() != nil && fn.Object().Exported()
			return !worth || yield(Root{p.Func(p.name(fn)), exported, called[p.name(fn)]})
		}
		for _, fn := range p.decls {
			if !visit(fn) {
				return
			}
		}
	}
}

// usesPool reports whether fn makes a pool, or calls a method of a pool or of a lease.
func usesPool(fn *ssa.Function) bool {
	for instr := range instrs(fn) {
		if alloc, ok := instr.(*ssa.Alloc); ok && inventory.KindOf(alloc.Type()) != inventory.None {
			return true
		}
		call, ok := instr.(ssa.CallInstruction)
		if !ok {
			continue
		}
		var recv types.Type
		if c := call.Common(); c.IsInvoke() {
			recv = c.Value.Type()
		} else if callee, ok := c.Value.(*ssa.Function); ok && callee.Signature.Recv() != nil {
			recv = callee.Signature.Recv().Type()
		} else {
			continue
		}
		if inventory.KindOf(recv) != inventory.None || inventory.IsNamed(recv, inventory.Module+"/resource", "Lease") {
			return true
		}
	}
	return false
}
