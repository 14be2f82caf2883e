package result

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/perf/benchfmt"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/human"
	"github.com/repool/repool/tools/internal/page"
	"github.com/repool/repool/tools/internal/progress"
)

// Formats are those that [Result.Show] takes, besides text and JSON.
var Formats = []string{"markdown", "html", "benchfmt"}

// Show writes r to stdout in the named format, and its warnings to stderr.
func (r *Result) Show(stdout, stderr io.Writer, format string) error {
	w := bufio.NewWriter(stdout) // keeps the first error for Flush
	var err error
	switch format {
	case cli.JSON:
		err = cli.WriteJSON(w, r)
	case "html":
		err = r.page().Write(w)
	case "benchfmt":
		err = r.writeBenchfmt(w)
	case "markdown":
		r.writeMarkdown(w)
	default:
		r.writeText(w, progress.Width(stdout))
	}
	if err == nil {
		err = w.Flush()
	}
	for _, warning := range r.Warnings {
		fmt.Fprintln(stderr, "warning:", human.Line(warning))
	}
	return err
}

func (r *Result) writeText(w io.Writer, width int) {
	if sides := r.sides(); sides != "" {
		fmt.Fprintf(w, "%s\n\n", human.Line(sides))
	}
	for _, s := range r.sections(false) {
		if s.title != "" {
			fmt.Fprintln(w, human.Line(s.title))
		}
		fmt.Fprint(w, s.text(width))
		fmt.Fprintln(w)
	}
	for _, note := range r.notes() {
		fmt.Fprintln(w, human.Line(note))
	}
}

// text lays the table out for a terminal of that width, or for any if it is 0.
func (s section) text(width int) string {
	t := human.Table{Gap: 2, Spare: s.spare, Width: width}
	for i, cell := range s.Head {
		if cell.Class != "number" {
			t.Left = append(t.Left, i)
		}
	}
	for _, cells := range append([][]page.Cell{s.Head}, s.Rows...) {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = cell.Text
		}
		t.Rows = append(t.Rows, row)
	}
	return t.String()
}

func (r *Result) writeMarkdown(w io.Writer) {
	if sides := r.sides(); sides != "" {
		fmt.Fprintf(w, "%s\n\n", markdown(sides))
	}
	for _, s := range r.sections(false) {
		if s.title != "" {
			fmt.Fprintf(w, "#### %s\n\n", markdown(s.title))
		}
		writeMarkdownRow(w, s.Head)
		for _, cell := range s.Head {
			if cell.Class == "number" {
				fmt.Fprint(w, "|---:")
			} else {
				fmt.Fprint(w, "|---")
			}
		}
		fmt.Fprintln(w, "|")
		for _, row := range s.Rows {
			writeMarkdownRow(w, row)
		}
		fmt.Fprintln(w)
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(w, "> Warning: %s\n\n", markdown(warning))
	}
	fmt.Fprintln(w, markdown(strings.Join(r.notes(), " ")))
}

func writeMarkdownRow(w io.Writer, cells []page.Cell) {
	for _, cell := range cells {
		text := markdown(cell.Text)
		if cell.Class == "better" || cell.Class == "worse" {
			text = "**" + text + "**"
		}
		fmt.Fprintf(w, "| %s ", text)
	}
	fmt.Fprintln(w, "|")
}

// markdown escapes s so that it shows as it is.
func markdown(s string) string {
	runes := []rune(human.Line(s))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var b strings.Builder
	for i, r := range runes {
		switch {
		case strings.ContainsRune("<>&", r):
			fmt.Fprintf(&b, "&#%d;", r)
		case strings.ContainsRune("\\`*[]|~$#", r), r == '_' && (!inWord(i-1) || !inWord(i+1)):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// writeBenchfmt writes every sample as go test would, for benchstat.
func (r *Result) writeBenchfmt(w io.Writer) error {
	word := func(s string) string { return strings.Join(strings.Fields(human.Line(s)), "_") }
	for _, unit := range slices.Sorted(maps.Keys(r.Better)) {
		fmt.Fprintf(w, "Unit %s better=%s\n", word(unit), word(r.Better[unit]))
	}
	out := benchfmt.NewWriter(w)
	for _, b := range r.Benchmarks {
		var config []benchfmt.Config
		for _, c := range [][2]string{
			{"goos", r.Machine.GOOS}, {"goarch", r.Machine.GOARCH}, {"pkg", b.Package}, {"cpu", r.Machine.CPU}, {"side", b.Side}, {"config", b.Config},
		} {
			if c[1] != "" {
				config = append(config, benchfmt.Config{Key: c[0], Value: []byte(human.Line(c[1])), File: true})
			}
		}
		line := benchfmt.Result{Config: config, Name: benchfmt.Name(word(strings.TrimPrefix(b.Name, "Benchmark")))}
		for _, s := range b.Samples {
			line.Iters, line.Values = s.Iterations, line.Values[:0]
			for _, unit := range Units(s) {
				line.Values = append(line.Values, benchfmt.Value{Value: s.Values[unit], Unit: word(unit)})
			}
			if err := out.Write(&line); err != nil {
				return err
			}
		}
	}
	return nil
}
