package result

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchunit"

	"github.com/repool/repool/tools/internal/page"
	"github.com/repool/repool/tools/internal/stats"
)

// A section is one table, which text, markdown and HTML each draw in their way.
type section struct {
	title string
	page.Table
	spare []int // the columns that a narrow terminal does without, the first to go first
}

func name(s string) page.Cell   { return page.Cell{Text: s, Class: "name"} }
func number(s string) page.Cell { return page.Cell{Text: s, Class: "number"} }

// sections returns the tables of r. With plots, they have a column of intervals.
func (r *Result) sections(plots bool) []section {
	if len(r.Rows) == 0 {
		return r.summaries()
	}
	count := "samples"
	if r.Paired {
		count = "rounds"
	}
	head := []page.Cell{name("benchmark"), {Text: "unit"}, number("A"), number("B"), number("change"), number("interval"), number(count), {Text: "verdict"}}
	if plots {
		head = append(head, page.Cell{})
	}
	var list []section
	for _, row := range r.Rows {
		cells := []page.Cell{
			name(withNote(row.Name, row.Config)), {Text: row.Unit}, number(format(row.A, row.Unit)), number(format(row.B, row.Unit)),
			number(row.Change()), number(row.Interval()), number(strconv.Itoa(row.Rounds)),
			{Text: string(row.Verdict), Class: string(row.Verdict)},
		}
		if row.Low == row.High {
			cells[5].Text = "exact"
		}
		if r.Paired && row.Rounds == 0 {
			cells[2].Text, cells[3].Text, cells[4].Text = "?", "?", "?"
		}
		if plots {
			cells = append(cells, page.Cell{HTML: page.Interval(row.Estimate, r.Margin, row.Verdict)})
		}
		list = addRow(list, row.Package, head, cells)
	}
	return append(withSpare(list, 6, 5, 2, 3, 4, 1), r.scalingTables()...)
}

// addRow adds a row to the last section, or to a new one if the title differs.
func addRow(list []section, title string, head, cells []page.Cell) []section {
	if len(list) == 0 || list[len(list)-1].title != title {
		list = append(list, section{title: title, Table: page.Table{Head: head}})
	}
	last := &list[len(list)-1]
	last.Rows = append(last.Rows, cells)
	return list
}

// summaries returns the tables for samples that are compared with nothing.
func (r *Result) summaries() []section {
	head := []page.Cell{name("benchmark"), {Text: "unit"}, number("median"), number("least"), number("most"), number("samples")}
	var list []section
	for _, b := range r.Benchmarks {
		for _, unit := range Units(b.Samples...) {
			values := Values(b.Samples, unit)
			list = addRow(list, b.Package, head, []page.Cell{
				name(b.label()), {Text: unit}, number(format(stats.Median(values), unit)),
				number(format(slices.Min(values), unit)), number(format(slices.Max(values), unit)),
				number(strconv.Itoa(len(values))),
			})
		}
	}
	return withSpare(list, 5, 3, 4)
}

func withSpare(list []section, columns ...int) []section {
	for i := range list {
		list[i].spare = columns
	}
	return list
}

// curves returns r.Scaling in runs, one for each benchmark.
func (r *Result) curves() [][]Scaling {
	var list [][]Scaling
	start := 0
	for i, s := range r.Scaling {
		if first := r.Scaling[start]; s.Name != first.Name || s.Side != first.Side || s.Package != first.Package {
			list, start = append(list, r.Scaling[start:i]), i
		}
	}
	if len(r.Scaling) > 0 {
		list = append(list, r.Scaling[start:])
	}
	return list
}

func (r *Result) scalingTables() []section {
	var procs []int
	head := []page.Cell{name("benchmark")}
	for _, s := range r.Scaling {
		if !slices.Contains(procs, s.Procs) {
			procs = append(procs, s.Procs)
			head = append(head, number(fmt.Sprintf("cpu=%d", s.Procs)))
		}
	}
	var list []section
	for _, curve := range r.curves() {
		cells := slices.Repeat([]page.Cell{number("")}, len(head))
		cells[0] = name(withNote(curve[0].Name, curve[0].Side))
		for _, s := range curve {
			cells[1+slices.Index(procs, s.Procs)].Text = fmt.Sprintf("%s (%.2f×)", format(s.Time, Time), s.Speedup.Ratio)
		}
		list = addRow(list, strings.TrimSpace("Scaling: time and speed-up "+in(curve[0].Package)), head, cells)
	}
	return list
}

func in(pkg string) string {
	if pkg == "" {
		return ""
	}
	return "in " + pkg
}

// format writes a measurement with a prefix, and with s or B where it has one.
func format(value float64, unit string) string {
	value, tidy := benchunit.Tidy(value, unit)
	class, suffix := benchunit.ClassOf(tidy), ""
	switch base, _, _ := strings.Cut(tidy, "/"); {
	case base == "sec" || strings.HasSuffix(base, "-sec"):
		suffix = "s"
	case tidy == "B/s":
		suffix = "B/s"
	case class == benchunit.Binary:
		suffix = "B"
	}
	switch size := math.Abs(value); {
	case suffix != "s" && size < 1000 && value == math.Trunc(value), value == 0:
		return strconv.FormatFloat(value, 'f', 0, 64) + suffix
	case suffix != "s" && size < 1, size > 1e18, size < 1e-15:
		return strconv.FormatFloat(value, 'g', 4, 64) + suffix
	}
	return benchunit.Scale(value, class) + suffix
}

// sides says what was compared.
func (r *Result) sides() string {
	if len(r.Rows) == 0 || r.A == "" {
		return ""
	}
	return fmt.Sprintf("A is %s; B is %s.", r.A, r.B)
}

// notes returns the sentences that say how to read the tables.
func (r *Result) notes() []string {
	var notes []string
	if len(r.Rows) > 0 {
		notes = append(notes, fmt.Sprintf("The margin is ±%.4g%%. Intervals hold with %.4g%% confidence.", r.Margin*100, r.Confidence*100))
		if !r.Paired {
			notes = append(notes, "The sides did not take turns, so a change in the machine shows as a change in the code.")
		}
	}
	if r.Interrupted {
		notes = append(notes, "The run was interrupted.")
	}
	m := r.Machine
	parts := slices.DeleteFunc([]string{m.CPU, strings.Trim(m.GOOS+"/"+m.GOARCH, "/"), m.Go}, func(s string) bool { return s == "" })
	if len(parts) > 0 {
		notes = append(notes, "Measured on "+strings.Join(parts, ", ")+".")
	}
	return notes
}
