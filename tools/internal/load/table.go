package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/human"
	"github.com/repool/repool/tools/internal/stats"
)

// prefix returns the run's name to begin a sentence with, if it needs one.
func (r *Run) prefix() string {
	if r.Name == "" {
		return ""
	}
	return r.Name + ": "
}

// Describe says what load the run was, in one line.
func (r *Run) Describe() string {
	pace := human.Count(int64(r.Concurrency)) + " at a time"
	if r.Rate > 0 {
		pace = human.Number(r.Rate) + " a second"
	}
	return fmt.Sprintf("%s%s %s, %s for %s", r.prefix(), cmp.Or(r.Method, "Requests from a file to"), r.URL, pace, human.Duration(r.Duration))
}

// A figure is a row of the table. Its value is absent for some runs.
type figure struct {
	name   string
	format func(float64) string
	value  func(*Run) (v float64, ok bool)
}

func nanoseconds(v float64) string { return human.Duration(time.Duration(v)) }

func ofRun[T ~int64 | ~float64](name string, format func(float64) string, value func(*Run) T) figure {
	return figure{name, format, func(r *Run) (float64, bool) { return float64(value(r)), true }}
}

func ofTarget[T ~int64 | ~float64](name string, format func(float64) string, value func(*Target) T) figure {
	return figure{name, format, func(r *Run) (float64, bool) {
		if r.Target == nil {
			return 0, false
		}
		return float64(value(r.Target)), true
	}}
}

var counts = []figure{
	ofRun("requests", human.Number, func(r *Run) int64 { return r.Requests }),
	ofRun("errors", human.Number, func(r *Run) int64 { return r.Errors }),
}

var measures = []figure{
	ofRun("requests a second", human.Number, func(r *Run) float64 { return r.PerSecond }),
	ofRun("latency p50", nanoseconds, func(r *Run) time.Duration { return r.Latency.P50 }),
	ofRun("latency p90", nanoseconds, func(r *Run) time.Duration { return r.Latency.P90 }),
	ofRun("latency p99", nanoseconds, func(r *Run) time.Duration { return r.Latency.P99 }),
	ofRun("latency p99.9", nanoseconds, func(r *Run) time.Duration { return r.Latency.P999 }),
	ofRun("latency max", nanoseconds, func(r *Run) time.Duration { return r.Latency.Max }),
	ofTarget("bytes a request", human.Bytes, func(t *Target) float64 { return t.BytesPerRequest }),
	ofTarget("allocations a request", human.Number, func(t *Target) float64 { return t.AllocsPerRequest }),
	{"CPU time a request", nanoseconds, func(r *Run) (float64, bool) {
		if r.Target == nil {
			return 0, false
		}
		return float64(r.Target.CPUPerRequest), r.Target.CPUPerRequest > 0
	}},
	ofTarget("collections", human.Number, func(t *Target) int64 { return t.Collections }),
	ofTarget("total pause", nanoseconds, func(t *Target) time.Duration { return t.PauseTotal }),
	ofTarget("longest pause", nanoseconds, func(t *Target) time.Duration { return t.PauseMax }),
	ofTarget("peak heap (sampled)", human.Bytes, func(t *Target) int64 { return t.PeakHeap }),
}

// statusFigures returns a row for each status that any run got.
func (r *Result) statusFigures() (rows []figure) {
	all := Statuses{}
	for _, run := range r.Runs {
		maps.Copy(all, run.Statuses)
	}
	for _, status := range slices.Sorted(maps.Keys(all)) {
		rows = append(rows, figure{"status " + strconv.Itoa(status), human.Number, func(run *Run) (float64, bool) {
			return float64(run.Statuses[status]), run.Statuses != nil
		}})
	}
	return rows
}

// poolFigures returns a row for each pool that any run saw in use.
func (r *Result) poolFigures() []figure {
	var rows []figure
	rates := map[poolKey]map[*Run]float64{}
	for _, run := range r.Runs {
		if run.Target == nil {
			continue
		}
		for _, p := range run.Target.Pools {
			key := poolKey{p.Name, p.Kind}
			if rates[key] == nil {
				rates[key] = map[*Run]float64{}
				rows = append(rows, figure{"hit rate of " + p.Name, human.Percent, func(run *Run) (float64, bool) {
					rate, ok := rates[key][run]
					return rate, ok
				}})
			}
			rates[key][run] = p.HitRate
		}
	}
	return rows
}

