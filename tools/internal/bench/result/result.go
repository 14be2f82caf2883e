// Package result holds the outcome of comparing benchmarks: its saved form, the
// reading of go test's output, and the formats in which it is shown.
package result

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/perf/benchunit"

	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/stats"
)

// The units that every benchmark has.
const (
	Time   = "ns/op"
	Bytes  = "B/op"
	Allocs = "allocs/op"
)

// The values of [Benchmark.Side] when a commit is compared with the working tree.
const (
	BaseSide = "base"
	WorkSide = "work"
)

// A Result is all that one comparison found. Its JSON is the saved format.
type Result struct {
	saved.Header
	A           string            `json:"a,omitempty"` // what the sides are, for people
	B           string            `json:"b,omitempty"`
	Paired      bool              `json:"paired"` // the sides ran in alternating rounds
	Margin      float64           `json:"margin"`
	Confidence  float64           `json:"confidence"`
	Elapsed     time.Duration     `json:"elapsed,omitempty"`
	Interrupted bool              `json:"interrupted,omitempty"`
	Machine     Machine           `json:"machine"`
	Better      map[string]string `json:"better,omitempty"` // "higher" or "lower", by unit, as declared
	Rows        []Row             `json:"results"`
	Scaling     []Scaling         `json:"scaling,omitempty"`
	Warnings    []string          `json:"warnings"`
	Benchmarks  []*Benchmark      `json:"benchmarks"`
}

// A Machine is where the benchmarks ran.
type Machine struct {
	GOOS   string `json:"goos,omitempty"`
	GOARCH string `json:"goarch,omitempty"`
	CPU    string `json:"cpu,omitempty"`
	Go     string `json:"go,omitempty"`
}

// A Benchmark is one side of a comparison, with what was measured of it.
type Benchmark struct {
	Name    string   `json:"name"`
	Package string   `json:"package,omitempty"`
	Side    string   `json:"side,omitempty"`
	Config  string   `json:"config,omitempty"` // the lines, such as "note: before", that tell it from others of its name in a file
	Procs   int      `json:"procs,omitempty"`  // set by -cpu; Name then ends as go test's does
	Samples []Sample `json:"samples"`          // when paired, one from each round
}

// A Sample is one measurement of a benchmark.
type Sample struct {
	Iterations int                `json:"iterations"`
	Values     map[string]float64 `json:"values"` // by unit
}

// A Row compares two benchmarks in one unit.
type Row struct {
	Name     string  `json:"name"`     // of B
	Baseline string  `json:"baseline"` // the name of A
	Package  string  `json:"package,omitempty"`
	Config   string  `json:"config,omitempty"`
	Procs    int     `json:"procs,omitempty"`
	Unit     string  `json:"unit"`
	A        float64 `json:"a"` // the median of each side
	B        float64 `json:"b"`
	stats.Estimate
	Verdict stats.Verdict `json:"verdict"`
	Rounds  int           `json:"rounds"`
	Sources [2]int        `json:"sources"` // the places of A and B in Result.Benchmarks
}

// A Scaling says how one benchmark fares at one value of -cpu.
type Scaling struct {
	Name    string         `json:"name"` // without the suffix for Procs
	Package string         `json:"package,omitempty"`
	Side    string         `json:"side,omitempty"`
	Procs   int            `json:"procs"`
	Time    float64        `json:"time"`
	Speedup stats.Estimate `json:"speedup"` // over the first value of -cpu
}

// New returns an empty result.
func New() *Result {
	return &Result{
		Header: saved.NewHeader("bench"), Margin: stats.DefaultMargin, Confidence: stats.Confidence,
		Better: map[string]string{}, Rows: []Row{}, Warnings: []string{}, Benchmarks: []*Benchmark{},
	}
}

// Warnf adds a warning.
func (r *Result) Warnf(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Values returns the measurements in one unit.
func Values(samples []Sample, unit string) []float64 {
	values := make([]float64, 0, len(samples))
	for _, s := range samples {
		if v, ok := s.Values[unit]; ok {
			values = append(values, v)
		}
	}
	return values
}

// Units returns the units of the samples: time, bytes, allocations, then the rest.
func Units(samples ...Sample) []string {
	seen := map[string]bool{}
	for _, s := range samples {
		for unit := range s.Values {
			seen[unit] = true
		}
	}
	rank := func(unit string) int { return -slices.Index([]string{Allocs, Bytes, Time}, unit) }
	return slices.SortedFunc(maps.Keys(seen), func(a, b string) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a, b))
	})
}

// SharedUnits returns the units that both sides have, in the order of [Units].
func SharedUnits(a, b []Sample) []string {
	inB := map[string]bool{}
	for _, unit := range Units(b...) {
		inB[unit] = true
	}
	return slices.DeleteFunc(Units(a...), func(unit string) bool { return !inB[unit] })
}

