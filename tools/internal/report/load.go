package report

import (
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/human"
	"github.com/repool/repool/tools/internal/load"
	"github.com/repool/repool/tools/internal/page"
	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/stats"
)

func init() { register(kind{command: "load", formats: []string{"html"}, show: showLoad}) }

// maxLoadRuns is well above what a sweep of two URLs gives.
const maxLoadRuns = 256

func showLoad(cmd *cli.Command, files []*saved.File) error {
	var results []*load.Result
	for _, f := range files {
		r, err := saved.Decode[load.Result](f)
		if err != nil {
			return err
		}
		if len(r.Runs) == 0 || len(r.Runs) > maxLoadRuns || slices.Contains(r.Runs, nil) {
			return fmt.Errorf("%s is not a valid result of repool load: it must have from 1 to %d runs", f.Name, maxLoadRuns)
		}
		results = append(results, r)
	}
	r := results[0]
	if len(files) == 2 {
		r = load.Join(columnNames(files), [2]*load.Result(results))
	}
	switch cli.Format(cmd) {
	case cli.JSON:
		return cli.WriteJSON(cmd.Writer, r)
	case "html":
		return loadPage(r).Write(cmd.Writer)
	}
	return load.WriteText(cmd.Writer, r)
}

// columnNames returns short names that tell two files apart.
func columnNames(files []*saved.File) [2]string {
	short := func(f *saved.File) string { return strings.TrimSuffix(filepath.Base(f.Name), ".json") }
	if a, b := short(files[0]), short(files[1]); a != b {
		return [2]string{a, b}
	}
	return [2]string{files[0].Name, files[1].Name}
}

func loadPage(r *load.Result) page.Page {
	var body []template.HTML
	for _, run := range r.Runs {
		body = append(body, page.Paragraph(run.Describe()))
	}
	body = append(body, page.Warnings(r.Warnings()))
	if len(r.Comparisons) > 0 {
		body = append(body, page.Heading("B against A, by round"), loadVerdicts(r))
	}
	table := r.Table()
	body = append(body, page.Heading("Totals"), figuresTable(table[0], table[1:]))
	if lines := r.ErrorLines(); len(lines) > 0 {
		body = append(body, page.Heading("Errors"))
		for _, line := range lines {
			body = append(body, page.Paragraph(line))
		}
	}
	body = append(body, page.Heading("Over time"), page.Grid(loadCharts(r)...))
	return page.Page{Title: "repool load", Body: body}
}

// figuresTable returns a table whose rows are a name and some numbers.
func figuresTable(head []string, rows [][]string) template.HTML {
	cells := func(row []string) []page.Cell {
		out := []page.Cell{{Text: row[0]}}
		for _, text := range row[1:] {
			out = append(out, page.Cell{Text: text, Class: "number"})
		}
		return out
	}
	t := page.Table{Head: cells(head)}
	for _, row := range rows {
		t.Rows = append(t.Rows, cells(row))
	}
	return t.HTML()
}

func loadVerdicts(r *load.Result) template.HTML {
	t := page.Table{Head: []page.Cell{{}, {Text: "verdict"}, {Text: "change", Class: "number"}, {Text: "95% interval", Class: "number"}, {}}}
	for _, c := range r.Comparisons {
		t.Rows = append(t.Rows, []page.Cell{
			{Text: c.Label(len(r.Runs) > 2)},
			{Text: string(c.Verdict), Class: string(c.Verdict)},
			{Text: c.Change(), Class: "number"},
			{Text: c.Interval(), Class: "number"},
			{HTML: page.Interval(c.Estimate, stats.DefaultMargin, c.Verdict)},
		})
	}
	return t.HTML()
}

func loadCharts(r *load.Result) []template.HTML {
	seconds := page.Axis{Label: "seconds"}
	latency := page.Axis{Whole: true, Format: func(v float64) string { return human.Duration(time.Duration(v)) }}
	p50 := page.Chart{Title: "Latency p50", X: seconds, Y: latency}
	p99 := page.Chart{Title: "Latency p99", X: seconds, Y: latency}
	heap := page.Chart{Title: "Heap of the target, sampled", X: seconds, Y: page.Axis{Binary: true, Format: human.Bytes}}
	watched := false
	for _, run := range r.Runs {
		var medians, tails, bytes []page.Point
		for _, p := range run.Timeline {
			medians = append(medians, page.Point{X: p.At.Seconds(), Y: float64(p.P50)})
			tails = append(tails, page.Point{X: p.At.Seconds(), Y: float64(p.P99)})
		}
		if run.Target != nil {
			watched = true
			for _, p := range run.Target.Heap {
				bytes = append(bytes, page.Point{X: p.At.Seconds(), Y: float64(p.Bytes)})
			}
		}
		// A run without samples still takes its place, to keep its colour.
		p50.Series = append(p50.Series, page.Series{Name: run.Name, Points: medians})
		p99.Series = append(p99.Series, page.Series{Name: run.Name, Points: tails})
		heap.Series = append(heap.Series, page.Series{Name: run.Name, Points: bytes})
	}
	charts := []template.HTML{p50.HTML(), p99.HTML()}
	if watched {
		charts = append(charts, heap.HTML())
	}
	return charts
}
