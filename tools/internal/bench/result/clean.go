package result

import (
	"regexp"
	"strings"
)

// go test prints a name, runs the benchmark, and then prints the figures, so
// whatever the benchmark prints comes between the two. A cleaner passes on a
// result only if exactly one set of figures follows the name before the next
// name or the end of the run. It refuses any other by its line, and never picks.
type cleaner struct {
	clean   []line   // for package benchfmt
	refused []int    // the numbers of lines
	failed  []string // the names of benchmarks

	open    *entry // the last name, while figures may still follow
	verbose bool   // in a run with -v, where a benchmark's output precedes its name
}

// An entry is a benchmark's name with the figures after it.
type entry struct {
	line
	sets    int    // how many sets of figures there are
	figures string // the last of them, or "" if it is mixed with other text
	after   []line // configuration for the results that follow
}

const (
	namePattern  = `Benchmark(?:[^\sa-z:]\S*)?`
	valuePattern = `[-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|NaN|Inf)`
)

var (
	nameFirst = regexp.MustCompile(`^(` + namePattern + `)(\s.*)?$`)
	// A count, values with their units, and perhaps a remark.
	onlyFigures = regexp.MustCompile(`^\s*(\d+(?:\s+` + valuePattern + `\s+\S*[^\s\d.,]\S*)+)(?:\s+[^\s\d][^/]*)?\s*$`)
	someFigures = regexp.MustCompile(`\d\s+[\d.,]+\s+ns/op\b`)
	setting     = regexp.MustCompile(`^[a-z][^\sA-Z:]*:(\s|$)`)
	failure     = regexp.MustCompile(`--- FAIL: (Benchmark\S*)`)
	endOfRun    = regexp.MustCompile(`^(?:(?:PASS|FAIL|ok)(?:\s|$)|goos: )`)
)

// maxLine is far above the length of a result, and within what benchfmt reads.
const maxLine = 16 << 10

func (c *cleaner) add(l line) {
	if len(l.text) > maxLine { // keep a name at its start and figures at its end
		l.text = l.text[:maxLine/4] + " … " + l.text[len(l.text)-maxLine/4:]
	}
	name, rest := "", ""
	if m := nameFirst.FindStringSubmatch(l.text); m != nil {
		name, rest = m[1], m[2]
	}
	switch {
	case strings.Contains(l.text, "--- FAIL: Benchmark"):
		c.failed = append(c.failed, failure.FindStringSubmatch(l.text)[1])
		if c.waiting() {
			c.open = nil
		}
		c.close()
	case name != "" && strings.Trim(rest, " ") == "":
		c.verbose = c.verbose || !c.waiting()
	case name != "" && (strings.Contains(rest, "\t") || strings.HasPrefix(rest, "  ") || isDigit(rest[1]) || strings.Contains(rest, "/op")):
		c.close()
		c.open = &entry{line: line{l.number, name}}
		if onlyFigures.MatchString(rest) || someFigures.MatchString(rest) {
			c.open.add(rest)
		}
	case someFigures.MatchString(l.text) && c.open != nil && !strings.Contains(l.text, "Benchmark"):
		c.open.add(l.text)
	case someFigures.MatchString(l.text):
		c.refused = append(c.refused, l.number)
	case strings.HasPrefix(l.text, "--- "):
		c.close()
	case strings.HasPrefix(l.text, "Unit "):
		c.clean = append(c.clean, l)
	default:
		if endOfRun.MatchString(l.text) {
			c.close()
			c.verbose = false
		}
		if setting.MatchString(l.text) && !c.waiting() && !c.verbose { // or else a benchmark printed it
			c.configure(l)
		}
	}
}

// waiting reports whether a name has no figures yet.
func (c *cleaner) waiting() bool { return c.open != nil && c.open.sets == 0 }

func (e *entry) add(text string) {
	e.sets, e.figures = e.sets+1, ""
	if m := onlyFigures.FindStringSubmatch(text); m != nil {
		e.figures = m[1]
	}
}

func (c *cleaner) configure(l line) {
	if c.open != nil {
		c.open.after = append(c.open.after, l)
	} else {
		c.clean = append(c.clean, l)
	}
}

// close passes on the open entry, or refuses it.
func (c *cleaner) close() {
	e := c.open
	if c.open = nil; e == nil {
		return
	}
	if e.sets == 1 && e.figures != "" {
		c.clean = append(c.clean, line{e.number, e.text + " " + e.figures})
	} else {
		c.refused = append(c.refused, e.number)
	}
	c.clean = append(c.clean, e.after...)
}
