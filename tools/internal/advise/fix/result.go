package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/human"
)

// A Result is what became of the advised lines.
type Result struct {
	Lines   []Line      `json:"lines"`
	Total   Measurement `json:"total,omitempty"` // of the whole patch, if several lines are in it
	Diff    string      `json:"diff,omitempty"`
	Written bool        `json:"written"`
	Notes   []string    `json:"notes,omitempty"`
}

// A Line is one that was advised. One that comes with a Why is not tried.
type Line struct {
	File     string      `json:"file"`
	Line     int64       `json:"line"`
	Advice   string      `json:"advice"`
	Kept     bool        `json:"kept"`
	Why      string      `json:"why"`
	Measured Measurement `json:"measured,omitempty"`
}

// Kept reports whether the patch changes a line.
func (r *Result) Kept(file string, line int64) bool {
	return slices.ContainsFunc(r.Lines, func(l Line) bool { return l.Kept && l.File == file && l.Line == line })
}

// Table returns a heading, and a row for each line and for the total. The last
// column is the reason.
func (r *Result) Table() [][]string {
	rows := [][]string{{"line", "advice", "kept", "time (95% interval)", "bytes (95% interval)", "why"}}
	for _, l := range r.Lines {
		kept := "no"
		if l.Kept {
			kept = "yes"
		}
		rows = append(rows, []string{
			fmt.Sprintf("%s:%d", l.File, l.Line), l.Advice, kept, l.Measured.deciding(result.Time), l.Measured.deciding(result.Bytes), l.Why,
		})
	}
	if len(r.Total) > 0 {
		_, why := r.Total.judge()
		rows = append(rows, []string{"together", "", "", r.Total.deciding(result.Time), r.Total.deciding(result.Bytes), why})
	}
	return rows
}

// Summary says in a sentence what was done.
func (r *Result) Summary() string {
	kept := 0
	for _, l := range r.Lines {
		if l.Kept {
			kept++
		}
	}
	switch {
	case len(r.Lines) == 0:
		return "There is no line to fix, so nothing was changed."
	case kept == 0:
		return "No change could be proved, so nothing was changed."
	case r.Written:
		return fmt.Sprintf("Changed %d of %d advised lines.", kept, len(r.Lines))
	}
	return fmt.Sprintf("The patch changes %d of %d advised lines. Nothing was written.", kept, len(r.Lines))
}

// Text returns the result for a terminal, with each reason below its row.
func (r *Result) Text() string {
	text := human.Wrap(r.Summary(), "")
	for _, note := range r.Notes {
		text += human.Wrap(note, "")
	}
	if len(r.Lines) == 0 {
		return text
	}
	rows := r.Table()
	table := human.Table{Gap: 2, Left: []int{1, 2, 3, 4}}
	for _, row := range rows {
		table.Rows = append(table.Rows, row[:len(row)-1])
	}
	text += "\n"
	for i, line := range strings.SplitAfter(table.String(), "\n")[:len(rows)] {
		if text += line; i > 0 {
			text += human.Wrap(rows[i][len(rows[i])-1], "    ")
		}
	}
	return text
}
