package trace

import (
	"go/token"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A call is a call whose arguments have been evaluated.
type call struct {
	*sketch.Call
	at      *site
	args    []*value
	caution caution // where it was deferred
	piledUp *node   // of a deferred call, the pooled object that a loop leaves to it
}

func (t *tracer) callAt(s *state, at *site) *call {
	return &call{Call: at.in.Call, at: at, args: t.operands(s, at), caution: s.caution}
}

// is reports whether c calls a method of the named type.
func (c *call) is(pkg, recv string) bool { return c.Pkg == pkg && c.Recv == recv }

// named reports whether the callee's name starts with one of some words.
func (c *call) named(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(c.Name, p) })
}

// result returns the kind of the first result.
func (c *call) result() sketch.Kind {
	if len(c.Results) == 0 {
		return sketch.Other
	}
	return c.Results[0]
}

// results returns what the call returns: first, unless that is nil, and unknowns.
func (t *tracer) results(c *call, first *value) *value {
	values := make([]*value, len(c.Results))
	for i, kind := range c.Results {
		values[i] = t.fresh(c.at, i)
		if kind == sketch.Number {
			values[i] = values[i].marked(input)
		}
	}
	if first != nil && first != unknown && len(values) > 0 {
		values[0] = first
		if first.ref != nil && first.ref.view && len(values) > 1 && c.Results[1] == c.result() && c.Std {
			values[1] = first.but(func(v *value) { v.length = values[1] }) // the other half of a Cut
		}
	}
	return tuple(values...)
}

// call runs a call.
func (t *tracer) call(s *state, c *call) []outcome {
	before := len(s.released)
	outcomes := t.dispatch(s, c)
	for _, o := range outcomes {
		if c.piledUp != nil && len(o.released) > before {
			t.checkPiledUp(o.state, c)
		}
		// A generic wrapper does not say what it got; its caller does.
		if root := either(o.result, unknown).root(); root != nil && root.loan != nil && root.symbol().ref == o.result.ref {
			root.loan.learn(c.Result)
		}
	}
	return outcomes
}

func (t *tracer) dispatch(s *state, c *call) []outcome {
	switch {
	case c.Builtin:
		return only(s, t.builtin(s, c))
	case c.Pool == inventory.Leases, c.is(inventory.Module+"/resource", "Lease"):
		return t.leaseCall(s, c)
	case c.Pool != inventory.None:
		return t.poolCall(s, c)
	}
	if result := t.model(s, c); result != nil {
		return only(s, result)
	}
	if fn, args := t.callee(c); fn != nil && t.worthFollowing(s, c, fn) {
		if outcomes, ok := t.inline(s, c.at, fn, args); ok {
			for _, o := range outcomes {
				t.afterReset(o.state, c, fn)
			}
			return outcomes
		}
	}
	return t.opaque(s, c)
}

// callee returns the sketch of what c calls, if there is one, and its arguments.
func (t *tracer) callee(c *call) (*sketch.Func, []*value) {
	switch {
	case c.Dynamic:
		return c.args[0].fn, bind(c.args[0], c.args[1:]...)
	case !c.Virtual:
		return t.pkg.Func(c.Func), c.args
	case c.args[0].typ != nil:
		recv := c.args[0].but(func(v *value) { v.typ, v.boxed = nil, nil })
		return t.pkg.Method(c.args[0].typ, c.Pkg, c.Name), append([]*value{recv}, c.args[1:]...)
	}
	return nil, nil
}

// bind returns the arguments of a function value, followed by what it captured.
func bind(closure *value, args ...*value) []*value {
	args = slices.Clip(args)
	for _, p := range closure.parts {
		args = append(args, p.value)
	}
	return args
}

func (t *tracer) worthFollowing(s *state, c *call, fn *sketch.Func) bool {
	if t.steps > thriftSteps {
		return fn.Open || fn.Outer == t.root.Outer
	}
	return t.thorough || fn.Open || fn.Size <= tinySize || slices.ContainsFunc(c.args, func(v *value) bool { return t.matters(s, v) })
}

// inline runs a callee. If that cannot be done, it leaves s as it was.
func (t *tracer) inline(s *state, at *site, fn *sketch.Func, args []*value) (outcomes []outcome, ok bool) {
	if t.heavy[fn] || at.depth >= maxDepth || len(args) != fn.Params+fn.Free {
		return nil, false
	}
	for caller := at; caller != nil; caller = caller.call {
		if caller.fn == fn {
			return nil, false
		}
	}
	budget := plainSteps
	if fn.Outer == t.root.Outer {
		budget = thriftSteps
	} else if fn.Open {
		budget = openSteps
	}
	start, limit, waits := t.steps, t.limit, t.waits
	t.limit = min(limit, start+budget)
	callee := *s
	callee.regs = nil
	exits := t.exec(t.enter(at, fn), callee.clone(), args)
	ok = t.steps <= t.limit
	t.limit = limit
	if !ok {
		t.heavy[fn] = t.steps > start+budget
		return nil, false
	}

	states := make([]*state, len(exits))
	for i, exit := range exits {
		states[i] = exit.state
		// A callee that waits on some path may know that it need not on the others.
		if t.waits != waits && fn.Outer != t.root.Outer {
			exit.shares = minus(exit.shares, func(sh *share) bool { return slices.Contains(s.shares, sh) })
		}
	}
	if len(exits) > 1 {
		states = t.merge(states, []sketch.Reg{resultReg}, exits[0].at)
	}
	for i, after := range states {
		result := after.regs[resultReg]
		after.locals = s.locals
		if i < len(states)-1 {
			after.regs = slices.Clone(s.regs)
		}
		outcomes = append(outcomes, outcome{state: after, result: result})
	}
	return outcomes, true
}