// Compare compares the benchmarks at the places a and b. When r is paired, it
// uses their first rounds samples; otherwise it uses them all.
func (r *Result) Compare(a, b int, unit string, rounds int) Row {
	first, second := r.Benchmarks[a], r.Benchmarks[b]
	row := Row{
		Name: second.Name, Baseline: first.Name, Package: second.Package, Config: second.Config, Procs: second.Procs,
		Unit: unit, Sources: [2]int{a, b},
	}
	var xs, ys []float64
	if r.Paired {
		xs, ys = Values(first.Samples[:rounds], unit), Values(second.Samples[:rounds], unit)
		ratios := pairedRatios(first.Samples[:rounds], second.Samples[:rounds], unit)
		row.Estimate, row.Rounds = stats.Paired(ratios), len(ratios)
	} else {
		xs, ys = Values(first.Samples, unit), Values(second.Samples, unit)
		row.Estimate, row.Rounds = stats.Unpaired(xs, ys), min(len(xs), len(ys))
	}
	row.A, row.B = stats.Median(xs), stats.Median(ys)
	direction, _ := r.direction(unit)
	row.Verdict = row.Estimate.Verdict(r.Margin, direction)
	return row
}

// Ratios returns the ratio in each round of a row of r, which is paired.
func (r *Result) Ratios(row Row) []float64 {
	a, b := r.Benchmarks[row.Sources[0]].Samples, r.Benchmarks[row.Sources[1]].Samples
	rounds := min(len(a), len(b))
	return pairedRatios(a[:rounds], b[:rounds], row.Unit)
}

func pairedRatios(a, b []Sample, unit string) []float64 {
	ratios := make([]float64, 0, len(a))
	for i := range a {
		x, inA := a[i].Values[unit]
		y, inB := b[i].Values[unit]
		switch {
		case !inA || !inB:
		case unit == Bytes && a[i].onlyStrayBytes() && b[i].onlyStrayBytes():
			ratios = append(ratios, 1)
		default:
			ratios = append(ratios, stats.Ratio(x, y))
		}
	}
	return ratios
}

// onlyStrayBytes reports whether the sample's bytes are no more than the runtime
// and the start of a benchmark take. Spread over a short run they can show as a
// few B/op, where a run of a second would show none.
func (s Sample) onlyStrayBytes() bool {
	const stray = 16 << 10
	return s.Values[Allocs] == 0 && s.Values[Bytes]*float64(s.Iterations) <= stray
}

// direction says which way a unit improves, and whether that is only a guess.
func (r *Result) direction(unit string) (d stats.Direction, guessed bool) {
	_, tidy := benchunit.Tidy(1, unit)
	switch {
	case r.Better[unit] == "higher":
		return stats.HigherIsBetter, false
	case r.Better[unit] == "lower":
		return stats.LowerIsBetter, false
	case slices.Contains([]string{"s", "sec", "second", "ms", "us", "µs", "ns", "min"}, denominator(unit)):
		return stats.HigherIsBetter, false
	}
	isTime := strings.HasPrefix(tidy, "sec") || strings.Contains(tidy, "-sec")
	return stats.LowerIsBetter, !isTime && unit != Allocs && benchunit.ClassOf(unit) != benchunit.Binary
}

func denominator(unit string) string {
	if i := strings.LastIndexByte(unit, '/'); i >= 0 {
		return unit[i+1:]
	}
	return ""
}

// WarnOfDoubts adds the warnings that the measurements themselves call for.
func (r *Result) WarnOfDoubts() {
	// An empty loop takes one or two cycles a turn, and hardly any work does.
	const emptyLoop = 1 // ns
	for _, b := range r.Benchmarks {
		if times := Values(b.Samples, Time); len(times) > 0 && slices.Min(times) < emptyLoop {
			r.Warnf("%s takes %.2g ns/op, about as long as an empty loop: the compiler may have optimized its work away; keep its result in a package variable, and use b.Loop",
				b.label(), slices.Min(times))
		}
	}
	warned := map[string]bool{}
	for _, row := range r.Rows {
		_, guessed := r.direction(row.Unit)
		if guessed && !warned[row.Unit] && (row.Verdict == stats.Better || row.Verdict == stats.Worse) {
			warned[row.Unit] = true
			r.Warnf("less %s is taken to be good; if more is, have the benchmark print the line \"Unit %[1]s better=higher\"", row.Unit)
		}
	}
}

func (b *Benchmark) label() string { return withNote(withNote(b.Name, b.Side), b.Config) }

func withNote(name, note string) string {
	if note == "" {
		return name
	}
	return name + " (" + note + ")"
}
