package test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/repool/repool/tools/internal/test/patch"
)

// The flags of "go test". Any other is for the test binary.
var (
	switches = strings.Fields(`a artifacts asan benchmem buildvcs c cover failfast fullpath json linkshared
		modcacherw msan n race short trimpath v work x`)
	// outputFlags name a file that a run writes.
	outputFlags = strings.Fields("blockprofile coverprofile cpuprofile memprofile mutexprofile o trace")
	valueFlags  = append(strings.Fields(`C asmflags bench benchtime blockprofilerate buildmode compiler count
		covermode coverpkg cpu exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list
		memprofilerate mod modfile mutexprofilefraction outputdir overlay p parallel pgo pkgdir run shuffle skip
		tags timeout toolexec vet`), outputFlags...)
)

// A goFlag is one flag of "go test".
type goFlag struct{ name, value string }

// testArgs is a command line of "go test".
type testArgs struct {
	defaults []goFlag // from GOFLAGS
	flags    []goFlag
	packages []string
	binary   []string // for the test binary
}

// parseArgs sorts arguments as "go test" does. The flags that own names are
// taken as if they were its too.
func parseArgs(args []string, own ...string) (testArgs, error) {
	var a testArgs
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		switch {
		case arg == "--":
			a.binary = slices.Concat(a.binary, []string{arg}, args)
			return a, nil
		case !strings.HasPrefix(arg, "-") && a.binary == nil:
			a.packages = append(a.packages, arg)
		case !strings.HasPrefix(arg, "-"):
			a.binary = append(a.binary, arg)
		case name == "args":
			a.binary = append(a.binary, args...)
			return a, nil
		case slices.Contains(switches, name):
			if !hasValue {
				value = "true"
			}
			a.flags = append(a.flags, goFlag{name, value})
		case slices.Contains(valueFlags, name) || slices.Contains(own, name):
			if !hasValue {
				if len(args) == 0 {
					return a, fmt.Errorf("%s needs a value", arg)
				}
				value, args = args[0], args[1:]
			}
			a.flags = append(a.flags, goFlag{name, value})
		default:
			a.binary = append(a.binary, arg)
		}
	}
	return a, nil
}

// get returns the value of a flag, or "".
func (a testArgs) get(name string) string {
	for _, f := range slices.Backward(slices.Concat(a.defaults, a.flags)) {
		if f.name == name {
			return f.value
		}
	}
	return ""
}

// on reports whether a switch is on.
func (a testArgs) on(name string) bool {
	on, _ := strconv.ParseBool(a.get(name)) // "go test" refuses a bad one
	return on
}

// with returns the arguments with one more flag.
func (a testArgs) with(name, value string) testArgs {
	a.flags = append(slices.Clip(a.flags), goFlag{name, value})
	return a
}

// without returns the arguments without the named flags.
func (a testArgs) without(names ...string) testArgs {
	a.flags = slices.DeleteFunc(slices.Clone(a.flags), func(f goFlag) bool { return slices.Contains(names, f.name) })
	return a
}

// check refuses the flags with which no pool would be watched.
func (a testArgs) check() error {
	switch {
	case a.on("c") || a.on("n"):
		return errors.New("-c and -n run no tests, so there is nothing to check")
	case a.get("race") != "" && !a.on("race"):
		return errors.New("-race=false: the check needs the race detector")
	case a.get("toolexec") != "":
		return errors.New("-toolexec is set, and the check needs that flag for itself")
	}
	return nil
}

// line returns the arguments of the go command, with more flags after the user's.
func (a testArgs) line(more ...string) []string {
	// A cached result would watch nothing, and "go vet" has no part in the check.
	line := []string{"test", "-count=1", "-vet=off", "-gcflags=all=" + patch.NoCheckptr}
	overridden := slices.DeleteFunc(slices.Clone(a.defaults), func(f goFlag) bool {
		return f.name != "count" && f.name != "vet" && f.name != "gcflags"
	})
	for _, f := range slices.Concat(overridden, a.flags) {
		line = append(line, "-"+f.name+"="+f.value)
	}
	// Stacks must name files that can be read.
	return slices.Concat(line, more, []string{"-trimpath=false"}, a.packages, []string{"-args"}, a.binary)
}
