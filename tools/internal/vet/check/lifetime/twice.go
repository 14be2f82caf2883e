package lifetime

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/check"
	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/interp"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// put checks that a value has not been put already.
func (w *watcher) put(e interp.Step, put interp.Transfer) {
	first, at := e.ReleaseOf(put.Given), e.At
	if first == nil || !slices.Contains(w.terms.Pools, first.Kind) || e.IsGuarded() || isSent(first) { // the last shows as an escape
		return
	}
	if w.terms.Twice == "" {
		w.use(e, put.Value)
		return
	}
	if e.Silence(first); isFarFetched(at, first.Put) && isFarFetched(first.Put, at) || e.Excludes(first, at) {
		return
	}
	f := interp.Common(at, first.Put)
	shown, other := at.Shown(f), first.Put.Shown(f)
	fault := check.NewFault(finding.DoublePut, "this value is put a second time", "put it once on each path")
	fault.Hides = shown
	if get := first.Object.Root.Site; first.Object.Root.Loan != nil && interp.Common(get, first.Put).Depth > f.Depth {
		fault.Cause, fault.Indirect = first.Put.Shown(interp.Common(get, first.Put)).In, true // a callee hands out what it has put
	}
	if put.Given.Whole() != first.Object {
		fault.Problem = "this storage went to a pool with the value that holds it"
	}
	if first.Put.Within(f).In.Op != sketch.Defer && at.Within(f).In.Op == sketch.Defer {
		shown, other = other, shown
		fault.Problem = "this value is put here and again by a deferred call"
		if first.Put.Frame == f && at.Frame == f {
			fault.Fix = finding.DropPut
		}
	}
	if fault.Problem += ", so " + w.terms.Twice; first.Put.Frame != f {
		fault.Remedy = "put it once on each path, or make the function that puts it do nothing the second time"
	}
	w.Report(fault, shown, check.At("Get", w.Source(first.Object, f)), check.At("other Put", other))
}

// A letGo is a path through an exported method that puts a field of its receiver.
type letGo struct {
	method   sketch.Root
	field    *sketch.Field
	put      *interp.Site
	again    bool // another call would put it again
	guarded  bool // it would not, though the field is left as it is
	doubtful bool // the path is under a flag that may rule out the second call
}

// watchClosers finds values that put a field again when they are closed: after
// their input has ended, after a method that forgets the flag that guards the Put,
// or twice by code that knows them as an io.Closer.
func watchClosers(p *check.Pass) {
	var all []letGo
	p.Left.On(func(e interp.Step, _ *interp.Value) {
		if !e.Root.Method || !e.Root.Exported || e.At == nil {
			return
		}
		receiver := e.Params[0].Ref
		for _, r := range e.Released {
			cell := r.Object.Parent
			if cell.Link == interp.Element {
				cell = cell.Parent.Parent // it puts each value in a list
			}
			if r.Addr != r.Object || cell.Field == nil || cell.Parent != receiver && cell.Parent != receiver.Root {
				continue
			}
			found := letGo{method: e.Root, field: cell.Field, put: r.Put.Within(e.At.Frame), doubtful: r.Doubtful != nil}
			if !slices.ContainsFunc(all, func(o letGo) bool { return o.put.In == found.put.In && o.again }) {
				var puts bool
				found.again, puts = isPutAgain(e, r)
				found.guarded = !puts && cell.Parent == receiver && e.Load(e.State, cell).Ref == r.Object
				check.Add(&all, found, func(o letGo) bool { return o.put.In == found.put.In && o.again == found.again })
			}
		}
	})
	p.Audit(func(*check.Account) {
		for _, first := range all {
			first.audit(p, all)
		}
		all = nil
	})
}

// audit reports a Put that a later call repeats.
func (first letGo) audit(p *check.Pass, all []letGo) {
	const remedy = "set it to nil at the Put and check for that, or use a sync.Once"
	if !first.again {
		return
	}
	name := first.field.Name
	for _, next := range all {
		if next.field != first.field || next.method.Func == first.method.Func || next.method.Receiver() != first.method.Receiver() {
			continue
		}
		if first.endsBefore(next) || next.guarded && !first.method.Called {
			problem := "field " + name + " is put here and again by " + next.method.Short + ", so two users can get it at once"
			p.Report(check.NewFault(finding.DoublePut, problem, remedy), first.put, check.At("other Put", next.put))
		} else if next.endsBefore(first) {
			return // that is where it is reported
		}
	}
	if first.method.Short == "Close" && first.method.Offered && !first.doubtful {
		problem := "each Close puts field " + name + ", and whoever has an io.Closer may close it twice, so two users can get it at once"
		p.Report(check.NewFault(finding.DoublePut, problem, remedy), first.put)
	}
}

// endsBefore reports whether a Read puts a field that a Close then puts too.
func (first letGo) endsBefore(next letGo) bool {
	return first.method.Short == "Read" && next.method.Short == "Close" && first.again && next.again && !first.doubtful && !next.doubtful
}

// isPutAgain reports whether a second call of the traced function, which has
// returned, puts a value once more for certain, and whether it may.
func isPutAgain(e interp.Step, r *interp.Release) (again, may bool) {
	var on interp.Events
	list := r.Object.Parent.Array() // or the field, if it is in no list
	on.Put.On(func(e interp.Step, put interp.Transfer) {
		sameList := put.Given != nil && put.Given.Parent.Array() == list && e.Written(list) == nil
		if put.Given == r.Object || sameList {
			again, may = again || e.IsCertain(), true
		}
	})
	waited := e.Repeat(e.State, &on)
	return again && !waited, may || waited
}
