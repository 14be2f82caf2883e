package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`(?s)^1000 requests shared [1-8] connections.*1000 more requests.*found [1-8] dead`)
	if !want.MatchString(out.String()) {
		t.Errorf("want %v in:\n%s", want, &out)
	}
}
