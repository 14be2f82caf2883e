package test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// again returns the arguments that run some of the packages once more, and leave
// the first run's files as they are.
func (s *session) again(packages ...string) testArgs {
	args := s.args.without(outputFlags...)
	if !slices.Contains(packages, "command-line-arguments") { // the user named files
		args.packages = packages
	}
	return args
}

// judge decides which failures count. A test may fail only because watched pools
// reuse nothing, so each failed package runs again, whole, with pools as usual.
func (s *session) judge(ctx context.Context, failed []*transcript) error {
	if failed == nil {
		return nil
	}
	first := make(map[string]*transcript)
	var packages []string
	for _, t := range failed {
		first[t.pkg], packages = t, append(packages, t.pkg)
	}
	var cutShort []*transcript
	err := s.goTest(ctx, s.again(packages...), false, func(second *transcript) {
		t := first[second.pkg]
		if t == nil {
			s.print(second.raw)
			return
		}
		s.compare(t, second)
		if t.crashed() && !second.crashed() || s.args.on("failfast") && !second.failed {
			cutShort = append(cutShort, t)
		}
	})
	for _, t := range cutShort {
		if err == nil {
			err = s.finish(ctx, t)
		}
	}
	return err
}

// compare records and prints the failures of a package that ran twice.
func (s *session) compare(watched, usual *transcript) {
	if s.args.on("v") && !s.args.on("json") {
		s.print(watched.raw)
		s.print([]byte("=== Again, with pools that reuse values\n"))
	}
	names, failed := failedTests(usual.text), usual.failed
	// A race is a fault even if it does not come again.
	repeated := len(readRaces(usual)) > 0
	for _, r := range readRaces(watched) {
		if r.atPut() || repeated {
			continue
		}
		if !s.args.on("v") && !s.args.on("json") {
			s.print(r.text)
		}
		if failed = true; r.test != "" && !slices.Contains(names, r.test) {
			names = append(names, r.test)
		}
	}
	if failed && !usual.failed {
		s.print(fmt.Appendf(nil, "FAIL\t%s\n", usual.pkg))
	} else {
		s.print(usual.raw)
	}

	if failed && names == nil {
		names = []string{""}
	}
	for _, name := range names {
		s.result.Failed = append(s.result.Failed, Test{usual.pkg, name})
	}
	for _, name := range s.culprits(watched) {
		if !slices.Contains(names, name) && !slices.Contains(names, "") {
			s.result.Excused = append(s.result.Excused, Test{usual.pkg, name})
		}
	}
}

// expectedBack reports whether an incident is only a test's belief that Get
// returned what it had put, which with pools as usual it does.
func (s *session) expectedBack(in incident) bool {
	name, _, _ := strings.Cut(in.test, "/")
	return in.retaken && strings.HasSuffix(in.cause().file, "_test.go") && slices.Contains(s.result.Excused, Test{in.pkg, name})
}

// culprits returns the top-level tests that failed, or that ended the process.
func (s *session) culprits(t *transcript) []string {
	names := slices.DeleteFunc(failedTests(t.text), func(name string) bool { return strings.Contains(name, "/") })
	if last := s.logs.lastTest[t.pkg]; t.crashed() && last != "" && !slices.Contains(names, last) {
		names = append(names, last)
	}
	return names
}

// finish watches the tests of a package that an excused test kept from running.
func (s *session) finish(ctx context.Context, t *transcript) error {
	const mostRuns = 8
	var skip []string
	if pattern := s.args.get("skip"); pattern != "" {
		skip = append(skip, pattern)
	}
	pkg := t.pkg
	for range mostRuns {
		culprits := s.culprits(t)
		if len(culprits) == 0 {
			break
		}
		for _, name := range culprits {
			skip = append(skip, "^"+regexp.QuoteMeta(name)+"$")
		}
		args := s.again(pkg).with("failfast", "false").with("skip", strings.Join(skip, "|"))
		delete(s.logs.lastTest, pkg)
		if err := s.goTest(ctx, args, true, func(next *transcript) { t = next }); err != nil {
			return err
		}
		if !t.crashed() {
			return nil
		}
	}
	s.result.Unfinished = append(s.result.Unfinished, pkg)
	return nil
}
