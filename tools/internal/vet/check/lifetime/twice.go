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

// A letGo is a path through a Read or a Close method that puts a field of its
// receiver, and after which another call would put it again.
type letGo struct {
	method sketch.Root
	field  *sketch.Field
	put    *interp.Site
}

// watchClosers finds streams that put a value again when they are closed after
// their input has ended, or closed twice by code that knows them as an io.Closer.
func watchClosers(p *check.Pass) {
	var all []letGo
	p.Left.On(func(e interp.Step, _ *interp.Value) {
		if m := e.Root; !m.Method || m.Short != "Close" && m.Short != "Read" || e.At == nil {
			return
		}
		receiver := e.Params[0].Ref
		for _, r := range e.Released {
			cell := r.Object.Parent
			if cell.Link == interp.Element {
				cell = cell.Parent.Parent // it puts each value in a list
			}
			if r.Addr == r.Object && cell.Field != nil && (cell.Parent == receiver || cell.Parent == receiver.Root) && isPutAgain(e, r) {
				found := letGo{e.Root, cell.Field, r.Put.Within(e.At.Frame)}
				check.Add(&all, found, func(o letGo) bool { return o.put.In == found.put.In })
			}
		}
	})
	p.Audit(func(*check.Account) {
		const remedy = "set it to nil at the Put and check for that, or use a sync.Once"
		for _, closer := range all {
			i := slices.IndexFunc(all, func(o letGo) bool { return o.field == closer.field && o.method.Short == "Read" })
			switch name := closer.field.Name; {
			case closer.method.Short != "Close":
			case i >= 0:
				fault := check.NewFault(finding.DoublePut, "field "+name+" is put here and again by Close, so two users can get it at once", remedy)
				p.Report(fault, all[i].put, check.At("other Put", closer.put))
			case closer.method.Offered:
				problem := "each Close puts field " + name + ", and whoever has an io.Closer may close it twice, so two users can get it at once"
				p.Report(check.NewFault(finding.DoublePut, problem, remedy), closer.put)
			}
		}
		all = nil
	})
}

// isPutAgain reports whether a second call of the traced function, which has
// returned, puts a value once more.
func isPutAgain(e interp.Step, r *interp.Release) (again bool) {
	var on interp.Events
	list := r.Object.Parent.Array() // or the field, if it is in no list
	on.Put.On(func(e interp.Step, put interp.Transfer) {
		sameList := put.Given != nil && put.Given.Parent.Array() == list && e.Written(list) == nil
		again = again || e.IsCertain() && (put.Given == r.Object || sameList)
	})
	return r.Doubtful == nil && !e.Repeat(e.State, &on) && again
}
