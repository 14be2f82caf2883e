package report

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/human"
	"github.com/repool/repool/tools/internal/load"
	"github.com/repool/repool/tools/internal/page"
)

var latencyAxis = page.Axis{Whole: true, Format: func(v float64) string { return human.Duration(time.Duration(v)) }}

// loadCharts returns the charts over time for which any run has figures.
func loadCharts(r *load.Result) (charts []template.HTML) {
	var longest time.Duration
	for _, run := range r.Runs {
		longest = max(longest, run.Duration)
	}
	add := func(title string, y page.Axis, points func(*load.Run) []page.Point) {
		chart := page.Chart{Title: title, X: page.Axis{Label: "seconds", Covers: []float64{0, longest.Seconds()}}, Y: y}
		for _, run := range r.Runs { // one without points still takes its place, to keep its colour
			chart.Series = append(chart.Series, page.Series{Name: run.Name, Points: points(run)})
		}
		if slices.ContainsFunc(chart.Series, func(s page.Series) bool { return len(s.Points) > 0 }) {
			charts = append(charts, chart.HTML())
		}
	}
	add("Latency p50", latencyAxis, latencyPoints(func(p load.Point) time.Duration { return p.P50 }))
	add("Latency p99", latencyAxis, latencyPoints(func(p load.Point) time.Duration { return p.P99 }))
	add("Successful requests a second", page.Axis{Format: human.Number}, ratePoints(func(p load.RatePoint) float64 { return p.PerSecond }))
	add("Errors a second", page.Axis{Whole: true, Format: human.Number}, ratePoints(func(p load.RatePoint) float64 { return p.Errors }))
	add("Heap of the target, sampled", page.Axis{Binary: true, Format: human.Bytes}, heapPoints)
	return charts
}

// latencyPoints breaks the line where requests only failed.
func latencyPoints(of func(load.Point) time.Duration) func(*load.Run) []page.Point {
	return func(run *load.Run) (points []page.Point) {
		rates := run.Throughput
		for _, p := range run.Timeline {
			for ; len(rates) > 0 && rates[0].At < p.At; rates = rates[1:] {
				if rates[0].PerSecond == 0 && rates[0].Errors > 0 && len(points) > 0 && points[len(points)-1].X < rates[0].At.Seconds() {
					points = append(points, page.Point{X: math.NaN()})
				}
			}
			points = append(points, page.Point{X: p.At.Seconds(), Y: float64(of(p))})
		}
		return points
	}
}

func ratePoints(of func(load.RatePoint) float64) func(*load.Run) []page.Point {
	return func(run *load.Run) (points []page.Point) {
		for _, p := range run.Throughput {
			points = append(points, page.Point{X: p.At.Seconds(), Y: of(p)})
		}
		return points
	}
}

func heapPoints(run *load.Run) (points []page.Point) {
	if run.Target == nil {
		return nil
	}
	for _, p := range run.Target.Heap {
		points = append(points, page.Point{X: p.At.Seconds(), Y: float64(p.Bytes)})
	}
	return points
}

// sweepChart has a line for each URL that ran at several values of -c. Where it
// turns upward, more concurrency buys only latency.
func sweepChart(r *load.Result) page.Chart {
	chart := page.Chart{
		Title: "Latency p99 against throughput",
		X:     page.Axis{Label: "successful requests a second", Format: human.Number, Covers: []float64{0}}, Y: latencyAxis,
	}
	runs := slices.Clone(r.Runs)
	slices.SortStableFunc(runs, func(a, b *load.Run) int { return a.Concurrency - b.Concurrency })
	for _, run := range runs {
		label := fmt.Sprintf("c=%d", run.Concurrency)
		name, swept := strings.CutSuffix(run.Name, label)
		if name = strings.TrimSpace(name); !swept || run.Errors == run.Requests {
			continue
		}
		i := slices.IndexFunc(chart.Series, func(s page.Series) bool { return s.Name == name })
		if i < 0 {
			i, chart.Series = len(chart.Series), append(chart.Series, page.Series{Name: name})
		}
		chart.Series[i].Points = append(chart.Series[i].Points, page.Point{X: run.PerSecond, Y: float64(run.Latency.P99), Label: label})
	}
	return chart
}
