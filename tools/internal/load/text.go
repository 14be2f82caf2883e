package load

import (
	"fmt"
	"io"
	"strings"

	"github.com/repool/repool/tools/internal/human"
)

// WriteText writes a result for a terminal.
func WriteText(w io.Writer, r *Result) error {
	var b strings.Builder
	for _, run := range r.Runs {
		fmt.Fprintln(&b, human.Line(run.Describe()))
	}
	table := r.Table()
	if len(r.Runs) == 1 {
		table = table[1:]
	}
	b.WriteString("\n" + human.Columns(table))

	if len(r.Comparisons) > 0 {
		rows := [][]string{{"B against A, by round", "change", "95% interval", "verdict"}}
		for _, c := range r.Comparisons {
			rows = append(rows, []string{c.Label(len(r.Runs) > 2), c.Change(), c.Interval(), string(c.Verdict)})
		}
		b.WriteString("\n" + human.Columns(rows))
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
