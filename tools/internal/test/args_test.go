package test

import (
	"strings"
	"testing"
)

func TestCommandLine(t *testing.T) {
	for given, want := range map[string]string{
		"":                              "-args",
		"-run A -v ./a ./b":             "-run=A -v=true ./a ./b -args",
		"./a --count 3 -test.short ./b": "-count=3 -short=true ./a ./b -args",
		"./a -update yes -v":            "-v=true ./a -args -update yes",
		"./a -args -v x":                "./a -args -v x",
		"./a -- -v":                     "./a -args -- -v",
		"-run -v":                       "-run=-v -args",
	} {
		args, err := parseArgs(strings.Fields(given))
		got := strings.NewReplacer("test -count=1 -vet=off -gcflags=all=-d=checkptr=0 ", "", "-trimpath=false ", "").Replace(strings.Join(args.line(), " "))
		if err != nil || got != want {
			t.Errorf("%q: got %q (%v), want %q", given, got, err, want)
		}
	}
}
