package result

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode"

	"github.com/repool/repool/tools/internal/input"
)

// A line is one that go test printed, with its number in the file.
type line struct {
	number int
	text   string
}

// unwrap returns the lines that go test printed, without what was put around
// them since: the events of go test -json, colours, and a margin.
func unwrap(text []byte) []line {
	var lines []line
	unfinished := map[string]*strings.Builder{} // the events of one line, by package
	for number, text := range input.Lines(text) {
		var event struct{ Action, Package, Output string }
		if strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &event) == nil && event.Action != "" {
			if unfinished[event.Package] == nil {
				unfinished[event.Package] = new(strings.Builder)
			}
			if unfinished[event.Package].WriteString(event.Output); !strings.HasSuffix(event.Output, "\n") {
				continue
			}
			text = strings.TrimRight(unfinished[event.Package].String(), "\r\n")
			delete(unfinished, event.Package)
		}
		if strings.Contains(text, "\x1b") {
			text = colour.ReplaceAllString(text, "")
		}
		lines = append(lines, line{number, strings.Map(plainSpace, text)})
	}
	margin := findMargin(lines)
	for i, l := range lines {
		if rest, ok := cutMargin(l.text, margin); ok {
			lines[i].text = strings.TrimRight(rest, "` ")
		}
	}
	return lines
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)

func plainSpace(r rune) rune {
	if r != '\t' && unicode.IsSpace(r) {
		return ' '
	}
	return r
}

// A margin is the text before every line: a CI job's name, a timestamp, a
// container's name. It is known by its shape, which has a 0 for each number and
// lacks the blanks and quote marks that any line may start with.
const decoration = " \t>|#/*`\"'"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

var (
	afterMargin = regexp.MustCompile(`\bgoos: |\bBenchmark\S*\s+\d+\s+\S+ \S`)
	numbers     = regexp.MustCompile(`\d+`)
)

// findMargin returns the commonest shape of what precedes a line that only go
// test is likely to print. If one such line has no margin, the text has none.
func findMargin(lines []line) (margin string) {
	counts := map[string]int{}
	for _, l := range lines {
		if !strings.Contains(l.text, "Benchmark") && !strings.Contains(l.text, "goos: ") {
			continue
		}
		at := afterMargin.FindStringIndex(l.text)
		if at == nil {
			continue
		}
		shape := strings.Map(func(r rune) rune {
			if strings.ContainsRune(decoration, r) {
				return -1
			}
			return r
		}, numbers.ReplaceAllString(l.text[:at[0]], "0"))
		if shape == "" {
			return ""
		}
		if counts[shape]++; counts[shape] > counts[margin] {
			margin = shape
		}
	}
	return margin
}

// cutMargin returns what follows a margin of that shape.
func cutMargin(text, shape string) (rest string, ok bool) {
	for i := range len(shape) {
		switch text = strings.TrimLeft(text, decoration); {
		case text != "" && isDigit(text[0]) && shape[i] == '0':
			text = strings.TrimLeft(text, "0123456789")
		case text != "" && text[0] == shape[i]:
			text = text[1:]
		default:
			return "", false
		}
	}
	return strings.TrimLeft(text, decoration), true
}
