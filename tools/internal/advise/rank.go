package advise

import (
	"cmp"
	"slices"
)

// rank judges the sites, and returns those worth listing: first the changes to
// make, best first, then the lines to leave.
func rank(a *attribution, t totals) []judgement {
	var all []judgement
	for _, s := range a.heaviest(t.bytes, t.cpu) {
		j := judge(s, a, t)
		if i := slices.IndexFunc(all, j.sameChange); i >= 0 {
			all[i] = all[i].join(j)
		} else {
			all = append(all, j)
		}
	}
	all = groupNodes(all, a, t)
	slices.SortStableFunc(all, func(x, y judgement) int { return cmp.Compare(y.rank, x.rank) })

	var change, leave []judgement
	left := 1.0 // the share of bytes that the changes so far leave
	for _, j := range all {
		if j.actionable() && j.stray(t) {
			j.pattern = minor
		}
		if j.actionable() && j.gain*t.parts < minGain && (t.cpu >= float64(firmCPUTime) || j.share*t.parts < minShare) {
			// One huge line hides the next ones, which show once it is mended.
			if left < 0.5 && j.share >= minNext*left && j.share*t.bytes >= t.noise {
				j.next = min(j.share/left, 1)
			} else {
				j.pattern = minor
			}
		}
		if j.actionable() {
			change, left = append(change, j), left-j.share
		} else if j.share >= minListed || j.gain >= minGain && !j.stray(t) {
			leave = append(leave, j)
		}
	}
	return append(change, leave...)
}

// rankWithDependencies gives a dependency's line a place of its own where a change
// there would pay, and charges its other lines to their callers.
func rankWithDependencies(a *attribution, t totals) (*attribution, []judgement) {
	judged := rank(a, t)
	if !a.hasSite(func(s *site) bool { return s.dependency }) {
		return a, judged
	}
	worthwhile := map[*frame]bool{}
	for _, j := range judged {
		if j.dependency && j.actionable() {
			for f := range j.lines() {
				worthwhile[f] = true
			}
		}
	}
	a = attribute(a.evidence, a.sources, func(f *frame) bool { return worthwhile[f] })
	return a, rank(a, t)
}

// lines returns the bytes of each line that the judgement counts.
func (j judgement) lines() map[*frame]float64 {
	lines := map[*frame]float64{}
	for _, s := range append([]*site{j.site}, j.joined...) {
		lines[s.frame] += 0
		for f, bytes := range s.allocators {
			lines[f] += bytes
		}
	}
	return lines
}

// stray reports whether a sample or two, which chance gives to any line, are
// all that speaks for the site.
func (j judgement) stray(t totals) bool {
	if j.cpu[costStart]+j.cpu[costStack]+j.cpu[costDial] > float64(2*cpuSample) || t.bytes == 0 {
		return false
	}
	return j.share == 0 || t.allocTime > 0 && j.share*t.bytes < t.noise
}

// sameChange reports whether one change mends both sites. A compressor
// allocates its parts as it needs them, at Write and at Close. A value that is
// pooled for what is decoded into it keeps its other slices too.
func (j judgement) sameChange(other judgement) bool {
	if j.pattern == grpcBuffer && other.pattern == grpcBuffer {
		return true
	}
	if j.pattern == other.pattern && j.file == other.file && j.line == other.line {
		return true // profiles name one line's function in several ways: inlined, or as a closure
	}
	if j.name != other.name || j.made && other.made {
		return false
	}
	switch [2]pattern{j.pattern, other.pattern} {
	case [2]pattern{compressor, compressor}, [2]pattern{decompressor, decompressor}:
		return true
	case [2]pattern{decodeInto, growSlice}, [2]pattern{growSlice, decodeInto}:
		return j.source.owner != "" && j.source.owner == other.source.owner
	}
	return false
}

// join returns one judgement for two sites that take the same change.
func (j judgement) join(other judgement) judgement {
	if other.pattern == decodeInto {
		j, other = other, j
	}
	j.share, j.gain, j.rank = j.share+other.share, min(j.gain+other.gain, 1), j.rank+other.rank
	j.joined = slices.Concat(j.joined, []*site{other.site}, other.joined)
	return j
}
