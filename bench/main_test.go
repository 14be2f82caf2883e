package main

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

// Whether a target is met is a matter for the command, not for a test.
func TestRunPrintsRatios(t *testing.T) {
	var out bytes.Buffer
	status := run([]string{"-run", "^Memory/dirty$", "-time", "1ms"}, &out, io.Discard)
	if missed := strings.Contains(out.String(), "MISSED"); missed != (status == 1) || status > 1 {
		t.Errorf("status %d after:\n%s", status, &out)
	}
	if !strings.Contains(out.String(), "target 1.25×") || strings.Contains(out.String(), "memory/batch") {
		t.Errorf("want the one workload and its target, got:\n%s", &out)
	}
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{"-run (": "missing closing", "-run nothing": "memory/batch", "memory": "with -run"} {
		var stderr bytes.Buffer
		if status := run(strings.Fields(args), io.Discard, &stderr); status != 2 || !strings.Contains(stderr.String(), want) {
			t.Errorf("bench %s: status %d, %q; want 2 and %q", args, status, &stderr, want)
		}
	}
}
