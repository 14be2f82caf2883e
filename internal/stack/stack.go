// Package stack records where a user called a pool, for error messages.
package stack

import (
	"fmt"
	"runtime"
	"strings"
)

// module prefixes the names of repool's own functions.
const module = "github.com/repool/repool"

// A Trace is a call stack. It holds no pointers.
type Trace struct {
	pcs [24]uintptr
	n   int
}

// Capture records the stack of its caller.
func Capture() Trace {
	var t Trace
	t.n = runtime.Callers(2, t.pcs[:])
	return t
}

// String prints the stack as a panic does, indented. It begins at the user's
// call: the library's frames above that are left out.
func (t Trace) String() string {
	var b strings.Builder
	frames := runtime.CallersFrames(t.pcs[:t.n])
	for more := t.n > 0; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if f.Function == "runtime.goexit" || b.Len() == 0 && inLibrary(f) {
			continue
		}
		fmt.Fprintf(&b, "\t%s\n\t\t%s:%d\n", f.Function, f.File, f.Line)
	}
	if b.Len() == 0 {
		return "\t(inside repool)\n"
	}
	return b.String()
}

func inLibrary(f runtime.Frame) bool {
	rest, ok := strings.CutPrefix(f.Function, module)
	return ok && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "/")) &&
		!strings.HasPrefix(rest, "/examples/") && !strings.HasSuffix(f.File, "_test.go")
}
