package advise

import (
	"cmp"
	"slices"
)

// minFlame is the least share of bytes that gets a box in the flame graph.
const minFlame = 0.004

// flameGraph returns the tree of allocating calls. It descends only into the
// boxes that it keeps, so its size does not follow the profile's.
func flameGraph(samples []*sample, total float64) *Flame {
	root := &Flame{Function: "all", Bytes: int64(total)}
	root.Calls = flameCalls(slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return s.value <= 0 }), 0, minFlame*total)
	return root
}

// flameCalls groups samples by their function at a depth from the outermost.
func flameCalls(samples []*sample, depth int, least float64) []*Flame {
	const maxFlameDepth = 64
	if depth == maxFlameDepth {
		return nil
	}
	type group struct {
		own     bool
		bytes   float64
		samples []*sample
	}
	groups := map[string]*group{}
	for _, s := range samples {
		if depth >= len(s.stack) {
			continue
		}
		f := s.stack[len(s.stack)-1-depth]
		g := groups[f.name]
		if g == nil {
			g = &group{own: f.own}
			groups[f.name] = g
		}
		g.bytes += s.value
		g.samples = append(g.samples, s)
	}
	var calls []*Flame
	for name, g := range groups {
		if g.bytes >= least {
			calls = append(calls, &Flame{Function: name, Bytes: int64(g.bytes), Own: g.own, Calls: flameCalls(g.samples, depth+1, least)})
		}
	}
	slices.SortFunc(calls, func(a, b *Flame) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Function, b.Function))
	})
	return calls
}
