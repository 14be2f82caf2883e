// Package load is the command "repool load": it sends HTTP requests at a fixed
// rate or concurrency, and measures their latency and what they cost the target.
//
// A plan comes from the flags, and has the traffic for each URL. For each of its runs, a driver sends rounds of
// requests through workers, a recorder sums them up, and a monitor reads the
// target's memory through net/http/pprof.
package load

import (
	"fmt"
	"net/http"
	"time"

	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/stats"
)

// A Result is the command's JSON, and what it saves.
type Result struct {
	saved.Header
	Runs        []*Run       `json:"runs"`
	Comparisons []Comparison `json:"comparisons,omitempty"`
	Margin      float64      `json:"margin,omitempty"` // of the comparisons; 0 stands for stats.DefaultMargin
	Missed      []string     `json:"missed,omitempty"` // thresholds
	Interrupted bool         `json:"interrupted,omitempty"`
	Apart       bool         `json:"apart,omitempty"` // the runs come from two saved results
}

// A Run is the load on one URL at one concurrency.
type Run struct {
	Name        string        `json:"name,omitempty"` // tells it from the other runs
	Method      string        `json:"method"`         // "" for a request file
	URL         string        `json:"url"`
	Rate        float64       `json:"rate,omitempty"` // asked for, a second
	Concurrency int           `json:"concurrency"`    // with a rate, the most allowed
	Duration    time.Duration `json:"duration"`
	Figures
	Unsent     int64            `json:"unsent,omitempty"` // counted in Requests and Errors too
	ByRequest  []RequestFigures `json:"byRequest,omitempty"`
	Causes     []Cause          `json:"causes,omitempty"`
	Target     *Target          `json:"target,omitempty"`
	Warnings   []string         `json:"warnings,omitempty"`
	Timeline   []Point          `json:"timeline,omitempty"`
	Throughput []RatePoint      `json:"throughput,omitempty"`
}

// Figures sum up some requests.
type Figures struct {
	Requests  int64    `json:"requests"`
	Errors    int64    `json:"errors"`
	PerSecond float64  `json:"perSecond"` // that succeeded
	Latency   Latency  `json:"latency"`
	Statuses  Statuses `json:"statuses,omitzero"`
}

// share returns n as a share of the requests.
func (f Figures) share(n int64) float64 { return float64(n) / float64(max(f.Requests, 1)) }

// Statuses count the answers with each status code.
type Statuses map[int]int64

func (s Statuses) redirects() (n int64) {
	for status, count := range s {
		if status/100 == 3 && status != http.StatusNotModified {
			n += count
		}
	}
	return n
}

// RequestFigures are those of one request of a file, wherever it is repeated.
// Without a line, they are those of all the requests that have none of their own.
type RequestFigures struct {
	Line   int    `json:"line,omitempty"`
	Method string `json:"method,omitempty"`
	URL    string `json:"url,omitempty"`
	Figures
}

func (r *Run) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Latency holds percentiles that a failure can worsen but not improve.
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

// A RatePoint gives how many requests a second ended between the point before and At.
type RatePoint struct {
	At        time.Duration `json:"at"`
	PerSecond float64       `json:"perSecond"` // that succeeded
	Errors    float64       `json:"errors"`
}

// Target is what the load cost the target.
type Target struct {
	BytesPerRequest  float64       `json:"bytesPerRequest"`
	AllocsPerRequest float64       `json:"allocsPerRequest"`
	CPUPerRequest    time.Duration `json:"cpuPerRequest,omitempty"`
	Collections      int64         `json:"collections"`
	PauseTotal       time.Duration `json:"pauseTotal"`
	PauseMax         time.Duration `json:"pauseMax"`
	MissedPauses     int64         `json:"missedPauses"` // collections that the pause times leave out
	PeakHeap         int64         `json:"peakHeap"`     // the highest of the samples
	Pools            []Pool        `json:"pools,omitempty"`
	Heap             []HeapPoint   `json:"heap,omitempty"`

	noise readCost // how far the figures for a request may be off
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
	Reason  string        `json:"reason,omitempty"` // why there can be no verdict
}

const measurePerSecond = "perSecond"
