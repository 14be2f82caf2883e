package load

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	maxCauses  = 32             // further causes are counted as causeOther
	maxPoints  = 400            // a longer timeline is thinned to half
	maxLatency = 24 * time.Hour // longer ones are recorded as this
	firstStep  = 100 * time.Millisecond
)

// A recorder sums up one run in constant memory. Its clock runs only during
// the run's own rounds.
type recorder struct {
	mu sync.Mutex // guards every field

	all, round, step *hdrhistogram.Histogram // latencies of the run, this round, this step of the timeline
	longest          time.Duration
	errors           int64
	causes           map[string]int64

	waited    int64 // requests that found every connection busy
	late      int64 // requests that the generator itself sent late
	abandoned int64 // requests in flight at an interrupt, not recorded

	elapsed    time.Duration // of the rounds that have ended
	roundStart time.Time     // zero between rounds
	cpu        time.Duration // what the generator used in the rounds that have ended
	cpuAtStart time.Duration

	timeline   []Point
	stepStart  time.Duration
	stepLength time.Duration
}

// A roundResult is what a comparison needs of one round.
type roundResult struct {
	perSecond, p50, p99 float64
}

func newRecorder() *recorder {
	histogram := func(digits int) *hdrhistogram.Histogram { return hdrhistogram.New(1, int64(maxLatency), digits) }
	return &recorder{
		all: histogram(3), round: histogram(3), step: histogram(2),
		causes: map[string]int64{}, stepLength: firstStep,
	}
}

func (r *recorder) beginRound() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.round.Reset()
	r.cpuAtStart, r.roundStart = cpuTime(), time.Now()
	return r.roundStart
}

// endRound ends a round that counts as lasting at least as long as its schedule.
func (r *recorder) endRound(schedule time.Duration) roundResult {
	r.mu.Lock()
	defer r.mu.Unlock()
	took := max(time.Since(r.roundStart), schedule, 1)
	r.elapsed += took
	r.cpu += cpuTime() - r.cpuAtStart
	r.roundStart = time.Time{}
	return roundResult{
		perSecond: float64(r.round.TotalCount()) / took.Seconds(),
		p50:       float64(r.round.ValueAtPercentile(50)),
		p99:       float64(r.round.ValueAtPercentile(99)),
	}
}

// record notes a request that ends now. The cause is "" if it succeeded.
func (r *recorder) record(due time.Time, cause string) {
	now := time.Now()
	latency := min(max(now.Sub(due), 1), maxLatency)

	r.mu.Lock()
	defer r.mu.Unlock()
	if at := r.clock(now); at >= r.stepStart+r.stepLength {
		r.endStep(r.stepStart + r.stepLength)
		r.stepStart = at - (at-r.stepStart)%r.stepLength
	}
	for _, h := range [...]*hdrhistogram.Histogram{r.all, r.round, r.step} {
		_ = h.RecordValue(int64(latency)) // it is within range
	}
	r.longest = max(r.longest, latency)
	if cause != "" {
		r.errors++
		if len(r.causes) >= maxCauses && r.causes[cause] == 0 && cause != causeUnsent {
			cause = causeOther
		}
		r.causes[cause]++
	}
}

// count adds one to a counter of r.
func (r *recorder) count(counter *int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*counter++
}

// clock returns the run's own time at now. The caller holds mu.
func (r *recorder) clock(now time.Time) time.Duration {
	if r.roundStart.IsZero() {
		return r.elapsed
	}
	return r.elapsed + now.Sub(r.roundStart)
}

// endStep adds the current step to the timeline. The caller holds mu.
func (r *recorder) endStep(at time.Duration) {
	if r.step.TotalCount() == 0 {
		return
	}
	r.timeline = append(r.timeline, Point{At: at, P50: r.percentile(r.step, 50), P99: r.percentile(r.step, 99)})
	r.step.Reset()
	if len(r.timeline) >= maxPoints {
		r.stepLength *= 2
		r.timeline = halve(r.timeline, func(a, b Point) Point {
			return Point{At: b.At, P50: max(a.P50, b.P50), P99: max(a.P99, b.P99)}
		})
	}
}

// halve joins each two neighbours in s, in place.
func halve[T any](s []T, join func(a, b T) T) []T {
	out := s[:0]
	for pair := range slices.Chunk(s, 2) {
		out = append(out, join(pair[0], pair[len(pair)-1]))
	}
	return out
}

// percentile never exceeds the longest latency, as a bucket's upper edge may.
func (r *recorder) percentile(h *hdrhistogram.Histogram, p float64) time.Duration {
	return min(time.Duration(h.ValueAtPercentile(p)), r.longest)
}

// A tally is the state of a run in progress.
type tally struct {
	at           time.Duration
	sent, errors int64
	p99          time.Duration
}

func (r *recorder) tally() tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	return tally{r.clock(time.Now()), r.all.TotalCount() - r.causes[causeUnsent], r.errors, r.percentile(r.all, 99)}
}

// fill writes the totals into run, after the last round.
func (r *recorder) fill(run *Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endStep(r.elapsed)
	run.Requests, run.Errors, run.Unsent = r.all.TotalCount(), r.errors, r.causes[causeUnsent]
	run.Duration, run.Timeline = r.elapsed, r.timeline
	if r.elapsed > 0 {
		run.PerSecond = float64(run.Requests-run.Unsent) / r.elapsed.Seconds()
	}
	run.Latency = Latency{
		P50: r.percentile(r.all, 50), P90: r.percentile(r.all, 90),
		P99: r.percentile(r.all, 99), P999: r.percentile(r.all, 99.9), Max: r.longest,
	}
	for cause, n := range r.causes {
		run.Causes = append(run.Causes, Cause{cause, n})
	}
	slices.SortFunc(run.Causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause))
	})
}
