package load

import (
	"slices"
	"time"
)

const (
	maxPoints = 400 // a longer timeline is thinned to half
	firstStep = 100 * time.Millisecond
)

// A timeline follows a run in steps of equal length, which doubles as the run grows.
type timeline struct {
	length  time.Duration
	steps   []step     // the last is under way
	current *latencies // of the last step
}

type step struct {
	successes, errors int64
	p50, p99          time.Duration // 0 if it has none to show
}

func newTimeline() timeline {
	return timeline{length: firstStep, steps: []step{{}}, current: newLatencies(2)}
}

// advance ends the steps that lie before at. Whole is the run so far.
func (t *timeline) advance(at time.Duration, whole *latencies) {
	for at >= time.Duration(len(t.steps))*t.length {
		t.endStep(whole)
		if len(t.steps) == maxPoints {
			t.steps, t.length = halve(t.steps), 2*t.length
		}
		t.steps = append(t.steps, step{})
	}
}

func (t *timeline) endStep(whole *latencies) {
	l, s := t.current, &t.steps[len(t.steps)-1]
	if l.requests() == 0 {
		return
	}
	s.successes, s.errors = l.successes(), l.requests()-l.successes()
	// Failures alone have a latency only if they are slow: an outage is no recovery.
	if s.successes > 0 || whole.successes() > 0 && l.percentile(50) >= whole.percentile(50) {
		s.p50, s.p99 = l.percentile(50), l.percentile(99)
	}
	l.reset()
}

func (s step) join(next step) step {
	return step{s.successes + next.successes, s.errors + next.errors, max(s.p50, next.p50), max(s.p99, next.p99)}
}

// halve joins each two neighbours, in place.
func halve(steps []step) []step {
	out := steps[:0]
	for pair := range slices.Chunk(steps, 2) {
		joined := pair[0]
		if len(pair) == 2 {
			joined = joined.join(pair[1])
		}
		out = append(out, joined)
	}
	return out
}

// fill ends the timeline, and writes it into a run that has its totals.
func (t *timeline) fill(run *Run, whole *latencies) {
	t.advance(run.Duration-1, whole)
	t.endStep(whole)
	for i, s := range t.steps {
		if s.p50 > 0 {
			run.Timeline = append(run.Timeline, Point{min(time.Duration(i+1)*t.length, run.Duration), s.p50, s.p99})
		}
	}

	// A rate needs some requests in each step, and a last step that is no sliver.
	const enough, fewestSteps = 20, 10
	steps, length := t.steps, t.length
	for len(steps) >= 2*fewestSteps && run.Requests < enough*int64(len(steps)) {
		steps, length = halve(steps), 2*length
	}
	if last := len(steps) - 1; last > 0 && run.Duration-time.Duration(last)*length < length/2 {
		steps = append(steps[:last-1], steps[last-1].join(steps[last]))
	}
	for i, s := range steps {
		start, end := time.Duration(i)*length, time.Duration(i+1)*length
		if i == len(steps)-1 {
			end = run.Duration
		}
		if seconds := (end - start).Seconds(); seconds > 0 {
			run.Throughput = append(run.Throughput, RatePoint{end, float64(s.successes) / seconds, float64(s.errors) / seconds})
		}
	}
}
