// Package finding names the kinds of fault, and describes one occurrence.
package finding

import (
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

// A Kind is a class of fault. Its text is part of the command's output.
type Kind string

// The kinds.
const (
	Escape        Kind = "escape"
	UseAfterPut   Kind = "use-after-put"
	DoublePut     Kind = "double-put"
	MissingReset  Kind = "missing-reset"
	UnboundedSize Kind = "unbounded-size"
	NonPointer    Kind = "non-pointer"
	Ineffective   Kind = "ineffective"
	WrongShape    Kind = "wrong-shape"
	Leak          Kind = "leak"
	Misconfigured Kind = "misconfigured"
)

// Kinds lists every kind.
var Kinds = []Kind{
	Escape, UseAfterPut, DoublePut, MissingReset, UnboundedSize,
	NonPointer, Ineffective, WrongShape, Leak, Misconfigured,
}

var summaries = map[Kind]string{
	Escape:        "Pooled storage outlives its Put",
	UseAfterPut:   "A value is read or written after its Put",
	DoublePut:     "A value is put twice",
	MissingReset:  "The last user's data is visible",
	UnboundedSize: "Growable storage goes back with no cap",
	NonPointer:    "Put allocates each time",
	Ineffective:   "The pool cannot help",
	WrongShape:    "Get assumes a type or length that New or a Put does not supply",
	Leak:          "A lease is not ended on some path",
	Misconfigured: "A repool pool would panic at first use",
}

// Summary says in a few words what the kind means.
func (k Kind) Summary() string { return summaries[k] }

// Advice reports whether the kind is about cost rather than corruption.
func (k Kind) Advice() bool { return k == UnboundedSize || k == NonPointer }

// ParseKinds reads a comma-separated list of kinds, in any letter case. The
// names "all", "faults" and "advice" stand for groups, and a leading "-" takes
// a name out. An empty list, or one that starts by taking out, starts from all.
func ParseKinds(list string) ([]Kind, error) {
	names := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' })
	if len(names) == 0 || strings.HasPrefix(names[0], "-") {
		names = slices.Insert(names, 0, "all")
	}
	chosen := make(map[Kind]bool)
	for _, name := range names {
		name, out := strings.CutPrefix(name, "-")
		known := false
		for _, k := range Kinds {
			if name == string(k) || name == "all" || name == "advice" && k.Advice() || name == "faults" && !k.Advice() {
				chosen[k], known = !out, true
			}
		}
		if !known {
			return nil, fmt.Errorf("unknown kind %q; the kinds are %v, and the groups all, faults and advice", name, Kinds)
		}
	}
	kinds := slices.DeleteFunc(slices.Clone(Kinds), func(k Kind) bool { return !chosen[k] })
	if len(kinds) == 0 {
		return nil, fmt.Errorf("%q leaves no kind to report", list)
	}
	return kinds, nil
}

// A Fix names a mechanical remedy. It is offered only if the source at the
// finding also has the plain form that makes the remedy certain.
type Fix uint8

// The remedies.
const (
	NoFix      Fix = iota
	CopyResult     // clone result number Finding.Operand of the return statement
	ResetOnGet     // call Reset after the Get
	ClearSlice     // clear the slice before it is truncated
	DropPut        // delete a Put that a deferred one repeats
	SwapDefers     // run the deferred use before the deferred Put
)

// A Place is a step that leads to a fault, such as the Get or the Put.
type Place struct {
	What string
	File string
	Line int
	Pos  token.Pos // valid only inside the package being analyzed
}

// A Finding is one fault in the package being analyzed.
type Finding struct {
	Kind    Kind
	Pos     token.Pos
	Problem string
	Remedy  string
	Places  []Place
	Fix     Fix
	Operand int
}

// Message joins the problem, the places and the remedy in one line.
func (f *Finding) Message() string {
	var places []string
	for _, p := range f.Places {
		places = append(places, fmt.Sprintf("%s at %s:%d", p.What, filepath.Base(p.File), p.Line))
	}
	if places == nil {
		return f.Problem + "; " + f.Remedy
	}
	return fmt.Sprintf("%s [%s]; %s", f.Problem, strings.Join(places, ", "), f.Remedy)
}
