package advise

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// The thresholds of judgement. docs/advise.md states them.
const (
	littleCost = 0.05     // of CPU: below it, no advice is given
	minGain    = 0.01     // of CPU: a line that can win less is left
	minShare   = 0.02     // of bytes: the same, without a CPU profile
	minNext    = 0.10     // of the bytes that larger changes leave: such a line is worth changing all the same
	minListed  = 0.005    // of bytes: a line to leave is not even listed below it
	tinySize   = 128      // bytes: an object up to this size costs about as much to pool as to allocate
	smallSize  = 1024     // bytes: a smaller map, or value of a library's, is not worth reusing
	tableSize  = 64 << 10 // bytes: without the source, what a library's writer must allocate to be taken for new
	keptShare  = 0.5      // of a line's bytes: with more still live, its data lives on
	longLife   = 2 * time.Second
	enoughLive = 4 << 20 // bytes: eight samples at the runtime's default rate
)

// A judgement is what is to be done about a site.
type judgement struct {
	*site
	pattern pattern
	shows   pattern // the way it allocates, whatever the reason to leave it
	share   float64 // of bytes
	size    int64
	gain    float64 // of CPU, at most
	rank    float64
	next    float64 // its share of what the changes above leave, if only that makes it worthwhile
	joined  []*site // other sites that are counted in, as the same change mends them
}

func (j judgement) actionable() bool { return remedies[j.pattern].advice != Leave }

func judge(s *site, a *attribution, t totals) judgement {
	j := judgement{site: s, size: s.typicalSize(), pattern: s.mainPattern()}
	weight := 0.0 // its part in allocation
	if t.bytes > 0 {
		j.share = s.bytes / t.bytes
		weight = j.share
	} else if t.costs[costAlloc] > 0 {
		weight = s.cpu[costAlloc] / t.costs[costAlloc]
	}
	if j.pattern != poolMiss && s.refills(j.pattern, a.getters[s.name] != nil) {
		j.pattern, s.get = poolMiss, a.getters[s.name]
	}

	// Lines rank by bytes, which are sampled far more finely than CPU. The cost
	// of goroutines and dials is converted at the going rate.
	j.rank = weight
	if t.cpu > 0 {
		memory := t.costs[costAlloc] + t.costs[costCollect]
		saved := max(s.cpu[costAlloc], weight*t.costs[costAlloc]) + weight*t.costs[costCollect]
		goroutines, dials := s.cpu[costStart]+s.cpu[costStack], s.cpu[costDial]
		switch {
		case dials > saved:
			j.pattern = heaviestPattern(s.cpuPatterns, dialHTTP, dialSQL, dialOther)
		case goroutines > saved:
			j.pattern = goStatement
		}
		j.gain = min((saved+goroutines+dials)/t.cpu, t.winnable())
		if j.pattern == compile { // the work goes too, not only its garbage
			j.gain = min(j.gain+s.cpuPatterns[compile]/t.cpu, 1)
		}
		j.rank += (goroutines + dials) / max(memory, 1)
	}

	j.shows = j.pattern
	switch {
	case s.livesOn(t.allocTime) && !j.aboutStarting():
		j.pattern = livesOn
	case j.isCached(a.sources, t):
		j.pattern = inCache
	case j.pattern == decodeStream && s.source.streams:
		j.pattern = decodesMany
	case j.isTiny(t):
		j.pattern = tiny
	case j.pattern == growMap && j.size > 0 && j.size < smallSize && s.sizes[j.size] >= 0.6*s.bytes:
		j.pattern = smallMap
	case (j.pattern == construct || j.pattern == lateValue) && j.size < smallSize, j.pattern == lateValue && !s.made && j.size < tableSize:
		j.pattern = library
	}
	return j
}

// refills reports whether the site, which shows pattern p, rebuilds what a pool
// should have kept. Without source, it is enough that its function's Get misses.
func (s *site) refills(p pattern, getMisses bool) bool {
	switch p {
	case growBuffer:
		return s.pooled || s.source.replaces || getMisses && !s.made
	case compressor, decompressor, lateValue:
		return s.pooled || s.source.replaces
	case newObject, makeSlice, growSlice, bufioWrapper, construct:
		return s.source.replaces
	}
	return false
}

// aboutStarting reports whether the CPU profile shows goroutines or dials to be the cost.
func (j judgement) aboutStarting() bool {
	advice := remedies[j.pattern].advice
	return advice == Workers && j.cpu[costStart]+j.cpu[costStack] > 0 || advice == Connections && j.cpu[costDial] > 0
}

func (j judgement) isTiny(t totals) bool {
	if j.size <= 0 || j.size > tinySize {
		return false
	}
	switch j.pattern {
	case dialHTTP, dialSQL, dialOther, compile:
		return false
	case goStatement:
		return t.cpu == 0 && j.patterns[goStatement] == 0 // all that shows is the closure
	case growSlice, growMap, growBuilder:
		return !j.climbs() // a first step alone cannot be saved
	}
	return true
}

