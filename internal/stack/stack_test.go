package stack

import (
	"runtime"
	"strings"
	"testing"
)

func TestTraceBeginsAtTheCaller(t *testing.T) {
	got := Capture().String()
	if !strings.HasPrefix(got, "\t"+module+"/internal/stack.TestTraceBeginsAtTheCaller\n") || strings.Contains(got, "goexit") {
		t.Errorf("got:\n%s", got)
	}
	if got := (Trace{}).String(); !strings.Contains(got, "inside repool") {
		t.Errorf("an empty trace prints %q", got)
	}
}

func TestInLibrary(t *testing.T) {
	for function, want := range map[string]bool{
		module + ".(*BufferPool).Put": true,
		module + "/iopool.Copy":       true,
		module + "s/app.main":         false,
		"main.main":                   false,
	} {
		if got := inLibrary(runtime.Frame{Function: function, File: "x.go"}); got != want {
			t.Errorf("inLibrary(%s) = %v", function, got)
		}
	}
}
