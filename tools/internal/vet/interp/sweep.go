package interp

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// reachable returns a test for whether the running function, or anything after
// it, can still get at a node. Things that were made before the call can.
// The test holds until the next call.
func (t *Tracer) reachable(s *State, values []*Value, f *Frame) func(*Node) bool {
	t.searches++
	found := false
	reach := func(n *Node) {
		found = found || n.Root.reached != t.searches
		n.Root.reached = t.searches
	}
	var mark func(v *Value)
	mark = func(v *Value) {
		if v == nil {
			return
		}
		if v.Ref != nil {
			reach(v.Ref)
		}
		if v.unless != nil {
			reach(v.unless)
		}
		if v.test != nil {
			mark(v.test.x)
			mark(v.test.y)
		}
		mark(v.Length)
		for _, p := range v.Parts {
			mark(p.Value)
		}
	}
	for _, v := range values {
		mark(v)
	}
	live := func(n *Node) bool {
		return n == nil || n.Root.reached == t.searches || n.Root.Site == nil || n.Root.Site.Within(f) == nil
	}
	for found = true; found; {
		found = false
		for region, content := range s.heap {
			if region.searched != t.searches && live(region) {
				region.searched = t.searches
				mark(content)
			}
		}
	}
	return live
}

func (s *State) values(live []sketch.Reg) []*Value {
	values := make([]*Value, len(live))
	for i, r := range live {
		values[i] = s.regs[r]
	}
	return values
}

// sweep drops what the path can no longer get at. A lease that goes so is lost.
func (t *Tracer) sweep(s *State, regs []sketch.Reg, at *Site) {
	values := s.values(regs)
	for _, d := range s.Defers {
		values = append(values, d.Args...)
	}
	live := t.reachable(s, values, at.Frame)
	for region := range s.heap {
		if !live(region) {
			delete(s.heap, region)
		}
	}
	s.facts = minus(s.facts, func(f fact) bool { return !live(f.a.sym) || !live(f.b.sym) })
	s.Notes = minus(s.Notes, func(n Note) bool { return !live(n.Node) })
	s.Released = minus(s.Released, func(r *Release) bool { return !live(r.Addr) })
	s.Shares = minus(s.Shares, func(sh *Share) bool { return !slices.ContainsFunc(sh.Targets, live) })
	for _, lease := range s.leases {
		if !live(lease) {
			emit(t, t.on.Lost, s, at, lease)
		}
	}
	s.leases = minus(s.leases, func(lease *Node) bool { return !live(lease) })
}
