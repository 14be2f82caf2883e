// Package load is the command "repool load": it sends HTTP requests at a fixed
// rate or concurrency, and measures their latency and what they cost the target.
//
// A plan comes from the flags. For each of its runs, a driver sends rounds of
// requests through workers, a recorder sums them up, and a monitor reads the
// target's memory through net/http/pprof.
package load

import (
	"fmt"
	"time"

	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/stats"
)

// A Result is the command's JSON, and what it saves.
type Result struct {
	saved.Header
	Runs        []*Run       `json:"runs"`
	Comparisons []Comparison `json:"comparisons,omitempty"`
	Missed      []string     `json:"missed,omitempty"` // thresholds
	Interrupted bool         `json:"interrupted,omitempty"`
	Apart       bool         `json:"apart,omitempty"` // the runs come from two saved results
}

// A Run is the load on one URL at one concurrency.
type Run struct {
	Name        string        `json:"name,omitempty"` // tells it from the other runs
	Method      string        `json:"method"`
	URL         string        `json:"url"`
	Rate        float64       `json:"rate,omitempty"` // asked for, a second
	Concurrency int           `json:"concurrency"`    // with a rate, the most allowed
	Duration    time.Duration `json:"duration"`
	Requests    int64         `json:"requests"`
	Errors      int64         `json:"errors"`
	Unsent      int64         `json:"unsent,omitempty"` // counted in Requests and Errors too
	PerSecond   float64       `json:"perSecond"`        // sent
	Latency     Latency       `json:"latency"`
	Causes      []Cause       `json:"causes,omitempty"`
	Target      *Target       `json:"target,omitempty"`
	Warnings    []string      `json:"warnings,omitempty"`
	Timeline    []Point       `json:"timeline,omitempty"`
}

func (r *Run) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Latency covers every request, failed ones too, to three significant digits.
type Latency struct {
	P50  time.Duration `json:"p50"`
	P90  time.Duration `json:"p90"`
	P99  time.Duration `json:"p99"`
	P999 time.Duration `json:"p999"`
	Max  time.Duration `json:"max"`
}

// A Cause counts the errors of one kind.
type Cause struct {
	Cause string `json:"cause"`
	Count int64  `json:"count"`
}

// A Point gives the latency of the requests that ended shortly before At. In a
// thinned timeline it is the worst of the points that it replaces.
type Point struct {
	At  time.Duration `json:"at"`
	P50 time.Duration `json:"p50"`
	P99 time.Duration `json:"p99"`
}

// Target is what the load did to the target's memory.
type Target struct {
	BytesPerRequest  float64       `json:"bytesPerRequest"`
	AllocsPerRequest float64       `json:"allocsPerRequest"`
	Collections      int64         `json:"collections"`
	PauseTotal       time.Duration `json:"pauseTotal"`
	PauseMax         time.Duration `json:"pauseMax"`
	MissedPauses     int64         `json:"missedPauses"` // collections that the pause times leave out
	PeakHeap         int64         `json:"peakHeap"`     // the highest of the samples
	Pools            []Pool        `json:"pools,omitempty"`
	Heap             []HeapPoint   `json:"heap,omitempty"`
}

// A HeapPoint is one sample of the bytes in heap objects, garbage included.
type HeapPoint struct {
	At    time.Duration `json:"at"`
	Bytes int64         `json:"bytes"`
}

// A Pool gives the use of one of the target's named pools during a run.
type Pool struct {
	Name    string  `json:"name"`
	Kind    string  `json:"kind"`
	Gets    int64   `json:"gets"`
	HitRate float64 `json:"hitRate"`
}

// A Comparison judges one measure of the second URL against the first.
type Comparison struct {
	Measure     string `json:"measure"` // "p50", "p99" or "perSecond"
	Concurrency int    `json:"concurrency"`
	Rounds      int    `json:"rounds"`
	stats.Estimate
	Verdict stats.Verdict `json:"verdict"`
}
