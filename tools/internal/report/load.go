package report

import (
	"cmp"
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/cli"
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
	for _, run := range r.Runs {
		if table := run.RequestTable(len(run.ByRequest)); table != nil {
			body = append(body, figuresTable(table[0], table[1:]))
		}
	}
	if lines := r.ErrorLines(); len(lines) > 0 {
		body = append(body, page.Heading("Errors"))
		for _, line := range lines {
			body = append(body, page.Paragraph(line))
		}
	}
	if chart := sweepChart(r); len(chart.Series) > 0 {
		body = append(body, page.Heading("As concurrency rises"), chart.HTML())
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
		change, interval := c.Figures()
		var plot page.Cell
		if c.Reason == "" {
			plot.HTML = page.Interval(c.Estimate, cmp.Or(r.Margin, stats.DefaultMargin), c.Verdict)
		}
		t.Rows = append(t.Rows, []page.Cell{
			{Text: c.Label(len(r.Runs) > 2)},
			{Text: string(c.Verdict), Class: string(c.Verdict)},
			{Text: change, Class: "number"},
			{Text: interval, Class: "number"},
			plot,
		})
	}
	return t.HTML()
}
