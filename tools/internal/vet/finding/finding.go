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

var descriptions = map[Kind]struct{ summary, harm, remedy string }{
	Escape: {
		"Pooled storage outlives its Put",
		"Pooled storage is returned, stored or sent, and also goes back to its pool. Its next user overwrites it.",
		"Use a copy, or leave the Put to whoever uses the storage last.",
	},
	UseAfterPut: {
		"A value is read or written after its Put",
		"A value is used after it has gone back to its pool, when another goroutine may have it.",
		"Move the Put after the last use, or copy what is needed first.",
	},
	DoublePut: {
		"A value is put twice",
		"A value goes back to its pool twice, so two users can get it at once.",
		"Put it once on each path, deferred calls included.",
	},
	MissingReset: {
		"The last user's data is visible",
		"One user of a pooled value leaves data in it, and the next one relies on it or can see it.",
		"Reset every field before each Put, or after each Get.",
	},
	UnboundedSize: {
		"Growable storage goes back with no cap",
		"Storage that grows with its input is kept whatever its size, so one large use can pin memory for good.",
		"Skip the Put when the capacity is over a limit, or use a repool pool.",
	},
	NonPointer: {
		"Put allocates each time",
		"A slice or a struct is put in a sync.Pool, which allocates to make an interface of it.",
		"Pool a pointer, or use a repool pool.",
	},
	Ineffective: {
		"The pool cannot help",
		"The pool is always empty, or the costly part of its values is allocated anew at each use.",
		"Keep the pool for long, give each value back promptly, and keep its storage with it.",
	},
	WrongShape: {
		"Get assumes a type or length that New or a Put does not supply",
		"The code after Get panics or misbehaves on a value that New makes or that a Put gives back.",
		"Make New, Get and Put agree on one type and size.",
	},
	Leak: {
		"A lease is not ended on some path",
		"A resource is acquired and never given back, so its pool loses a place for good.",
		"Defer the lease's Release, or use the pool's Do method.",
	},
	Misconfigured: {
		"A repool pool would panic at first use",
		"The fields of a pool contradict each other, or lack what its type of value needs.",
		"Set the field that the message names.",
	},
}

// Summary says in a few words what the kind means.
func (k Kind) Summary() string { return descriptions[k].summary }

// Harm says in full what goes wrong.
func (k Kind) Harm() string { return descriptions[k].harm }

// Remedy says what mends most faults of the kind.
func (k Kind) Remedy() string { return descriptions[k].remedy }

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
