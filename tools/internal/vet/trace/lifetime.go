package trace

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// reportAfter books a fault at a site that conflicts with a release. It is
// shown in the innermost function that leads to both.
func (t *tracer) reportAfter(s *state, rel *release, r report, at *site) {
	s.silence(rel)
	f := meeting(at, rel.put)
	if isFarFetched(at, rel.put) || isProbe(at, rel.put) || s.excludes(rel, at) {
		return
	}
	get, put := "Get", "Put"
	if rel.lease {
		get, put = "Acquire", "ended"
	}
	r.cause = t.pos(rel.put.shown(f))
	t.report(&t.attempt.books, r, at.shown(f), step{get, t.source(rel.object, f)}, step{put, rel.put.shown(f)})
}

// isFarFetched reports whether a use and a Put are both so deep in calls that
// they are the inner workings of something, whose invariants are not known.
func isFarFetched(use, put *site) bool {
	depth := common(use, put).depth
	return use.depth-depth >= 2 && put.depth-depth >= 4
}

// isProbe reports whether a test is looking at what the code under test has
// done with a value that it put.
func isProbe(use, put *site) bool {
	if !put.inTest() || put.fn.InTest() {
		return false
	}
	if c := use.in.Call; c != nil && use.fn.InTest() {
		return !c.Std || c.Pkg == "testing" || (&call{Call: c}).named("Load", "Stop")
	}
	return use.in.Op == sketch.Load || !use.fn.InTest()
}

// excludes reports whether a site and a release are under two different flags,
// which may never be set together.
func (s *state) excludes(rel *release, at *site) bool {
	return rel.put.frame == at.frame && rel.under != 0 && s.doubt != 0 && s.doubt != rel.under
}

// source returns where an object was got, as seen from f, or nil.
func (t *tracer) source(object *node, f *frame) *site {
	if root := object.root; root.origin == pooled || root.origin == leased {
		if root.site.within(f) == nil {
			return t.local(root.site)
		}
		return root.site.shown(f)
	}
	return nil
}

// dangling returns the release of what v refers to, unless that has been
// reported on this path.
func (s *state) dangling(v *value) *release {
	if r := s.releaseOf(v.ref); r != nil && !r.reported {
		return r
	}
	return nil
}

// use checks an access to what v refers to.
func (t *tracer) use(s *state, v *value, at *site) {
	rel := s.dangling(v)
	if rel == nil {
		return
	}
	r := fault(finding.UseAfterPut, "pooled storage is used after Put, when its next user may have it", "move the Put after the last use, or copy what is needed first")
	if rel.lease {
		r = fault(finding.UseAfterPut, "a resource is used after its lease has ended, when its next holder may have it", "end the lease after the last use")
	}
	if f := common(at, rel.put); at.within(f).in.Op == sketch.Defer && rel.put.within(f).in.Op == sketch.Defer && at.within(f) != rel.put.within(f) {
		r.Problem = "this deferred call runs after the deferred Put, when the next user may have the value"
		r.Remedy, r.Fix = "deferred calls run last first, so defer the Put before it", finding.SwapDefers
	}
	t.reportAfter(s, rel, r, at)
}

// useAll checks a value that unknown code is given, with whatever the path has
// built around pooled storage.
func (t *tracer) useAll(s *state, v *value, at *site) {
	if len(s.released) == 0 {
		return
	}
	t.use(s, v, at)
	if v.ref != nil && (v.ref.outside() || s.releaseOf(v.ref) != nil) {
		return
	}
	t.walk(s, v, owner, func(v *value, stored *site) {
		switch rel := s.dangling(v); {
		case rel == nil, v.has(lent):
		case stored != nil && isCollected(stored):
			t.reportEscape(s, rel, "is kept here", stored)
		default:
			t.use(s, v, at)
		}
	})
}

// isCollected reports whether a store put its value in a slice or a map.
func isCollected(stored *site) bool {
	return stored.in.Op == sketch.Update || stored.in.Call != nil && stored.in.Call.Builtin
}

// checkContainer checks a read of an unknown element of an array or a map.
func (t *tracer) checkContainer(s *state, n *node, at *site) {
	content := s.written(n)
	if content == nil || len(s.released) == 0 || n.object() != nil {
		return
	}
	for _, p := range content.parts {
		t.walk(s, p.value, owner, func(v *value, stored *site) {
			// Only a view: a list of the values themselves may be there to be put.
			if rel := s.dangling(v); rel != nil && stored != nil && (v.ref != rel.object && p.ref != rel.object || isCollected(stored) && at.repeats() <= 1 && rel.put.scope != at.scope) {
				t.reportEscape(s, rel, "is kept here", stored)
			}
		})
	}
}

func (t *tracer) reportEscape(s *state, rel *release, how string, at *site) {
	t.reportAfter(s, rel, escape(rel, how), at)
}

