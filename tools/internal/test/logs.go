package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// logs is what the test binaries of a run wrote. Package watch gives the format.
type logs struct {
	processes int
	incidents []incident
	tallies   []tally
	lastTest  map[string]string // the last top-level test that began, by package
}

// The kinds of incident.
const (
	lateUse   = "use"
	racingUse = "race" // before the Put, but nothing orders it so
	secondPut = "put"
)

// An incident is one misuse of memory that a Put gave back.
type incident struct {
	kind          string
	wrote         bool
	pkg, test     string
	pool, holds   string // the name of one of repool's pools, and the type of its values
	route         []step // from the value to the memory, if it is not sure to own that
	use, put, get stack
	address, size int  // of a racingUse
	retaken       bool // a Get followed the Put
}

// A step is a field that leads to memory.
type step struct {
	pkg, typ, field string
	inElement       bool // the way to it leads through a slice or an array
}

type tally struct {
	pool, holds string
	place       stack
	gets, puts  int
}

// read adds the logs in a folder, and removes them.
func (l *logs) read(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := l.parse(string(text)); err != nil {
			return err
		}
		if err := os.Remove(file); err != nil {
			return err
		}
	}
	return nil
}

func (l *logs) parse(text string) error {
	pkg := ""
	for line := range strings.Lines(text) {
		if !strings.HasSuffix(line, "\n") {
			break // the process was killed
		}
		switch f := unquoteAll(line); {
		case len(f) == 1 && f[0] == "start":
			l.processes++
		case len(f) == 2 && f[0] == "package":
			pkg = f[1]
		case len(f) == 2 && f[0] == "test":
			l.lastTest[pkg] = f[1]
		case len(f) == 6 && f[0] == "pool":
			l.tallies = append(l.tallies, tally{f[1], f[2], parseStack(f[3]), atoi(f[4]), atoi(f[5])})
		case len(f) == 11:
			in := incident{
				kind: f[0], wrote: f[0] == "write", pkg: pkg, test: f[1], pool: f[2], holds: f[3],
				route: parseRoute(f[4]), use: parseStack(f[5]), put: parseStack(f[6]), get: parseStack(f[7]),
				address: atoi(f[8]), size: atoi(f[9]), retaken: f[10] == "true",
			}
			if in.kind == "read" || in.kind == "write" {
				in.kind = lateUse
			}
			l.incidents = append(l.incidents, in)
		default:
			return fmt.Errorf("a test's log has a line that makes no sense: %.80q", line)
		}
	}
	return nil
}

func unquoteAll(line string) (fields []string) {
	for {
		quoted, err := strconv.QuotedPrefix(line)
		if err != nil {
			return fields
		}
		field, _ := strconv.Unquote(quoted) // it was just checked
		fields, line = append(fields, field), line[len(quoted):]
	}
}

func atoi(s string) int {
	n, _ := strconv.Atoi(s) // package watch wrote it
	return n
}

func parseStack(text string) (s stack) {
	for line := range strings.SplitSeq(text, "\n") {
		if f := strings.Split(line, "\t"); len(f) == 3 {
			s = append(s, frame{f[0], f[1], atoi(f[2])})
		}
	}
	return s
}

func parseRoute(text string) (route []step) {
	inElement := false
	for line := range strings.SplitSeq(text, "\n") {
		inElement = inElement || line == "[]"
		if f := strings.Split(line, "\t"); len(f) == 3 {
			route = append(route, step{f[0], f[1], f[2], inElement})
		}
	}
	return route
}
