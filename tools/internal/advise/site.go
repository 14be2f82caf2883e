package advise

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A site gathers what one line of the user's, with all that it calls, costs.
type site struct {
	*frame
	bytes, live float64
	sizes       map[int64]float64    // bytes by object size
	patterns    [numPatterns]float64 // bytes by pattern
	cpuPatterns [numPatterns]float64 // CPU that its remedy would save, by pattern
	callees     map[*frame]float64   // bytes by the library function that the line called
	cpu         [numCosts]float64
	httpCalls   float64 // how much of either profile shows it using an HTTP client
	get         *frame  // the call of Get that missed
	source      source
	samples     []*sample          // of allocations
	allocators  map[*frame]float64 // bytes by the line that allocates them, which may be another
	made        bool               // the source shows that it makes what other lines use
	pooled      bool               // the source shows that what it uses is from a pool
}

// An attribution lays every sample at the door of a site, or of a package.
type attribution struct {
	*evidence
	sources *sourceFinder
	adopts  func(*frame) bool // whether a dependency's line gets a site of its own

	sites     map[*frame]*site
	elsewhere map[string]float64 // bytes allocated with none of the user's code on the stack
	costs     [numCosts]float64
	getters   map[string]*frame // by function: its Get of a bytes.Buffer that missed

	dials  []func(*site)      // samples of dials that ran on a goroutine of their own
	dialer *frame             // a frame of one of them
	growth map[*frame]float64 // stack growth, by the goroutine's outermost frame of the user's
	exits  float64            // CPU of goroutines' ends, which have no stack
}

func attribute(e *evidence, sources *sourceFinder, adopts func(*frame) bool) *attribution {
	a := &attribution{
		evidence: e, sources: sources, adopts: adopts,
		sites: map[*frame]*site{}, elsewhere: map[string]float64{},
		getters: map[string]*frame{}, growth: map[*frame]float64{},
	}
	bytes, _ := e.allocs.total()
	for _, s := range e.allocs.list {
		a.addAlloc(s, bytes)
	}
	cpu, _ := e.cpu.total()
	for _, s := range e.cpu.list {
		if s.value > 0 {
			a.addCPU(s, cpu)
		}
	}
	// The sweeper yields after every few spans. Yields beyond the collector's
	// own time are more likely the user's.
	a.costs[costCollect] += min(a.costs[costYield], a.costs[costCollect])
	a.placeDials()
	// Source is read for the heaviest sites only, since each costs a parse.
	for _, s := range a.heaviest(bytes, cpu) {
		s.source = sources.describe(s.frame)
	}
	a.placeGoroutines()
	return a
}

// maxSites is the most sites that are looked at closely.
const maxSites = 200

func (a *attribution) heaviest(bytes, cpu float64) []*site {
	weight := func(s *site) float64 {
		return s.bytes/max(bytes, 1) + (s.cpu[costAlloc]+s.cpu[costDial]+s.cpu[costStart]+s.cpu[costStack])/max(cpu, 1)
	}
	sites := slices.SortedFunc(maps.Values(a.sites), func(x, y *site) int {
		return cmp.Or(cmp.Compare(weight(y), weight(x)), compareFrames(x.frame, y.frame))
	})
	return sites[:min(len(sites), maxSites)]
}

func compareFrames(x, y *frame) int {
	return cmp.Or(cmp.Compare(x.file, y.file), cmp.Compare(x.line, y.line), cmp.Compare(x.name, y.name))
}

func newSite(f *frame) *site {
	return &site{frame: f, sizes: map[int64]float64{}, callees: map[*frame]float64{}, allocators: map[*frame]float64{}}
}

func (a *attribution) site(f *frame) *site {
	s := a.sites[f]
	if s == nil {
		s = newSite(f)
		a.sites[f] = s
	}
	return s
}

// locate calls add with the site of a stack, now or once it is known, and
// reports whether the stack has one.
func (a *attribution) locate(stack []*frame, weight float64, add func(s *site, p pattern, callees []*frame)) bool {
	own := slices.IndexFunc(stack, func(f *frame) bool { return f.own || f.role == server })
	if own >= 0 && !stack[own].own {
		own = -1
	}
	if p := dialPattern(stack); p == dialHTTP || p != unknown && own < 0 {
		f := stack[slices.IndexFunc(stack, func(f *frame) bool { return f.cost == costDial })]
		if a.dialer == nil || compareFrames(f, a.dialer) < 0 {
			a.dialer = f
		}
		a.dials = append(a.dials, func(s *site) { add(s, p, nil) })
		return true
	}
	var s *site
	p := library
	if own >= 0 {
		s, p = a.charge(stack, own)
		if slices.ContainsFunc(stack[:own], func(f *frame) bool { return f.role == httpClient }) {
			a.site(stack[own]).httpCalls += weight
		}
	} else if hook := slices.IndexFunc(stack, func(f *frame) bool { return f.pattern == proxyBuffer || f.pattern == grpcBuffer }); hook >= 0 {
		// These run with none of the user's code on the stack, and still have a remedy.
		add(a.site(stack[hook]), stack[hook].pattern, nil)
		return true
	}
	// What the user cannot mend from outside may be mended in the dependency.
	inner := slices.IndexFunc(stack, func(f *frame) bool { return f.dependency || f.own })
	if p == library && inner >= 0 && stack[inner].dependency && a.adopts(stack[inner]) {
		own = inner
		s, p = a.charge(stack, inner)
	}
	if s != nil {
		add(s, p, stack[:own])
	}
	return s != nil
}

