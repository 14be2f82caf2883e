package advise

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/human"
)

// What it takes for a profile to say something.
const (
	cpuSample   = 10 * time.Millisecond // the runtime's period
	minCPUTime  = 20 * cpuSample
	firmCPUTime = 100 * cpuSample // below it, a share of 1% cannot be told from none
	idleCPU     = 0.01            // of one core
	idleAllocs  = 256 << 10       // bytes a second
	idleSamples = 4               // of allocations
	startBytes  = 16 << 20        // what a program may allocate just by starting
)

const noCollection = "One taken with seconds= changes only at a garbage collection, so either there was none in that time or the target was idle. " +
	"Give advise the service's URL, and it forces a collection at both ends."

// totals are the sums against which a site is weighed.
type totals struct {
	bytes     float64
	noise     float64       // fewer bytes than this may be a stray sample or two
	allocTime time.Duration // 0 if unknown
	cpu       float64       // 0 if there is too little of it to go by
	costs     [numCosts]float64
	parts     float64 // a line is worth changing if it would be in one of so many equal parts of the work
}

// winnable returns the share of CPU that reuse could save at most.
func (t totals) winnable() float64 {
	c := t.costs
	return (c[costAlloc] + c[costCollect] + c[costStart] + c[costStack] + c[costDial]) / t.cpu
}

// littleByChance reports whether the winnable share looks little, though with
// so few samples it could well be twice the threshold (by Wilson's interval).
func (t totals) littleByChance() bool {
	const z = 1.645 // 95%, one-sided
	p, n := t.winnable(), t.cpu/float64(cpuSample)
	high := (p + z*z/(2*n) + z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))) / (1 + z*z/n)
	return p < littleCost && high > 2*littleCost
}

// measure fills in the totals. If the profiles show too little work to judge,
// it says why.
func (r *Result) measure(e *evidence, a *attribution) (t totals, idle string) {
	cpu, _ := e.cpu.total()
	t = totals{noise: idleSamples * float64(e.period), cpu: cpu, costs: a.costs}
	allocating := r.measureAllocs(e, a, &t)
	if cpu < float64(minCPUTime) || cpu < idleCPU*float64(e.cpu.duration) || allocating && t.littleByChance() {
		t.cpu = 0
	} else {
		r.CPU = &CPU{
			Time: time.Duration(cpu), Total: t.winnable(),
			Allocation: a.costs[costAlloc] / cpu, Collection: a.costs[costCollect] / cpu,
			Goroutines: (a.costs[costStart] + a.costs[costStack]) / cpu, Dialling: a.costs[costDial] / cpu,
		}
	}

	sampled := human.Duration(time.Duration(cpu))
	switch {
	case t.cpu == 0 && t.bytes == 0 && e.deltas > 0:
		return t, "The allocation profile is empty. " + noCollection
	case cpu == 0 && t.bytes == 0:
		return t, "The profiles are empty: the target was idle, so they say nothing of its health. Profile it under load."
	case t.cpu == 0 && !allocating:
		var shown []string
		if e.cpu.profiles > 0 {
			shown = append(shown, sampled+" of CPU")
		}
		if e.allocs.profiles > 0 {
			shown = append(shown, human.Bytes(t.bytes)+" allocated")
		}
		return t, fmt.Sprintf("The target was idle, or nearly: the profiles show %s, "+
			"too little to say anything of its health. Profile it under load, or for longer.", strings.Join(shown, " and "))
	case t.bytes == 0 && e.deltas > 0:
		r.note("The allocation profile is empty, so shares, sizes and lifetimes are unknown. " + noCollection)
	case t.cpu == 0 && e.cpu.profiles > 0:
		r.note("The CPU profile is empty or too thin (%s of samples), so the gain in time is unknown.", sampled)
	case t.cpu == 0:
		r.note("Without a CPU profile, the gain in time is unknown, and so is the cost of goroutines.")
	case t.bytes == 0 && e.allocs.profiles > 0 && t.winnable() >= littleCost:
		r.note("The allocation profile is empty (is runtime.MemProfileRate 0?), so shares, sizes and lifetimes are unknown.")
	case e.allocs.profiles == 0:
		r.note("Without an allocation profile, shares, sizes and lifetimes are unknown: a line may be better left alone.")
	}
	if t.cpu > 0 && t.cpu < float64(firmCPUTime) {
		r.note("The shares of CPU are rough, from only %s of samples. Profile for longer, or under more load.", sampled)
	}
	return t, ""
}

// measureAllocs reports whether the target allocated more than an idle one does.
func (r *Result) measureAllocs(e *evidence, a *attribution, t *totals) (allocating bool) {
	var live float64
	if t.bytes, live = e.allocs.total(); t.bytes == 0 {
		return false
	}
	r.Allocated, r.Flame = &Allocated{Bytes: int64(t.bytes)}, flameGraph(e.allocs.list, t.bytes)
	if e.deltas == 0 {
		r.Allocated.Live = int64(live) / int64(e.allocs.profiles)
	}
	if e.untimed {
		// Small totals since the start may be the start alone, above all beside
		// an idle CPU profile, or with nothing in them of the user's.
		mine := a.most(func(s *site) float64 { return s.bytes }) != nil
		return t.bytes >= startBytes || mine && e.cpu.profiles == 0
	}
	t.allocTime = e.allocs.duration / time.Duration(e.allocs.profiles)
	r.Allocated.PerSecond = t.bytes / max(e.allocs.duration.Seconds(), 1e-9)
	return t.bytes >= t.noise && r.Allocated.PerSecond >= idleAllocs
}