// Table returns a row of headings and a row for each figure, with a column
// for each run and, for two runs that did the same work, one for the change.
func (r *Result) Table() [][]string {
	head := []string{""}
	for _, run := range r.Runs {
		head = append(head, run.Name)
	}
	paired := len(r.Runs) == 2 && unlike(r.Runs[0], r.Runs[1]) == ""
	if paired {
		head = append(head, "change")
	}
	table := [][]string{head}
	for _, m := range slices.Concat(counts, r.statusFigures(), measures, r.poolFigures()) {
		row := make([]string, len(head))
		row[0] = m.name
		var values []float64
		for i, run := range r.Runs {
			row[1+i] = "-"
			if v, ok := m.value(run); ok {
				row[1+i], values = m.format(v), append(values, v)
			}
		}
		if paired && len(values) == 2 && values[0] != 0 {
			row[3] = stats.Change(stats.Ratio(values[0], values[1]))
		}
		if len(values) > 0 {
			table = append(table, row)
		}
	}
	return table
}

// RequestTable returns a row of headings and a row for each request of a file,
// or nil. Of more than most requests, it has those with errors and the slowest.
func (r *Run) RequestTable(most int) [][]string {
	list := slices.DeleteFunc(slices.Clone(r.ByRequest), func(f RequestFigures) bool { return f.Requests == 0 })
	if len(list) == 0 {
		return nil
	}
	title := r.prefix() + "by request"
	if len(list) > most {
		slices.SortStableFunc(list, func(a, b RequestFigures) int {
			return cmp.Or(cmp.Compare(b.Errors, a.Errors), cmp.Compare(b.Latency.P99, a.Latency.P99))
		})
		title, list = fmt.Sprintf("%sthe worst %d of %d", r.prefix(), most, len(list)), list[:most]
	}
	table := [][]string{{title, "line", "requests", "errors", "p50", "p99", "statuses"}}
	for _, f := range list {
		name, line := "all the others", ""
		if f.Line > 0 {
			name, line = f.Method+" "+r.relative(f.URL), strconv.Itoa(f.Line)
		}
		var statuses []string
		for _, status := range slices.Sorted(maps.Keys(f.Statuses)) {
			statuses = append(statuses, strconv.Itoa(status))
		}
		table = append(table, []string{
			name, line, human.Count(f.Requests), human.Count(f.Errors),
			human.Duration(f.Latency.P50), human.Duration(f.Latency.P99), strings.Join(statuses, " "),
		})
	}
	return table
}

// relative returns a URL without the start that it shares with the run's.
func (r *Run) relative(url string) string {
	if path, ok := strings.CutPrefix(url, strings.TrimSuffix(r.URL, "/")+"/"); ok {
		return "/" + path
	}
	return url
}

// Figures returns the change and its interval for people, unless they would mislead.
func (c Comparison) Figures() (change, interval string) {
	if c.Reason != "" {
		return "-", "-"
	}
	return c.Change(), c.Interval()
}

// Label names the comparison for people.
func (c Comparison) Label(sweep bool) string {
	label := "latency " + c.Measure
	if c.Measure == measurePerSecond {
		label = "requests a second"
	}
	if sweep {
		label += fmt.Sprintf(", c=%d", c.Concurrency)
	}
	return label
}

// ErrorLines returns a line for each cause of errors in each run.
func (r *Result) ErrorLines() (lines []string) {
	for _, run := range r.Runs {
		for _, c := range run.Causes {
			lines = append(lines, fmt.Sprintf("%s%s × %s", run.prefix(), human.Count(c.Count), c.Cause))
		}
	}
	return lines
}

// Warnings returns all that a reader should know before trusting the figures.
func (r *Result) Warnings() (warnings []string) {
	if r.Interrupted {
		warnings = append(warnings, "The load was interrupted; the figures cover the part that ran.")
	}
	if r.Apart {
		warnings = append(warnings, "These runs were made at different times, so a change in time may be the machine's. "+
			"For a verdict, give repool load both URLs.")
		if reason := unlike(r.Runs[0], r.Runs[len(r.Runs)-1]); len(r.Runs) == 2 && reason != "" {
			warnings = append(warnings, "No change is shown, since "+reason+".")
		}
	}
	for _, run := range r.Runs {
		for _, w := range run.Warnings {
			warnings = append(warnings, run.prefix()+w)
		}
	}
	for _, m := range r.Missed {
		warnings = append(warnings, "Missed: "+m+".")
	}
	return warnings
}

// Join sets the runs of two saved results side by side, under the given names.
func Join(names [2]string, results [2]*Result) *Result {
	joined := &Result{Header: results[0].Header, Apart: true}
	for i, r := range results {
		for _, run := range r.Runs {
			named := *run
			if named.Name = names[i]; run.Name != "" {
				named.Name += " " + run.Name
			}
			joined.Runs = append(joined.Runs, &named)
		}
		for _, m := range r.Missed {
			joined.Missed = append(joined.Missed, names[i]+": "+m)
		}
		joined.Interrupted = joined.Interrupted || r.Interrupted
	}
	return joined
}
