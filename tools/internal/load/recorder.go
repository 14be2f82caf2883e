package load

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

const maxCauses = 32 // further causes are counted as causeOther

// A recorder sums up one run in constant memory. Its clock runs only during
// the run's own rounds.
type recorder struct {
	mu sync.Mutex // guards every field

	whole    totals
	kinds    []totals // of each different request in a request file
	round    *latencies
	timeline timeline
	causes   map[string]int64

	waited    int64 // requests that found every connection busy
	late      int64 // requests that the generator itself sent late
	abandoned int64 // requests in flight at an interrupt, not recorded

	elapsed    time.Duration // of the rounds that have ended
	roundStart time.Time     // zero between rounds
	cpu        time.Duration // what the generator used in the rounds that have ended
	cpuAtStart time.Duration
}

type totals struct {
	*latencies
	statuses Statuses
}

func (t totals) add(latency time.Duration, o outcome) {
	if t.record(latency, o.cause != ""); o.status != 0 {
		t.statuses[o.status]++
	}
}

// An outcome is how a request ended.
type outcome struct {
	kind   int    // as in request
	status int    // 0 without an answer
	cause  string // "" for a success
}

// A roundResult is what a comparison needs of one round.
type roundResult struct {
	perSecond, p50, p99 float64
}

func newRecorder(kinds int) *recorder {
	r := &recorder{
		whole: totals{newLatencies(3), Statuses{}}, round: newLatencies(3),
		timeline: newTimeline(), causes: map[string]int64{},
	}
	for range kinds {
		r.kinds = append(r.kinds, totals{newLatencies(2), Statuses{}})
	}
	return r
}

func (r *recorder) beginRound() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.round.reset()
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
		perSecond: float64(r.round.successes()) / took.Seconds(),
		p50:       float64(r.round.percentile(50)),
		p99:       float64(r.round.percentile(99)),
	}
}

// record notes a request that ends now.
func (r *recorder) record(due time.Time, o outcome) {
	now := time.Now()
	latency, failed := now.Sub(due), o.cause != ""

	r.mu.Lock()
	defer r.mu.Unlock()
	r.timeline.advance(r.clock(now), r.whole.latencies)
	r.timeline.current.record(latency, failed)
	r.round.record(latency, failed)
	r.whole.add(latency, o)
	if r.kinds != nil {
		r.kinds[o.kind].add(latency, o)
	}
	if failed {
		if len(r.causes) >= maxCauses && r.causes[o.cause] == 0 && o.cause != causeUnsent {
			o.cause = causeOther
		}
		r.causes[o.cause]++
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

// A tally is the state of a run in progress.
type tally struct {
	at           time.Duration
	sent, errors int64
	p99          time.Duration
}

func (r *recorder) tally() tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	n := r.whole.requests()
	return tally{r.clock(time.Now()), n - r.causes[causeUnsent], n - r.whole.successes(), r.whole.percentile(99)}
}

// fill writes the totals into run, after the last round.
func (r *recorder) fill(run *Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	run.Duration, run.Unsent = r.elapsed, r.causes[causeUnsent]
	run.Figures = r.whole.figures(r.elapsed)
	for i, kind := range r.kinds {
		run.ByRequest[i].Figures = kind.figures(r.elapsed)
	}
	r.timeline.fill(run, r.whole.latencies)
	for cause, n := range r.causes {
		run.Causes = append(run.Causes, Cause{cause, n})
	}
	slices.SortFunc(run.Causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause))
	})
}

func (t totals) figures(elapsed time.Duration) Figures {
	f := Figures{Requests: t.requests(), Errors: t.requests() - t.successes(), Latency: t.summary(), Statuses: t.statuses}
	if elapsed > 0 {
		f.PerSecond = float64(t.successes()) / elapsed.Seconds()
	}
	return f
}
