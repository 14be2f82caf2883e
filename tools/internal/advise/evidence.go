package advise

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

// maxDepth is how many of a stack's innermost frames are kept.
const maxDepth = 512

// A sample is a call stack, innermost frame first, and what it used.
type sample struct {
	stack []*frame
	size  int64   // of each object
	value float64 // bytes allocated, or nanoseconds of CPU
	live  float64 // bytes still in use
}

// A sampleSet sums samples that have the same stack and size.
type sampleSet struct {
	list     []*sample
	byHash   map[uint64]*sample
	profiles int
	duration time.Duration // summed; 0 for allocations since the start
}

// evidence is the sum of the profiles given. It joins them by function and
// line, where profile.Merge goes by address and refuses mixed sample types, so
// that a fleet may run several builds.
type evidence struct {
	frames      map[place]*frame
	seed        maphash.Seed
	cpu, allocs sampleSet
	deltas      int   // allocation profiles that give the change in live bytes, not their amount
	untimed     bool  // some allocation profile has no duration
	period      int64 // the most bytes that an allocation sample stands for
	notes       []string
}

func newEvidence() *evidence {
	return &evidence{
		frames: map[place]*frame{},
		seed:   maphash.MakeSeed(),
		cpu:    sampleSet{byHash: map[uint64]*sample{}},
		allocs: sampleSet{byHash: map[uint64]*sample{}},
	}
}

// add adds a CPU or an allocation profile.
func (e *evidence) add(p *profile.Profile) error {
	if column(p, "alloc_space") >= 0 {
		e.allocs.profiles++
		e.allocs.duration += time.Duration(p.DurationNanos)
		e.untimed = e.untimed || p.DurationNanos <= 0
		if p.DurationNanos > 0 {
			e.deltas++
		}
		return e.addAllocs(p, 1, 1)
	}
	cpu := column(p, "cpu")
	if cpu < 0 {
		return wrongKind(p)
	}
	unit := cmp.Or(cpuUnits[p.SampleType[cpu].Unit], time.Nanosecond)
	e.cpu.profiles++
	e.cpu.duration += time.Duration(p.DurationNanos)
	return e.eachStack(p, func(s *profile.Sample, stack []*frame) {
		e.find(&e.cpu, stack, 0).value += float64(s.Value[cpu]) * float64(unit)
	})
}

var cpuUnits = map[string]time.Duration{"microseconds": time.Microsecond, "milliseconds": time.Millisecond, "seconds": time.Second}

// addInterval adds what one process allocated between two of its heap profiles.
func (e *evidence) addInterval(before, after *profile.Profile, duration time.Duration) error {
	for _, p := range []*profile.Profile{before, after} {
		if column(p, "alloc_space") < 0 {
			return wrongKind(p)
		}
	}
	if allocated(after) < 0.999*allocated(before) { // the estimates are rounded
		return errors.New("its totals went back: it restarted, or several processes share the address")
	}
	e.allocs.profiles++
	e.allocs.duration += duration
	return cmp.Or(e.addAllocs(before, -1, 0), e.addAllocs(after, 1, 1))
}

func allocated(p *profile.Profile) (bytes float64) {
	space := column(p, "alloc_space")
	for _, s := range p.Sample {
		bytes += float64(s.Value[space])
	}
	return bytes
}

// addAllocs adds a heap profile, with a factor each for allocated and live bytes.
func (e *evidence) addAllocs(p *profile.Profile, allocFactor, liveFactor float64) error {
	space, objects, inUse := column(p, "alloc_space"), column(p, "alloc_objects"), column(p, "inuse_space")
	e.period = max(e.period, p.Period)
	return e.eachStack(p, func(s *profile.Sample, stack []*frame) {
		var size int64
		if label := s.NumLabel["bytes"]; len(label) > 0 {
			size = label[0]
		} else if objects >= 0 && s.Value[objects] != 0 {
			size = s.Value[space] / s.Value[objects]
		}
		sum := e.find(&e.allocs, stack, size)
		sum.value += allocFactor * float64(s.Value[space])
		if inUse >= 0 {
			sum.live += liveFactor * float64(s.Value[inUse])
		}
	})
}

func column(p *profile.Profile, name string) int {
	return slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return t.Type == name })
}

func wrongKind(p *profile.Profile) error {
	var types []string
	for _, t := range p.SampleType[:min(len(p.SampleType), 8)] {
		types = append(types, t.Type)
	}
	kind := fmt.Sprintf("a profile of %.100q", strings.Join(types, ", "))
	switch {
	case len(types) == 0:
		kind = "an empty profile with no sample types"
	case types[0] == "contentions":
		kind = "a block or mutex profile"
	case types[0] == "goroutine", types[0] == "threadcreate":
		kind = "a " + types[0] + " profile"
	}
	return fmt.Errorf("wrong kind: it is %s, and advice needs a CPU or an allocation (allocs, heap) profile", kind)
}

// eachStack calls visit for each sample of p but the profiler's own. The stack
// is reused between calls. It renumbers p's locations.
func (e *evidence) eachStack(p *profile.Profile, visit func(*profile.Sample, []*frame)) error {
	if len(p.Function) == 0 && len(p.Location) > 0 {
		return errors.New("the profile has no function names; add them with: go tool pprof -proto BINARY PROFILE")
	}
	inlined := make([][]*frame, len(p.Location))
	for i, loc := range p.Location {
		loc.ID = uint64(i)
		for _, line := range loc.Line {
			inlined[i] = append(inlined[i], e.frame(place{withoutTypeArguments(line.Function.Name), line.Function.Filename, line.Line}))
		}
	}
	var stack []*frame
	for _, s := range p.Sample {
		stack = stack[:0]
		for _, loc := range s.Location {
			frames := inlined[loc.ID]
			stack = append(stack, frames[:min(len(frames), maxDepth-len(stack))]...)
		}
		if !slices.ContainsFunc(stack, func(f *frame) bool { return f.role == profiler }) {
			visit(s, stack)
		}
	}
	return nil
}

func (e *evidence) frame(p place) *frame {
	f := e.frames[p]
	if f == nil {
		f = newFrame(p, maphash.Comparable(e.seed, p))
		e.frames[p] = f
	}
	return f
}

// find returns the set's sample for a stack and size, new if need be.
func (e *evidence) find(set *sampleSet, stack []*frame, size int64) *sample {
	hash := maphash.Comparable(e.seed, size)
	for _, f := range stack {
		hash = maphash.Comparable(e.seed, hash^f.id)
	}
	for ; set.byHash[hash] != nil; hash++ {
		if s := set.byHash[hash]; s.size == size && slices.Equal(s.stack, stack) {
			return s
		}
	}
	s := &sample{stack: slices.Clone(stack), size: size}
	set.byHash[hash] = s
	set.list = append(set.list, s)
	return s
}

// total returns the sum of the set's values and of its live bytes. A
// difference of two profiles may have negative samples; they count as none.
func (set *sampleSet) total() (value, live float64) {
	for _, s := range set.list {
		value += max(s.value, 0)
		live += max(s.live, 0)
	}
	return value, live
}
