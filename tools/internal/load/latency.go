package load

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const maxLatency = 24 * time.Hour // longer ones are recorded as this

// latencies hold the times of some requests in constant memory.
//
// A failure can make a percentile worse and never better: each is the higher of
// that of all requests and that of the successful ones. So timeouts show, and a
// flood of quick refusals does not pass for speed.
type latencies struct {
	all       *hdrhistogram.Histogram
	succeeded *hdrhistogram.Histogram // nil while it would equal all
	digits    int
	longest   time.Duration
}

func newLatencies(digits int) *latencies {
	return &latencies{all: hdrhistogram.New(1, int64(maxLatency), digits), digits: digits}
}

func (l *latencies) record(latency time.Duration, failed bool) {
	latency = min(max(latency, 1), maxLatency) // within range, so recording cannot fail
	if failed && l.succeeded == nil {
		l.succeeded = hdrhistogram.New(1, int64(maxLatency), l.digits)
		l.succeeded.Merge(l.all)
	}
	if _ = l.all.RecordValue(int64(latency)); !failed && l.succeeded != nil {
		_ = l.succeeded.RecordValue(int64(latency))
	}
	l.longest = max(l.longest, latency)
}

func (l *latencies) reset() {
	l.all.Reset()
	l.succeeded, l.longest = nil, 0
}

func (l *latencies) requests() int64 { return l.all.TotalCount() }

func (l *latencies) successes() int64 {
	if l.succeeded == nil {
		return l.requests()
	}
	return l.succeeded.TotalCount()
}

// percentile never exceeds the longest latency, as a bucket's upper edge may.
func (l *latencies) percentile(p float64) time.Duration {
	v := l.all.ValueAtPercentile(p)
	if l.succeeded != nil {
		v = max(v, l.succeeded.ValueAtPercentile(p))
	}
	return min(time.Duration(v), l.longest)
}

func (l *latencies) summary() Latency {
	return Latency{l.percentile(50), l.percentile(90), l.percentile(99), l.percentile(99.9), l.longest}
}
