package result

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/perf/benchfmt"
)

// A Scanner reads the output of go test -bench as it is written to it.
//
// Package benchfmt takes only clean lines. The scanner makes them out of what
// occurs in practice: lines behind a quote mark or a timestamp, colours, the
// events of go test -json, and results that a benchmark's own output has parted
// from their names. The callbacks must be set before the first write.
type Scanner struct {
	OnSample func(name string, s Sample)
	OnStart  func(name string) // with -v, before each benchmark
	OnFail   func(name string)
	OnBad    func(line int) // for a result that cannot be read

	Machine       Machine
	Package, Side string            // those of the latest sample
	Better        map[string]string // as Result.Better

	line    int
	partial []byte // a line whose end is yet to come
	event   string // likewise, within the events of go test -json
	waiting string // a name whose result is yet to come
	reader  benchfmt.Reader
}

// Of a line longer than this only the two ends are read: a name is at its start,
// and a result at its end.
const maxLine = 32 << 10

// Write never fails.
func (s *Scanner) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		s.partial = append(s.partial, part...)
		if n := len(s.partial); n > maxLine {
			s.partial = append(s.partial[:maxLine/4], s.partial[n-maxLine/4:]...)
		}
		if part[len(part)-1] == '\n' {
			s.Flush()
		}
	}
	return len(p), nil
}

// Flush reads a last line that has no newline.
func (s *Scanner) Flush() {
	line := string(s.partial)
	s.partial = s.partial[:0]
	s.line++
	var event struct{ Action, Output string }
	if strings.HasPrefix(line, "{") && json.Unmarshal([]byte(line), &event) == nil && event.Action != "" {
		if s.event += event.Output; !strings.HasSuffix(s.event, "\n") && len(s.event) < maxLine {
			return
		}
		line, s.event = s.event, ""
	}
	if strings.Contains(line, "\x1b") {
		line = colour.ReplaceAllString(line, "")
	}
	s.scan(strings.TrimSpace(line))
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)

func (s *Scanner) scan(line string) {
	if strings.HasPrefix(line, "`") {
		line = strings.Trim(line, "`")
	}
	fields := strings.Fields(line)
	if _, name, ok := strings.Cut(line, "--- FAIL: Benchmark"); ok {
		s.waiting = ""
		s.OnFail(strings.Fields("Benchmark" + name)[0])
		return
	}
	name, at := findName(fields)
	if name != "" {
		if n := measurements(fields[at+1:]); n > 0 && !perOp(fields[at+1+n:]) {
			s.sample(name, fields[at+1:at+1+n])
			return
		}
		// go test pads a name that awaits its result, and -v puts it on its own line.
		_, after, _ := strings.Cut(line, name)
		if at == len(fields)-1 && !endsInWord(fields[:at]) {
			s.waiting = name
			if line == name {
				s.OnStart(name)
			}
		} else if strings.HasPrefix(after, "\t") || strings.HasPrefix(after, "  ") || strings.HasPrefix(after, " \t") {
			s.waiting = name
		}
	}
	if tail := trailingResult(fields[at+1:]); tail != nil && s.waiting != "" {
		// On the line of its name, only go test's padding tells a count that follows
		// other output from the end of a number such as "1 000 000".
		if name == "" || strings.Contains(line, fmt.Sprintf("%8s\t", tail[0])) {
			s.sample(s.waiting, tail)
			return
		}
	}
	switch {
	case name != "" && perOp(fields[at+1:]), name != "" && len(fields) == at+3 && isCount(fields[at+1]) && isNumber(fields[at+2]):
		s.waiting = ""
		s.OnBad(s.line)
	case name == "":
		s.setting(fields)
	}
}

// findName returns the first benchmark's name among fields, and its place or -1.
func findName(fields []string) (string, int) {
	for i, f := range fields {
		if _, rest, ok := strings.Cut(f, "Benchmark"); ok {
			if r, _ := utf8.DecodeRuneInString(rest); !unicode.IsLower(r) && r != ':' {
				return "Benchmark" + rest, i
			}
		}
	}
	return "", -1
}