// livesOn reports whether the site's data outlasts the work that made it: most
// is still live or, by Little's law, it lives long on average, as in a cache.
func (s *site) livesOn(allocTime time.Duration) bool {
	if s.bytes == 0 {
		return false
	}
	kept := s.live / s.bytes
	return kept >= keptShare || s.live >= enoughLive && kept*allocTime.Seconds() >= longLife.Seconds()
}

// isCached reports whether the site's values go to a cache. That keeps a steady
// amount, which is an ever smaller share of all that was allocated since the start.
func (j judgement) isCached(sources *sourceFinder, t totals) bool {
	if len(j.samples) == 0 || !slices.Contains([]pattern{newObject, makeSlice, marshal, readAll, construct}, j.pattern) {
		return false
	}
	stack := slices.MaxFunc(j.samples, func(x, y *sample) int { return cmp.Compare(x.value, y.value) }).stack
	at := slices.Index(stack, j.frame)
	if at < 0 {
		return false
	}
	f, _ := sources.journey(stack, at)
	if f&cached != 0 && j.size > tinySize && (f&returned != 0 || j.live > float64(2*j.size)) {
		return true
	}
	// The values of requests under way are live too, but they are few.
	manyLive := t.allocTime == 0 && j.live >= enoughLive && j.live >= float64(16*j.size)
	return manyLive && (f&(linked|cached) != 0 && f&returned != 0 || (f&returned != 0 || j.source.text == "") && j.live >= 0.05*j.bytes)
}

// typicalSize returns the size of object that half of the site's bytes are within.
func (s *site) typicalSize() int64 {
	sum := 0.0
	for _, size := range slices.Sorted(maps.Keys(s.sizes)) {
		if sum += s.sizes[size]; sum > 0 && sum >= s.bytes/2 {
			return size
		}
	}
	return 0
}

// climbs reports whether the site's sizes look like the steps of append, which
// are further apart than the allocator's size classes and at most double.
func (s *site) climbs() bool {
	var steps []float64
	sizes := slices.Sorted(maps.Keys(s.sizes))
	for i := 1; i < len(sizes); i++ {
		steps = append(steps, float64(sizes[i])/float64(max(sizes[i-1], 1)))
	}
	if len(steps) < 2 {
		return false
	}
	slices.Sort(steps)
	median := steps[len(steps)/2]
	return median >= 1.18 && median <= 2.3
}

// heaviestPattern returns the first of the candidates with the highest weight.
// With no candidates, every pattern is one.
func heaviestPattern(weights [numPatterns]float64, candidates ...pattern) pattern {
	if len(candidates) == 0 {
		return pattern(slices.Index(weights[:], slices.Max(weights[:])))
	}
	return slices.MaxFunc(candidates, func(x, y pattern) int { return cmp.Compare(weights[x], weights[y]) })
}

// mainPattern returns the pattern behind most of the site's bytes.
func (s *site) mainPattern() pattern {
	weights := s.patterns
	weights[library] /= 3 // the part that can be changed counts for more
	p := heaviestPattern(weights)
	if s.bytes == 0 {
		p = heaviestPattern(s.cpuPatterns)
	}
	if p == unknown {
		p = s.ownPattern()
	}
	oneSize := s.sizes[s.typicalSize()] > 0.9*s.bytes
	switch {
	case p == growSlice && s.source.spreads && oneSize:
		return makeSlice // a single step, which a capacity would not save
	case p == concat && !s.source.has(concat) && (s.source.text != "" || oneSize):
		return makeString // it does not add to its own result
	}
	return p
}

// ownPattern returns the pattern of a line that allocates by itself. Its source
// says how it may; where that leaves a choice, the sizes or the CPU profile make it.
func (s *site) ownPattern() pattern {
	candidates := slices.DeleteFunc(
		[]pattern{makeSlice, growSlice, concat, makeString, growMap, makeChan, goStatement, newObject},
		func(p pattern) bool { return len(s.source.patterns) > 0 && !s.source.has(p) })
	if s.source.has(makeString) && !s.source.has(concat) {
		candidates = append(candidates, concat) // as the CPU profile calls it
	}
	byCPU := heaviestPattern(s.cpuPatterns, candidates...)
	switch size := s.typicalSize(); {
	case s.source.has(growSlice) && s.climbs():
		return growSlice
	case s.cpuPatterns[byCPU] > 0:
		return byCPU
	case s.source.has(newObject) && !s.source.has(makeSlice) && s.sizes[size] >= 0.6*s.bytes:
		return newObject // a type has one size
	case len(s.source.patterns) > 0:
		return candidates[0]
	case s.climbs():
		return growSlice
	case len(s.sizes) > 2, size >= 4096 && size&(size-1) == 0:
		return makeSlice
	}
	return newObject
}

// callee returns the library function through which the site allocates most.
func (s *site) callee() string {
	byName := map[string]float64{}
	for f, bytes := range s.callees {
		byName[f.short()] += bytes
	}
	if len(byName) == 0 {
		return "a library"
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(byName)), func(x, y string) int { return cmp.Compare(byName[x], byName[y]) })
}
