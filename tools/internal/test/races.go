package test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A race is one report of the race detector.
type race struct {
	pkg             string
	text            []byte
	address         int
	access, earlier stack
	wrote           bool   // the earlier access
	test            string // the next to fail, or ""
}

var (
	raceReport = regexp.MustCompile(`(?s)={18}\r?\nWARNING: DATA RACE\r?\n(.*?)={18}\r?\n`)
	raceFrame  = regexp.MustCompile(`(?m)^  (\S.*)\(\)\n +(.*):(\d+)`)
)

// readRaces returns the reports in the output of a package's tests.
func readRaces(t *transcript) []race {
	text := t.text
	var races []race
	for _, at := range raceReport.FindAllSubmatchIndex(text, -1) {
		r := race{pkg: t.pkg, text: text[at[0]:at[1]]}
		access, rest, _ := strings.Cut(strings.ReplaceAll(string(text[at[2]:at[3]]), "\r", ""), "\n\n")
		earlier, _, _ := strings.Cut(rest, "\n\n")
		_, _ = fmt.Sscanf(access, "Write at %v", &r.address) // only a write can be a Put's
		r.access, r.earlier = readRaceStack(access), readRaceStack(earlier)
		r.wrote = strings.HasPrefix(earlier, "Previous write") || strings.HasPrefix(earlier, "Previous atomic write")
		if m := failedTest.FindSubmatch(text[at[1]:]); m != nil {
			r.test = string(m[2])
		}
		races = append(races, r)
	}
	return races
}

func readRaceStack(text string) stack {
	var s stack
	for _, m := range raceFrame.FindAllStringSubmatch(text, -1) {
		line, _ := strconv.Atoi(m[3]) // it is digits
		s = append(s, frame{m[1], m[2], line})
	}
	return s
}

// atPut reports whether the access is the write that a watched Put pretends.
func (r race) atPut() bool { return len(r.access) > 0 && r.access[0].inWatch() }

// explain gives each incident of the kind racingUse the stack that only the race
// detector knows, from the races at Puts.
func explain(incidents []incident, races []race) []incident {
	var all []incident
	for _, in := range incidents {
		explained := false
		for _, r := range races {
			if in.kind == racingUse && (in.pkg == r.pkg || in.pkg == "") && in.address <= r.address && r.address < in.address+in.size {
				in.use, in.wrote, explained = r.earlier, r.wrote, true
				all = append(all, in)
			}
		}
		if !explained {
			all = append(all, in)
		}
	}
	return all
}