// trailingResult returns the count and the values with which fields end, or nil.
func trailingResult(fields []string) []string {
	i := len(fields)
	for i >= 3 && isNumber(fields[i-2]) && !isNumber(fields[i-1]) {
		i -= 2
	}
	if !perOp(fields[i:]) {
		return nil
	}
	// What a benchmark prints without a newline runs into a long count.
	count := fields[i-1]
	if count = count[len(strings.TrimRight(count, "0123456789")):]; !isCount(fields[i-1]) && len(count) < 8 {
		return nil
	}
	return append([]string{count}, fields[i:]...)
}

// measurements returns how many of the leading fields are a count of iterations
// and then values with their units, or 0.
func measurements(fields []string) int {
	if len(fields) < 3 || !isCount(fields[0]) {
		return 0
	}
	n := 1
	for n+1 < len(fields) && isNumber(fields[n]) && !isNumber(fields[n+1]) {
		n += 2
	}
	if n == 1 {
		return 0
	}
	return n
}

func isCount(f string) bool {
	_, err := strconv.ParseUint(f, 10, 63)
	return err == nil
}

func isNumber(f string) bool {
	_, err := strconv.ParseFloat(f, 64)
	return err == nil
}

func perOp(fields []string) bool {
	return slices.ContainsFunc(fields, func(f string) bool { return strings.HasSuffix(f, "/op") })
}

// endsInWord reports whether the last of fields is prose, as opposed to nothing,
// a quote mark or a timestamp.
func endsInWord(fields []string) bool {
	return len(fields) > 0 && !strings.ContainsFunc(fields[len(fields)-1], func(r rune) bool { return !unicode.IsLetter(r) && r != ':' })
}

// parse returns the record that a clean line holds, if any.
func (s *Scanner) parse(fields ...string) benchfmt.Record {
	s.reader.Reset(strings.NewReader(strings.Join(fields, " ")), "")
	if !s.reader.Scan() {
		return nil
	}
	return s.reader.Result()
}

func (s *Scanner) sample(name string, fields []string) {
	s.waiting = ""
	parsed, ok := s.parse(append([]string{name}, fields...)...).(*benchfmt.Result)
	if !ok {
		s.OnBad(s.line)
		return
	}
	sample := Sample{parsed.Iters, make(map[string]float64, len(parsed.Values))}
	for _, v := range parsed.Values {
		if v.OrigUnit != "" {
			v.Value, v.Unit = v.OrigValue, v.OrigUnit
		}
		if !math.IsNaN(v.Value) && !math.IsInf(v.Value, 0) {
			sample.Values[v.Unit] = v.Value
		}
	}
	s.OnSample(name, sample)
}

// setting takes note of a line such as "pkg: example.com/codec".
func (s *Scanner) setting(fields []string) {
	for i := range len(fields) - 1 {
		if endsInWord(fields[:i]) {
			continue
		}
		value, single := fields[i+1], i+2 == len(fields)
		switch key := fields[i]; {
		case key == "pkg:" && single:
			s.Package = value
		case key == "side:" && (value == BaseSide || value == WorkSide):
			s.Side = value
		case key == "goos:" && single:
			s.Machine.GOOS = value
		case key == "goarch:" && single:
			s.Machine.GOARCH = value
		case key == "cpu:" && s.Machine.CPU == "" && s.Machine.GOARCH != "":
			s.Machine.CPU = strings.Join(fields[i+1:], " ")
		case key == "Unit" && (slices.Contains(fields, "better=higher") || slices.Contains(fields, "better=lower")):
			s.parse(fields[i:]...)
			if m := s.reader.Units().Get(value, "better"); m != nil {
				s.Better[value] = m.Value
			}
			return
		}
	}
}
