//go:build repoolcheck

package resource_test

import (
	"fmt"
	"regexp"
	"runtime"
	"testing"
)

// here returns a pattern for the top frame of a stack taken on the caller's line.
func here() string {
	_, _, line, _ := runtime.Caller(1)
	return fmt.Sprintf(`at:\n\t[^\n]+\n\t\t[^\n]*/checked_test\.go:%d\n`, line)
}

func TestEndedLeaseNamesBothPlaces(t *testing.T) {
	for method, end := range map[string]func(lease) string{
		"Release": func(l lease) string { l.Release(); return here() },
		"Discard": func(l lease) string { l.Discard(); return here() },
		"Hijack":  func(l lease) string { l.Hijack().hijacked = true; return here() },
	} {
		run(t, config{Name: "db", Max: 1}, nil, func(r *rig) {
			l, taken := must(r.Acquire(r.Context())), here()
			ended := end(l)
			r.fill(1) // neither a later lease nor a later Release changes the record
			l.Release()
			want := regexp.MustCompile(`(?s)pool "db".*taken ` + taken + `.*ended by ` + method + ` ` + ended)
			for _, text := range []string{panicText(func() { l.Value() }), panicText(func() { l.Hijack() })} {
				if !want.MatchString(text) {
					r.Errorf("want %v in:\n%s", want, text)
				}
			}
		})
	}
}
