package load

import (
	"fmt"
	"io"
	"strings"

	"github.com/repool/repool/tools/internal/human"
	"github.com/repool/repool/tools/internal/progress"
)

// WriteText writes a result for a terminal.
func WriteText(w io.Writer, r *Result) error {
	var b strings.Builder
	width := progress.Width(w)
	writeTable := func(rows [][]string, spare ...int) {
		b.WriteString("\n" + human.Table{Rows: rows, Gap: 3, Width: width, Spare: spare}.String())
	}
	for _, run := range r.Runs {
		fmt.Fprintln(&b, human.Line(run.Describe()))
	}
	table := r.Table()
	if len(r.Runs) == 1 {
		table = table[1:]
	}
	b.WriteString("\n" + human.Columns(table))
	for _, run := range r.Runs {
		const mostRows = 30
		if rows := run.RequestTable(mostRows); rows != nil {
			writeTable(rows, 2, 4, 6, 1)
		}
	}

	if len(r.Comparisons) > 0 {
		rows := [][]string{{"B against A, by round", "change", "95% interval", "verdict"}}
		for _, c := range r.Comparisons {
			change, interval := c.Figures()
			rows = append(rows, []string{c.Label(len(r.Runs) > 2), change, interval, string(c.Verdict)})
		}
		writeTable(rows, 2, 1)
	}
	if lines := r.ErrorLines(); len(lines) > 0 {
		b.WriteString("\nErrors:\n")
		for _, line := range lines {
			fmt.Fprintln(&b, " ", human.Line(line))
		}
	}
	for _, warning := range r.Warnings() {
		b.WriteString("\n" + human.Wrap("Warning: "+warning, ""))
	}
	_, err := io.WriteString(w, b.String())
	return err
}
