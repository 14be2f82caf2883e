package trace

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// leaseCall runs a method of a resource pool or of a lease.
func (t *tracer) leaseCall(s *state, c *call) []outcome {
	switch c.Name {
	case "Acquire", "TryAcquire":
		success, failure := zero, t.fresh(c.at, 1).marked(nonNil)
		if c.Name == "TryAcquire" {
			success, failure = one, zero
		}
		failed := s.clone()
		lease := t.newRoot(leased, c.at, key{}).symbol()
		s.leases = plus(s.leases, lease.ref)
		return []outcome{{state: s, result: tuple(lease, success)}, {state: failed, result: tuple(zero, failure)}}
	case "Do":
		return t.do(s, c)
	}
	lease := c.args[0].ref
	if c.Recv != "Lease" || lease == nil {
		return only(s, t.results(c, nil))
	}
	if lease.watch() {
		t.again = true
	}
	end := s.noted(ended, lease)
	if end != nil && (c.Name == "Value" || c.Name == "Hijack") {
		f := common(c.at, end)
		r := fault(finding.UseAfterPut, c.Name+" panics on a lease that has ended", "end the lease after the last use")
		r.cause = t.pos(end.shown(f))
		t.report(&t.attempt.books, r, c.at.shown(f), step{"Acquire", t.source(lease, f)}, step{"ended", end.shown(f)})
		return nil
	}
	resource := t.resourceOf(lease)
	if c.Name == "Value" && c.result().Scalar() {
		resource = nil // a copy
	}
	if end == nil && (c.Name == "Release" || c.Name == "Discard" || c.Name == "Hijack") {
		s.leases = minus(s.leases, func(l *node) bool { return l == lease })
		if lease.outside() {
			t.opens(c.at)
		}
		if !s.isGuarded() {
			s.note(ended, lease, c.at)
			if c.Name != "Hijack" {
				t.endLease(s, lease, c.at)
			}
		}
	}
	return only(s, t.results(c, resource))
}

func (t *tracer) resourceOf(lease *node) *value {
	if lease.root.origin == leased {
		return t.newRoot(leased, lease.root.site, key{name: "resource"}).symbol() // having it is not having the lease
	}
	return t.first(t.member(lease, cellField))
}

func (t *tracer) endLease(s *state, lease *node, at *site) {
	s.released = plus(s.released, &release{addr: t.resourceOf(lease).ref, object: lease, put: at, lease: true, doubtful: s.doubts(at)})
	t.checkShares(s)
}

// do runs Pool.Do, which lends a resource to a function.
func (t *tracer) do(s *state, c *call) []outcome {
	task := c.args[len(c.args)-1]
	lease := t.newRoot(leased, c.at, key{}).symbol().ref
	if task.fn != nil {
		resource := t.resourceOf(lease)
		if !task.fn.Refers {
			resource = t.fresh(c.at, 1) // a copy
		}
		if outcomes, ok := t.inline(s, c.at, task.fn, bind(task, resource)); ok {
			for i, o := range outcomes {
				t.endLease(o.state, lease, c.at)
				outcomes[i].result = nil
			}
			return outcomes
		}
	}
	t.forget(s, task, c.at, 0)
	return only(s, nil)
}

func (t *tracer) reportLeak(lease *node, at *site) {
	acquire := lease.root.site
	if at.block.Doomed || t.inTest() && isDiscarded(acquire) {
		return
	}
	lost := "lost"
	if at.in.Op == sketch.Return {
		lost = "return"
	}
	f := common(acquire, at)
	r := fault(finding.Leak, "this lease is not ended on some path, so the pool loses a place for good", "defer its Release, and Discard it where it is broken")
	t.report(&t.attempt.books, r, acquire.shown(f), step{lost, at.shown(f)})
}

// isDiscarded reports whether the first result of a call is never looked at, as
// in a test that expects the call to fail.
func isDiscarded(call *site) bool {
	first := sketch.Reg(0)
	for _, b := range call.fn.Blocks {
		for _, in := range b.Instrs {
			if in.Op == sketch.Extract && in.N == 0 && in.Args[0] == call.in.Dst {
				first = in.Dst
			} else if first != 0 && slices.Contains(in.Args, first) {
				return false
			}
		}
	}
	return true
}

// neglectedLeases returns the leases that a goroutine ends on one path, and
// neither ends nor hands on along another.
func (t *tracer) neglectedLeases(s *state, c *call) []*node {
	if fn, _ := t.callee(c); len(s.leases) == 0 || c.at.in.Op != sketch.Go || fn == nil {
		return nil
	}
	outcomes := t.call(s.clone(), c)
	return minus(s.leases, func(lease *node) bool {
		return !slices.ContainsFunc(outcomes, func(o outcome) bool { return o.noted(ended, lease) != nil }) ||
			!slices.ContainsFunc(outcomes, func(o outcome) bool { return slices.Contains(o.leases, lease) })
	})
}

// keep notes that v goes into a collection, where it cannot be followed.
func (t *tracer) keep(s *state, v *value) {
	if len(s.leases) > 0 {
		t.reach(s, v, func(v *value, _ *site) {
			if slices.Contains(s.leases, v.ref) {
				s.leases = minus(s.leases, func(l *node) bool { return l == v.ref })
			}
		})
	}
}

// handOver notes that code which is not followed has v, and may keep it.
func (t *tracer) handOver(s *state, v *value) {
	t.keep(s, v)
	t.keepPools(s, v)
}

// keepPools notes that the new pools which v leads to outlive the call.
func (t *tracer) keepPools(s *state, v *value) {
	for _, m := range t.made {
		t.reach(s, v, func(v *value, _ *site) { m.kept = m.kept || v.root() == m.root })
	}
}
