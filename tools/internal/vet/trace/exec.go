package trace

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// An outcome is one way in which a call or an instruction ends.
type outcome struct {
	*state
	result *value
	at     *site // of a function, its return statement
}

func only(s *state, result *value) []outcome { return []outcome{{state: s, result: result}} }

// An execution is the work left in one call of a function.
type execution struct {
	*tracer
	fn      *sketch.Func
	waiting [][]*state // by block
	exits   []outcome
}

// exec runs a function from state s, whose locals it replaces.
func (t *tracer) exec(sc *scope, s *state, args []*value) []outcome {
	e := &execution{tracer: t, fn: sc.fn, waiting: make([][]*state, len(sc.fn.Blocks))}
	s.locals = locals{regs: make([]*value, sc.fn.Regs), caution: caution{guarded: s.isGuarded(), doubter: s.doubts(sc.call)}}
	copy(s.regs[1:], args)
	e.waiting[0] = []*state{s}
	e.blocks(sc, 0, len(e.fn.Blocks)-1)
	return e.exits
}

// blocks runs the states that wait at the blocks from first to last.
func (e *execution) blocks(sc *scope, first, last int) {
	for i := first; i <= last && e.steps <= e.limit; i++ {
		if end := e.fn.Blocks[i].LoopEnd; end >= 0 {
			e.loop(sc, i, end)
			i = end
		} else {
			e.block(sc, i, false)
		}
	}
}

// loop runs a loop twice: once as it starts, and once for every later pass.
func (e *execution) loop(outer *scope, head, end int) {
	b := &e.fn.Blocks[head]
	for pass := range 2 {
		sc := e.pass(outer, head, pass)
		e.block(sc, head, pass > 0)
		e.blocks(sc, head+1, end)

		at := e.site(sc, b, &b.Instrs[len(b.Instrs)-1])
		for _, s := range e.waiting[head] {
			e.flagDeferred(s, b.Live, at)
			e.sweep(s, b.Live, at)
			for _, phi := range b.Phis() {
				if v := s.regs[phi.Dst]; phi.Kind == sketch.Number && v.taint == nil {
					s.regs[phi.Dst] = e.newRoot(returned, at, key{name: "loop", n: int64(phi.Dst)}).symbol()
				}
			}
		}
	}
	if outer.call == nil && len(e.stuck) < maxStates {
		e.stuck = append(e.stuck, e.waiting[head]...)
	}
	e.waiting[head] = nil
}

// block runs the states that wait at block i. Again says that they have come
// round a loop to it.
func (e *execution) block(sc *scope, i int, again bool) {
	b := &e.fn.Blocks[i]
	states := e.waiting[i]
	e.waiting[i] = nil
	if len(states) == 0 {
		return
	}
	if len(b.Preds) > 1 {
		states = e.merge(states, b.Live, e.site(sc, b, &b.Instrs[0]))
	}
	last := len(b.Instrs) - 1
	for j := len(b.Phis()); j < last && e.steps <= e.limit; j++ {
		states = e.instruction(states, e.site(sc, b, &b.Instrs[j]))
	}
	at := e.site(sc, b, &b.Instrs[last])
	for _, s := range states {
		e.steps++
		switch at.in.Op {
		case sketch.Jump:
			e.follow(s, i, b.Succs[0], at)
		case sketch.If:
			e.fork(s, i, at, again)
		case sketch.Return:
			e.ret(s, at)
		}
	}
}

func (e *execution) instruction(states []*state, at *site) []*state {
	e.steps += len(states)
	if op := at.in.Op; op != sketch.Invoke && op != sketch.Select && op != sketch.Unwind {
		for _, s := range states {
			e.set(s, at, e.evaluate(s, at))
		}
		return states
	}
	var next []*state
	for _, s := range states {
		var outcomes []outcome
		switch at.in.Op {
		case sketch.Invoke:
			outcomes = e.call(s, e.callAt(s, at))
		case sketch.Select:
			outcomes = e.choose(s, at)
		default:
			outcomes = e.unwind(s)
		}
		for _, o := range outcomes {
			e.set(o.state, at, o.result)
			next = append(next, o.state)
		}
	}
	if len(next) > fineStates && len(next) > len(states) {
		next = e.merge(next, allRegs(e.fn), at)
	}
	return next
}

// allRegs returns every register of fn, for where it is not known which are live.
func allRegs(fn *sketch.Func) []sketch.Reg {
	regs := make([]sketch.Reg, fn.Regs-1)
	for i := range regs {
		regs[i] = sketch.Reg(i + 1)
	}
	return regs
}