// opaque runs a call that is neither modelled nor followed.
func (t *tracer) opaque(s *state, c *call) []outcome {
	if isSpawner(c) {
		t.spawn(s, c)
		return only(s, t.results(c, nil))
	}
	if c.Dynamic && c.args[0].ref != nil && c.args[0].ref.outside() && t.matters(s, tuple(c.args[1:]...)) {
		t.opens(c.at) // it lends a pooled value to its caller's function
	}
	var body *value // of a range-over-func loop
	for i, arg := range c.args {
		if arg.fn != nil && arg.fn.Yield {
			body = arg
			continue
		}
		t.checkArg(s, c, i)
	}
	if c.named("Wait", "Join", "wait", "join") && !c.Std || c.Name == "Wait" || !c.Std && s.sharedSignal(c) {
		t.synchronize(s)
	}
	result := t.results(c, t.guess(s, c))
	for i, arg := range c.args {
		if arg != body {
			t.change(s, c, i)
		}
	}
	if body == nil {
		return only(s, result)
	}
	args := make([]*value, body.fn.Params)
	for i := range args {
		args[i] = t.fresh(c.at, i+len(c.Results))
	}
	outcomes, ok := t.inline(s, c.at, body.fn, bind(body, args...))
	if !ok {
		t.forget(s, body, c.at, 0)
		return only(s, result)
	}
	return outcomes
}

// checkArg checks argument i of an opaque call.
func (t *tracer) checkArg(s *state, c *call, i int) {
	arg := c.args[i]
	if arg.measures != nil && !arg.has(length) {
		s.note(measured, arg.measures, c.at)
	}
	if c.named("Reset") && i == 0 || c.Name == "Close" && strings.Contains(c.Recv, "Read") {
		t.use(s, arg, c.at) // what it holds is not touched
	} else {
		t.useAll(s, arg, c.at)
	}
	if !c.Std || c.Pkg != "fmt" && !strings.HasPrefix(c.Pkg, "log") {
		t.handOver(s, arg)
	}
	if i > 0 || !c.named("Reset", "Init") {
		t.expose(s, arg, c.at)
	}
}

// change applies what an opaque call may do to argument i.
func (t *tracer) change(s *state, c *call, i int) {
	arg, as := c.args[i], c.Args[i]
	switch {
	case as.Kind.Scalar():
	case c.Virtual && !token.IsExported(c.Name) && as.Kind == sketch.Interface:
		t.forget(s, arg, c.at, 0) // a package talks to itself, by rules that are not known here
	case t.stream(s, c, i):
	case t.codec(s, c, i):
	case as.Kind == sketch.SliceOf && (arg.ref == nil || !isVarargs(arg.ref)):
		t.changeSlice(s, c, arg)
	case c.Std && !c.Virtual && arg.fn == nil && readsOnly(c):
		if c.Pkg == "fmt" && arg.ref != nil && isVarargs(arg.ref) {
			for _, p := range t.load(s, arg.ref).parts {
				if typ := p.typ.Source(); typ != nil && !hasMethodLike(typ, "String") && !hasMethodLike(typ, "Error") {
					t.exposeWhole(s, p.value, typ, c.at)
				}
			}
		}
	case c.Pkg == "encoding/binary" && c.Name == "Read" && arg.typ != nil && (strings.HasSuffix(arg.typ.Name, "int32") || strings.HasSuffix(arg.typ.Name, "int64")):
		t.forget(s, arg, c.at, input) // it may be a length
	case c.Dynamic || c.Virtual && i > 0 || c.Pkg == t.pkg.Path() && !c.Virtual && i > 0:
		t.exposeHandout(s, arg, c.at)
		t.forget(s, arg, c.at, handedOut)
	default:
		t.forget(s, arg, c.at, 0)
	}
}

// changeSlice applies what an opaque call may do to the elements of a slice.
func (t *tracer) changeSlice(s *state, c *call, x *value) {
	switch {
	case x.ref == nil:
	case c.named("ReadFull", "ReadAtLeast", "CopyBuffer", "PutUint") || c.Pkg == "crypto/rand":
		t.fill(s, x, nil, c.at)
	case c.named("Read") && len(c.Results) > 1 && c.result() == sketch.Number:
		t.fill(s, x, t.fresh(c.at, 0), c.at)
	case c.named("Append", "Sum") && c.result() == sketch.SliceOf:
	case c.named("Write", "Sum", "Checksum", "Unmarshal", "Valid", "EncodeToString") || c.Std && readsOnly(c):
		if c.Std || c.Name == "Write" {
			t.read(s, x, c.at)
		}
	case x.isWatched():
		array := x.ref.whole()
		t.store(s, array, t.changed(array, c.at).marked(t.load(s, array).marks&filled))
	case !c.Std:
		t.forget(s, x, c.at, 0)
	}
}

// readsOnly reports whether a function of the standard library is one that
// leaves its arguments as they are.
func readsOnly(c *call) bool {
	switch c.Pkg {
	case "fmt":
		return !strings.Contains(c.Name, "can") // Scan, Sscan and Fscan
	case "log", "log/slog", "errors", "bytes", "strings", "testing", "context", "sort", "slices", "maps":
		return c.Name != "As" && c.Name != "Copy" && c.Name != "Insert" && c.Name != "DeleteFunc" && c.Name != "Delete"
	}
	return false
}