func escape(rel *release, how string) report {
	if rel.lease {
		return fault(finding.Escape, "a leased resource "+how+" and outlives its lease", "keep the lease for as long as the resource is used, or Hijack it")
	}
	return fault(finding.Escape, "pooled storage "+how+" and outlives its Put, so its next user overwrites it", "use a copy, or leave the Put to whoever uses it last")
}

// checkResults checks the results of the function that returns at a site.
func (t *tracer) checkResults(s *state, results []*value, at *site) {
	if len(s.released) == 0 || at.fn.Fallible && len(results) > 1 && s.failed(results[len(results)-1]) {
		return // beside an error, the other results mean nothing
	}
	for i, result := range results {
		if result.ref != nil && result.ref.outside() && s.releaseOf(result.ref) == nil {
			continue // checkStores sees to what is in it
		}
		// A copy of a struct shares the storage that its fields refer to.
		t.fields(result, nil, func(_ *node, v *value) {
			if rel := s.dangling(v); rel != nil && rel.put.within(at.frame) != nil && !v.has(owner) {
				t.reportEscape(s, rel, "is returned, inside a shallow copy,", at)
			}
		})
		t.walk(s, result, owner, func(v *value, stored *site) {
			rel := s.dangling(v)
			if rel == nil || rel.put.within(at.frame) == nil {
				return
			}
			if stored != nil && stored.within(at.frame) != nil && !t.isVariable(stored, at) {
				t.reportEscape(s, rel, "is kept here, in what the function returns,", stored)
				return
			}
			r := escape(rel, "is returned")
			if v == result && rel.put.within(at.frame).in.Op == sketch.Defer && !rel.lease {
				r.Fix, r.Operand = finding.CopyResult, i
			}
			t.reportAfter(s, rel, r, at)
		})
	}
}

// isVariable reports whether a store only assigns to a local variable of the
// function that returns at a site.
func (t *tracer) isVariable(stored, at *site) bool {
	if stored.in.Op != sketch.Store || stored.frame != at.frame {
		return false
	}
	for _, b := range at.fn.Blocks {
		for _, in := range b.Instrs {
			if in.Dst == stored.in.Args[0] {
				return in.Op == sketch.Alloc
			}
		}
	}
	return false
}

// checkStores looks for released storage in what outlives the traced function.
func (t *tracer) checkStores(s *state) {
	if len(s.released) == 0 {
		return
	}
	for _, region := range s.outside() {
		sink := t.inTest() && region.root.origin == global && region.parent.link == top // keeps a benchmark honest
		if sink || s.isDetached(region) {
			continue
		}
		var visit func(v *value)
		visit = func(v *value) {
			if v.has(lent | owner) {
				return
			}
			if v.stored == nil {
				for _, p := range v.parts {
					visit(p.value)
				}
				return
			}
			if isConnection(v.stored) {
				return
			}
			t.walk(s, v, owner, func(inner *value, _ *site) {
				if rel := s.dangling(inner); rel != nil && (!inner.has(lent) || inner.ref != rel.object) {
					t.reportEscape(s, rel, "is stored here", v.stored)
				}
			})
		}
		visit(s.heap[region])
	}
}

// isDetached reports whether the path has overwritten a pointer that led to n.
func (s *state) isDetached(n *node) bool {
	return slices.ContainsFunc(s.notes, func(o note) bool { return o.what == detached && n.below(o.node) })
}

// isConnection reports whether a store points a reusable reader or writer at
// its data, as it will again before its next use.
func isConnection(stored *site) bool {
	for at := stored; at != nil; at = at.call {
		if c := at.in.Call; c != nil && (&call{Call: c}).named("Reset", "reset", "Init", "init") {
			return true
		}
	}
	return false
}

func (t *tracer) reportSecondPut(s *state, first *release, v *value, at *site) {
	if first.lease {
		t.use(s, v, at)
		return
	}
	f := common(at, first.put)
	earlier, later := first.put.shown(f), at.shown(f)
	r := fault(finding.DoublePut, "this value is put a second time, so two users can get it at once", "put it once on each path")
	if v.ref.whole() != first.object {
		r.Problem = "this storage went to a pool with the value that holds it, so two users can get it at once"
	}
	r.hides = t.pos(at.shown(f))
	shown, other := later, earlier
	if first.put.within(f).in.Op != sketch.Defer && at.within(f).in.Op == sketch.Defer {
		shown, other = earlier, later
		r.Problem = "this value is put here and again by a deferred call, so two users can get it at once"
		if first.put.frame == f && at.frame == f {
			r.Fix = finding.DropPut
		}
	}
	if first.put.frame != f {
		r.Remedy = "put it once on each path, or make the function that puts it do nothing the second time"
	}
	if s.silence(first); isFarFetched(at, first.put) && isFarFetched(first.put, at) || s.excludes(first, at) {
		return
	}
	t.report(&t.attempt.books, r, shown, step{"Get", t.source(first.object, f)}, step{"other Put", other})
}