// charge returns the site and the pattern for what stack[at] has allocated.
func (a *attribution) charge(stack []*frame, at int) (*site, pattern) {
	s, p := a.site(stack[at]), classify(stack, at)
	if p == poolMiss {
		s.get = missedAt(stack, at)
	}
	if p == poolMiss || p == grpcBuffer || remedies[p].advice == Connections {
		return s, p
	}
	for _, h := range holders(stack[:at]) {
		switch o := a.sources.origin(h, stack, at); {
		case o.maker != place{}:
			maker := a.frame(o.maker)
			maker.own, maker.dependency = s.own, s.dependency
			s = a.site(maker)
			s.made = true
			return s, h.pattern
		case o.pooled || o.held:
			s.pooled = s.pooled || o.pooled
			return s, h.pattern
		}
	}
	return s, p
}

// bufferHeaderSize is the size class of a bytes.Buffer. When a pool of them
// misses, that is all that New allocates: the cost shows where the buffer grows.
const bufferHeaderSize = 48

func (a *attribution) addAlloc(smp *sample, total float64) {
	bytes, live := max(smp.value, 0), max(smp.live, 0)
	if bytes == 0 {
		return // what is live is from before the time observed
	}
	found := a.locate(smp.stack, bytes/max(total, 1), func(s *site, p pattern, callees []*frame) {
		s.samples = append(s.samples, smp)
		if at := len(callees); at < len(smp.stack) && smp.stack[at].besides(s.frame) {
			s.allocators[smp.stack[at]] += bytes
		}
		s.bytes += bytes
		s.live += live
		s.sizes[smp.size] += bytes
		s.patterns[p] += bytes
		if p == poolMiss && smp.size == bufferHeaderSize {
			a.getters[s.get.name] = s.get
		}
		if len(callees) > 0 {
			s.callees[callees[len(callees)-1]] += bytes
		}
	})
	if !found {
		a.elsewhere[responsiblePackage(smp.stack)] += bytes
	}
}

// responsiblePackage returns the outermost library on a stack.
func responsiblePackage(stack []*frame) string {
	for _, f := range slices.Backward(stack) {
		if !f.inRuntime() && !f.own {
			return f.pkg
		}
	}
	return "runtime"
}

func (a *attribution) addCPU(smp *sample, total float64) {
	c, dialling := costOfStack(smp.stack)
	a.costs[c] += smp.value
	switch {
	case dialling && c != costCollect:
		c = costDial // all of it goes with the dial
	case c == costStack:
		if root := goroutineRoot(smp.stack); root != nil {
			a.growth[root] += smp.value
		}
		return
	}
	found := a.locate(smp.stack, smp.value/total, func(s *site, p pattern, _ []*frame) {
		if c == costStart && p != goStatement {
			return // a library's goroutine
		}
		s.cpu[c] += smp.value
		if c == costAlloc || c == costDial || c == costNone && p == compile {
			s.cpuPatterns[p] += smp.value
		}
	})
	if !found && c == costStart && responsiblePackage(smp.stack) == "runtime" {
		a.exits += smp.value
	}
}

// goroutineRoot returns the outermost frame of a goroutine that the user
// started, or nil for the goroutine of a server, a test or main. A deep stack
// has lost its outer frames, and counts as the user's if it ends in their code.
func goroutineRoot(stack []*frame) *frame {
	for _, f := range slices.Backward(stack) {
		switch {
		case f.name == "main.main":
			return nil
		case f.own:
			return f
		case !f.inRuntime() && f.pkg != "sync" && f.pkg != "golang.org/x/sync/errgroup":
			return nil
		}
	}
	return nil
}

// placeDials gives the dials that have no caller on their stack to the line
// that uses an HTTP client most, or else to the library that dials.
func (a *attribution) placeDials() {
	if len(a.dials) == 0 {
		return
	}
	caller := a.most(func(s *site) float64 { return s.httpCalls })
	if caller == nil {
		caller = a.site(a.dialer)
	}
	for _, add := range a.dials {
		add(caller)
	}
}

// placeGoroutines charges stack growth and exits to the go statements that led
// to them: the one whose function holds the goroutine's, or else the busiest.
func (a *attribution) placeGoroutines() {
	starts := func(s *site) float64 {
		if s.source.has(goStatement) {
			return s.cpu[costStart] + 1
		}
		return s.cpu[costStart]
	}
	busiest := a.most(starts)
	byFunction := map[string]*site{}
	for _, s := range a.sites {
		if old := byFunction[s.name]; starts(s) > 0 && (old == nil || cmp.Or(cmp.Compare(starts(s), starts(old)), compareFrames(old.frame, s.frame)) > 0) {
			byFunction[s.name] = s
		}
	}
	for root, cpu := range a.growth {
		outer := root.name[:max(strings.LastIndexByte(root.name, '.'), 0)] // main.handle, of main.handle.func1
		s := cmp.Or(byFunction[outer], busiest)
		if s == nil {
			s = a.site(root)
		}
		s.cpu[costStack] += cpu
	}
	if all := a.costs[costStart] - a.exits; all > 0 {
		for _, s := range a.sites {
			s.cpu[costStart] += a.exits * s.cpu[costStart] / all
		}
	}
}

func (a *attribution) hasSite(is func(*site) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(a.sites)), is)
}

// most returns the site with the highest weight above zero, or nil.
func (a *attribution) most(weight func(*site) float64) *site {
	var best *site
	for _, s := range a.sites {
		if weight(s) > 0 && (best == nil || cmp.Or(cmp.Compare(weight(s), weight(best)), compareFrames(best.frame, s.frame)) > 0) {
			best = s
		}
	}
	return best
}
