package advise

import (
	"maps"
	"slices"
	"strings"
)

// Small values are not worth a pool each, but many that one call makes and that
// end together are worth an arena. "Many" shows as recursion on their stacks, or
// as a loop that links them into a structure.

const (
	nodeSize  = 512  // bytes: the most that counts as a node
	nodeShare = 0.10 // of bytes: the least that one call's nodes must come to
)

func (j judgement) makesNodes() bool {
	made := j.shows == newObject || j.shows == makeSlice || j.shows == growSlice
	return made && j.size > 0 && j.size <= nodeSize && (j.pattern == j.shows || j.pattern == tiny)
}

// A nodeSample is an allocation of a node by stack[at], for all[judgement].
type nodeSample struct {
	*sample
	at, judgement int
}

// groupNodes moves the shares of the lines that make nodes to one judgement for
// each call that makes many.
func groupNodes(all []judgement, a *attribution, t totals) []judgement {
	var samples []nodeSample
	for i, j := range all {
		if !j.makesNodes() {
			continue
		}
		for _, s := range j.samples {
			at := slices.Index(s.stack, j.frame)
			// A larger value that stays in its function is better off in a pool.
			if at >= 0 && (j.size <= tinySize || j.source.text == "" || a.sources.fateAt(s.stack, at)&(returned|linked) != 0) {
				samples = append(samples, nodeSample{s, at, i})
			}
		}
	}
	recursive := recursiveFunctions(samples)
	calls := map[*frame][]nodeSample{}
	for _, s := range samples {
		if call := a.sources.buildingCall(s, recursive); call != nil && all[s.judgement].shows != growSlice {
			calls[call] = nil
		}
	}
	for _, s := range samples {
		for _, f := range slices.Backward(s.stack[s.at:]) {
			if members, ok := calls[f]; ok && f.besides(s.stack[s.at]) {
				calls[f] = append(members, s)
				break
			}
		}
	}

	taken := make([]float64, len(all)) // the part of each judgement that has moved
	var groups []judgement
	for _, call := range slices.SortedFunc(maps.Keys(calls), compareFrames) {
		g := judgement{site: newSite(call), pattern: nodes}
		for _, s := range calls[call] {
			g.bytes += s.value
		}
		if g.bytes < nodeShare*t.bytes {
			continue
		}
		for _, s := range calls[call] {
			j := all[s.judgement]
			part := s.value / j.bytes
			taken[s.judgement] += part
			g.share, g.gain, g.rank = g.share+part*j.share, g.gain+part*j.gain, g.rank+part*j.rank
			g.sizes[s.size] += s.value
			g.allocators[j.frame] += s.value
		}
		g.size, g.source = g.typicalSize(), a.sources.describe(call)
		groups = append(groups, g)
	}
	for i, j := range all {
		if left := 1 - taken[i]; left > 0.1 {
			j.share, j.gain, j.rank = left*j.share, left*j.gain, left*j.rank
			groups = append(groups, j)
		}
	}
	return groups
}

func recursiveFunctions(samples []nodeSample) map[string]bool {
	recursive, lastSeen := map[string]bool{}, map[string]*sample{}
	for _, s := range samples {
		for _, f := range s.stack[s.at:] {
			if f.besides(s.stack[s.at]) {
				recursive[f.name] = recursive[f.name] || lastSeen[f.name] == s.sample
				lastSeen[f.name] = s.sample
			}
		}
	}
	return recursive
}

// buildingCall returns the line that has a node built among many, and does not
// pass the result on. That is where an arena can begin and end. It may be nil.
func (sf *sourceFinder) buildingCall(s nodeSample, recursive map[string]bool) *frame {
	stack, maker := s.stack, s.stack[s.at]
	builder := -1
	for i := s.at; i < len(stack); i++ {
		if recursive[stack[i].name] {
			builder = i
		}
	}
	// Scratch memory below a recursive function is no part of what that builds.
	if f, end := sf.journey(stack, s.at); f&linked == 0 && sf.locate(maker) != nil &&
		!slices.ContainsFunc(stack[s.at:end+1], func(f *frame) bool { return recursive[f.name] }) {
		builder = -1
	}
	hasCaller := func(i int) bool { return i+1 < len(stack) && stack[i+1].besides(maker) }
	if builder < 0 {
		links := false
		for i := s.at; i < len(stack) && stack[i].besides(maker) && builder < 0; i++ {
			f := sf.fateAt(stack, i)
			wasLinked := links
			if links = links || f&linked != 0; !links && f&returned == 0 {
				return nil
			}
			// A loop further out may be the one that serves requests, or a benchmark's.
			serves := wasLinked && (!hasCaller(i) || strings.HasSuffix(stack[i].file, "_test.go"))
			if links && f&looped != 0 && !serves {
				builder = i
			}
		}
	}
	switch {
	case builder < 0:
		return nil
	case !hasCaller(builder):
		return stack[builder]
	}
	_, end := sf.journey(stack, builder+1)
	return stack[end]
}