func (t *tracer) set(s *state, at *site, v *value) {
	if at.in.Dst == 0 {
		return
	}
	if v == nil || v == unknown {
		v = t.fresh(at, 0)
	} else if v.ref == nil && v.test == nil && v.fn == nil && v.parts == nil && !v.isConst() {
		v = v.but(func(v *value) { v.ref = t.fresh(at, 0).ref })
	}
	s.regs[at.in.Dst] = v
}

// operand returns the value of a register, or nil for register 0.
func (t *tracer) operand(s *state, fn *sketch.Func, r sketch.Reg) *value {
	switch {
	case r == 0:
		return nil
	case r > 0:
		return either(s.regs[r], unknown)
	}
	atom := &fn.Consts[-r-1]
	v := t.atoms[atom]
	switch {
	case v != nil:
		return v
	case atom.Zero:
		v = zero
	case atom.Global != nil:
		v = t.newRoot(global, nil, key{name: atom.Global.Name}).symbol().marked(nonNil)
		v.ref.field = atom.Global
	case atom.Func != "":
		v = &value{fn: t.pkg.Func(atom.Func), marks: nonNil}
	default:
		v = &value{known: literal{isInt: atom.IsInt, n: atom.Int, text: atom.Text}}
	}
	t.atoms[atom] = v
	return v
}

func (t *tracer) operands(s *state, at *site) []*value {
	args := make([]*value, len(at.in.Args))
	for i, r := range at.in.Args {
		args[i] = t.operand(s, at.fn, r)
	}
	return args
}

func (e *execution) fork(s *state, i int, at *site, again bool) {
	b := at.block
	cond := e.operand(s, e.fn, at.in.Args[0])
	yes, no := e.branch(s, cond, at)
	guess := cond.has(guessed) || yes != nil && no != nil && !b.Gate && isAboutState(cond)
	// A loop is taken to run at least once. Most that clean up or wait would
	// seem to be skipped otherwise, by paths on which there is nothing to do.
	if b.Gate && yes != nil && !again && b.Succs[0] > i {
		no = nil
	}
	for j, s := range []*state{yes, no} {
		if s == nil {
			continue
		}
		if to := b.Succs[j]; cond.has(counter) && s.guard == 0 && len(e.fn.Blocks[to].Preds) == 1 {
			s.guard = to
		}
		s.guesses = s.guesses || guess
		if to := b.Succs[j]; guess && s.doubt == 0 && len(e.fn.Blocks[to].Preds) == 1 {
			s.doubt = to
		}
		e.follow(s, i, b.Succs[j], at)
	}
}

// follow moves a state along an edge.
func (e *execution) follow(s *state, from, to int, at *site) {
	b := &e.fn.Blocks[to]
	if phis := b.Phis(); len(phis) > 0 {
		edge := slices.Index(b.Preds, from)
		values := make([]*value, len(phis))
		for i, phi := range phis {
			values[i] = e.operand(s, at.fn, phi.Args[edge])
			if phi.Kind == sketch.Bool && s.doubt != 0 && !e.fn.Dominates(s.doubt, to) {
				values[i] = values[i].marked(guessed)
			}
		}
		for i, phi := range phis {
			s.regs[phi.Dst] = values[i]
		}
	}
	if s.guard != 0 && !e.fn.Dominates(s.guard, to) {
		s.guard = 0
	}
	if s.doubt != 0 && !e.fn.Dominates(s.doubt, to) {
		s.doubt = 0
	}
	e.waiting[to] = append(e.waiting[to], s)
}

// resultReg holds a function's result while the paths that return are merged.
const resultReg sketch.Reg = 0

func (e *execution) ret(s *state, at *site) {
	results := e.operands(s, at)
	e.checkResults(s, results, at)
	result := tuple(results...)
	if s.guard != 0 && at.fn.Size <= tinySize*2 {
		result = result.marked(counter) // it tells whether this was the last user
	}
	if s.guesses && at.call != nil && at.call.in.Kind == sketch.Bool {
		result = result.marked(guessed)
	}
	s.regs[resultReg], s.defers = result, nil
	if at.call != nil && !e.fn.Literal() {
		s.released = minus(s.released, func(r *release) bool { return r.doubtful == at.frame })
	}
	e.sweep(s, []sketch.Reg{resultReg}, at)
	e.exits = append(e.exits, outcome{s, result, at})
}

// unwind runs the deferred calls.
func (t *tracer) unwind(s *state) []outcome {
	defers := s.defers
	s.defers = nil
	outcomes := only(s, nil)
	for _, d := range slices.Backward(defers) {
		var next []outcome
		for _, o := range outcomes {
			now := o.caution
			o.caution = d.caution
			for _, after := range t.call(o.state, d) {
				after.caution = now
				next = append(next, after)
			}
		}
		outcomes = next[:min(len(next), maxStates)]
	}
	return outcomes
}
