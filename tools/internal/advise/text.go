package advise

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/repool/repool/tools/internal/human"
)

// totals returns a row for each of the result's totals: its name, and its value
// or "-". The rows are the same for every result, to set two side by side.
func (r *Result) totals() [][2]string {
	cpu := func(share func(*CPU) float64) string {
		if r.CPU == nil {
			return "-"
		}
		return human.Percent(share(r.CPU))
	}
	bytes := func(amount func(*Allocated) float64) string {
		if r.Allocated == nil || amount(r.Allocated) == 0 {
			return "-"
		}
		return human.Bytes(amount(r.Allocated))
	}
	return [][2]string{
		{"CPU in allocation", cpu(func(c *CPU) float64 { return c.Allocation })},
		{"CPU in collection", cpu(func(c *CPU) float64 { return c.Collection })},
		{"CPU in goroutine starts and stacks", cpu(func(c *CPU) float64 { return c.Goroutines })},
		{"CPU in dialling", cpu(func(c *CPU) float64 { return c.Dialling })},
		{"allocated", bytes(func(a *Allocated) float64 { return float64(a.Bytes) })},
		{"allocated a second", bytes(func(a *Allocated) float64 { return a.PerSecond })},
		{"live heap", bytes(func(a *Allocated) float64 { return float64(a.Live) })},
	}
}

// TotalsTable returns the totals that any of the results has, a column for each.
func TotalsTable(results ...*Result) (rows [][]string) {
	for i, total := range results[0].totals() {
		row, known := []string{total[0]}, false
		for _, r := range results {
			value := r.totals()[i][1]
			row, known = append(row, value), known || value != "-"
		}
		if known {
			rows = append(rows, row)
		}
	}
	return rows
}

// Figures gives the site's share, size and gain in a phrase.
func (s Site) Figures() string {
	var parts []string
	if s.Share > 0 {
		parts = append(parts, human.Percent(s.Share)+" of bytes")
	}
	if s.Size > 0 {
		parts = append(parts, "typically "+human.Bytes(float64(s.Size)))
	}
	switch {
	case s.Advice == Leave:
	case s.Gain > 0:
		parts = append(parts, "wins at most "+human.Percent(s.Gain)+" of CPU")
	default:
		parts = append(parts, "wins at most those bytes")
	}
	return strings.Join(parts, ", ")
}

// Remarks returns the paragraphs that follow the sites.
func (r *Result) Remarks() (remarks []string) {
	var outside []string
	for _, e := range r.Elsewhere {
		outside = append(outside, e.Package+" "+human.Percent(e.Share))
	}
	if len(outside) > 0 {
		remarks = append(remarks, "Bytes allocated outside your code: "+strings.Join(outside, ", ")+".")
	}
	if r.Tuning != "" {
		remarks = append(remarks, r.Tuning)
	}
	return append(remarks, r.Notes...)
}

// WriteText writes a result for a terminal.
func WriteText(w io.Writer, r *Result) error {
	var b strings.Builder
	b.WriteString(human.Wrap(r.Summary, ""))
	if rows := TotalsTable(r); len(rows) > 0 {
		b.WriteString("\n" + human.Columns(rows))
	}
	const indent = "    "
	shown := map[string]int{} // by snippet, the site that shows it
	for i, s := range r.Sites {
		b.WriteString("\n" + human.Line(fmt.Sprintf("%2d. %s  %s:%d  %s", i+1, s.Advice, nearby(s.File), s.Line, s.Function)) + "\n")
		if s.Source != "" {
			b.WriteString(indent + "> " + human.Line(s.Source) + "\n")
		}
		b.WriteString(human.Wrap(s.Figures(), indent) + human.Wrap(s.Why, indent))
		switch {
		case s.Snippet == "" || r.Fix != nil && r.Fix.Kept(nearby(cmp.Or(s.path, s.File)), s.Line):
		case shown[s.Snippet] > 0:
			fmt.Fprintf(&b, "%sThe snippet is that of %d.\n", indent, shown[s.Snippet])
		default:
			shown[s.Snippet] = i + 1
			b.WriteString("\n")
			for line := range strings.Lines(strings.ReplaceAll(s.Snippet, "\t", indent)) {
				b.WriteString(strings.TrimRight(indent+indent+human.Line(strings.TrimSuffix(line, "\n")), " ") + "\n")
			}
		}
	}
	for _, remark := range r.Remarks() {
		b.WriteString("\n" + human.Wrap(remark, ""))
	}
	if r.Fix != nil {
		b.WriteString("\n" + r.Fix.Text())
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// nearby shortens the path of a file below the working directory.
func nearby(file string) string {
	if dir, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return file
}
