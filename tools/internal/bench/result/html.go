package result

import (
	"html/template"
	"regexp"
	"strconv"
	"strings"

	"github.com/repool/repool/tools/internal/page"
)

func (r *Result) page() page.Page {
	body := []template.HTML{page.Warnings(r.Warnings)}
	for _, s := range r.sections(true) {
		if s.title != "" {
			body = append(body, page.Heading(s.title))
		}
		body = append(body, s.HTML())
	}
	body = append(body, page.Paragraph(strings.Join(r.notes(), " ")))
	if charts := r.scalingCharts(); len(charts) > 0 {
		body = append(body, page.Heading("Speed-up by GOMAXPROCS"), page.Grid(charts...))
	}
	if charts := r.sampleCharts(); len(charts) > 0 {
		body = append(body, page.Heading("Time of every sample"), page.Grid(charts...))
	}
	return page.Page{Title: "Benchmarks", Subtitle: r.sides(), Body: body}
}

// sampleCharts returns a chart for each baseline with all that is compared with
// it, or for each benchmark when nothing is compared.
func (r *Result) sampleCharts() []template.HTML {
	var groups [][]int
	groupOf := map[int]int{}
	for _, row := range r.Rows {
		a, b := row.Sources[0], row.Sources[1]
		if row.Unit != Time || min(a, b) < 0 || max(a, b) >= len(r.Benchmarks) {
			continue
		}
		if _, ok := groupOf[a]; !ok {
			groupOf[a], groups = len(groups), append(groups, []int{a})
		}
		groups[groupOf[a]] = append(groups[groupOf[a]], b)
	}
	x := page.Axis{Label: "sample", Whole: true}
	if r.Paired {
		x.Label = "round"
	}
	if len(r.Rows) == 0 {
		for i := range r.Benchmarks {
			groups = append(groups, []int{i})
		}
	}
	var charts []template.HTML
	for _, group := range groups {
		chart := page.Chart{Title: withNote(r.Benchmarks[group[0]].Name, r.Benchmarks[group[0]].Config), X: x, Y: page.Axis{Format: timeTick}}
		for _, i := range group {
			series := page.Series{Name: r.legend(r.Benchmarks[i]), Dots: true}
			for n, v := range Values(r.Benchmarks[i].Samples, Time) {
				series.Points = append(series.Points, page.Point{X: float64(n + 1), Y: v})
			}
			chart.Series = append(chart.Series, series)
		}
		if len(chart.Series[0].Points) > 0 {
			charts = append(charts, chart.HTML())
		}
	}
	return charts
}

func (r *Result) legend(b *Benchmark) string {
	switch {
	case b.Side == BaseSide && r.A != "":
		return r.A
	case b.Side == WorkSide && r.B != "":
		return r.B
	}
	return b.Name
}

var spareZeros = regexp.MustCompile(`\.0+(\D)|(\.\d*[1-9])0+(\D)`)

func timeTick(ns float64) string { return spareZeros.ReplaceAllString(format(ns, Time), "$1$2$3") }

// scalingCharts returns a chart for each set of curves that were compared.
func (r *Result) scalingCharts() []template.HTML {
	type key struct{ pkg, name string }
	baseline := map[key]string{}
	for _, row := range r.Rows {
		if suffix := ProcsSuffix(row.Procs); strings.HasSuffix(row.Baseline, suffix) && row.Procs == r.firstProcs() {
			baseline[key{row.Package, strings.TrimSuffix(row.Name, suffix)}] = strings.TrimSuffix(row.Baseline, suffix)
		}
	}
	var order []*page.Chart
	charts := map[key]*page.Chart{}
	for _, curve := range r.curves() {
		k := key{curve[0].Package, curve[0].Name}
		if name, ok := baseline[k]; ok {
			k.name = name
		}
		if charts[k] == nil {
			charts[k] = &page.Chart{
				Title: k.name,
				X:     page.Axis{Label: "GOMAXPROCS", Whole: true},
				Y:     page.Axis{Format: func(v float64) string { return strconv.FormatFloat(v, 'g', 4, 64) + "×" }},
			}
			order = append(order, charts[k])
		}
		series := page.Series{Name: r.legend(&Benchmark{Name: curve[0].Name, Side: curve[0].Side})}
		for _, s := range curve {
			series.Points = append(series.Points, page.Point{X: float64(s.Procs), Y: s.Speedup.Ratio})
		}
		charts[k].Series = append(charts[k].Series, series)
	}
	html := make([]template.HTML, len(order))
	for i, chart := range order {
		html[i] = chart.HTML()
	}
	return html
}

func (r *Result) firstProcs() int {
	if len(r.Scaling) == 0 {
		return 0
	}
	return r.Scaling[0].Procs
}
