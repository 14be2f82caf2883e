package human

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Table is rows of equal length, whose first column names them.
type Table struct {
	Rows [][]string
	Left []int // the columns that align left, as the first does; the rest align right
	Gap  int   // between columns

	// To fit Width, unless that is 0, the Spare columns are left out in order.
	// Names are shortened instead once they are the wider part of the table.
	Width int
	Spare []int
}

// Columns lays out rows of a name and numbers, at any width.
func Columns(rows [][]string) string { return Table{Rows: rows, Gap: 3}.String() }

// String lays the table out. It makes the cells safe as [Line] does.
func (t Table) String() string {
	if len(t.Rows) == 0 {
		return ""
	}
	const widest = 100 // one long name does not widen every line
	widths := make([]int, len(t.Rows[0]))
	for _, row := range t.Rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(utf8.RuneCountInString(cell), widest))
		}
	}
	gone := t.fit(widths)
	var b strings.Builder
	for _, row := range t.Rows {
		name := Line(row[0])
		if t.Width > 0 {
			name = shorten(name, widths[0])
		}
		line := fmt.Sprintf("%-*s", widths[0], name)
		for i := 1; i < len(row); i++ {
			width := widths[i]
			if slices.Contains(t.Left, i) {
				width = -width
			}
			if !slices.Contains(gone, i) {
				line += fmt.Sprintf("%*s%*s", t.Gap, "", width, Line(row[i]))
			}
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

// fit narrows widths[0], and returns the columns to leave out.
func (t Table) fit(widths []int) (gone []int) {
	if t.Width == 0 {
		return nil
	}
	room := t.Width // for the names
	for _, w := range widths[1:] {
		room -= t.Gap + w
	}
	for _, i := range t.Spare {
		if room < min(widths[0], t.Width/2) {
			gone, room = append(gone, i), room+t.Gap+widths[i]
		}
	}
	const narrowest = 12
	widths[0] = min(widths[0], max(room, narrowest))
	return gone
}

// shorten cuts the start of a name, since names differ most at their ends.
func shorten(name string, width int) string {
	if runes := []rune(name); len(runes) > width {
		return "…" + string(runes[len(runes)-width+1:])
	}
	return name
}
