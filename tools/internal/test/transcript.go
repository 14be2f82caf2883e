package test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// A transcript is what "go test" printed for one package.
type transcript struct {
	pkg    string
	raw    []byte // as printed
	text   []byte // the same, or with -json the text in its events
	ran    bool   // it has tests, and they were built
	failed bool
}

var (
	lastLine   = regexp.MustCompile(`^(ok  |FAIL|\?   )\t(\S+)(\t| \[(build|setup) failed\])`)
	failedTest = regexp.MustCompile(`(?m)^( *)--- FAIL: (\S+)`)
	verdict    = regexp.MustCompile(`(?m)^(PASS|FAIL)\r?$`)
)

// failedTests returns the names of the tests and subtests that failed.
func failedTests(text []byte) []string {
	var names []string
	for _, m := range failedTest.FindAllSubmatch(text, -1) {
		name := string(m[2])
		// An indented line that names no subtest is in some test's log.
		if (len(m[1]) == 0 || strings.Contains(name, "/")) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// crashed reports whether the test binary ended before it had run all its tests.
func (t *transcript) crashed() bool { return t.failed && !verdict.Match(t.text) }

// A splitter parts the output of "go test" into transcripts.
type splitter struct {
	json bool
	done func(*transcript)

	partial []byte                 // an unfinished line
	open    map[string]*transcript // by package with -json; else there is one
}

func (s *splitter) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if s.partial = append(s.partial, line...); line[len(line)-1] == '\n' {
			s.line(s.partial)
			s.partial = s.partial[:0]
		}
	}
	return len(p), nil
}

func (s *splitter) line(raw []byte) {
	event := struct{ Package, Action, Test, Output string }{}
	if !s.json || json.Unmarshal(raw, &event) != nil {
		event.Output = string(raw)
	}
	t := s.open[event.Package]
	if t == nil {
		t = new(transcript)
		s.open[event.Package] = t
	}
	t.raw, t.text = append(t.raw, raw...), append(t.text, event.Output...)
	m := lastLine.FindStringSubmatch(event.Output)
	if m != nil {
		t.pkg, t.failed, t.ran = m[2], m[1] == "FAIL", m[1] != "?   " && m[4] == ""
	}
	if !s.json && m != nil || s.json && event.Test == "" && slices.Contains([]string{"pass", "fail", "skip"}, event.Action) {
		delete(s.open, event.Package)
		s.done(t)
	}
}

// rest returns what belongs to no finished package, without the closing "FAIL".
func (s *splitter) rest() []byte {
	var rest []byte
	for _, t := range s.open {
		rest = append(rest, t.raw...)
	}
	return bytes.TrimSuffix(append(rest, s.partial...), []byte("FAIL\n"))
}
