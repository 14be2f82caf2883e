package result

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/saved"
)

// Load returns the result that a file holds: one that repool bench saved, or the
// output of go test -bench, which has samples but compares nothing yet.
func Load(f *saved.File) (*Result, error) {
	if f.Command == "" {
		return readText(f.Name, f.Data)
	}
	r, err := saved.Decode[Result](f)
	if err != nil {
		return nil, err
	}
	if r.Rows == nil || slices.Contains(r.Benchmarks, nil) {
		return nil, fmt.Errorf(`%s is not a valid result of repool bench: "results" is missing, or a benchmark is null`, f.Name)
	}
	return r, nil
}

func (r *Result) side(side string) []*Benchmark {
	return slices.DeleteFunc(slices.Clone(r.Benchmarks), func(b *Benchmark) bool { return b.Side != side })
}

// CompareVariants returns the comparison of the variants among r's benchmarks.
func (r *Result) CompareVariants(words []string) (*Result, error) {
	out := New()
	out.A, out.B = words[0], strings.Join(words[1:], ", ")
	out.Machine, out.Benchmarks = r.Machine, r.Benchmarks
	maps.Copy(out.Better, r.Better)
	out.Warnings = append(out.Warnings, r.Warnings...)
	pairs, err := out.PairVariants(words)
	if err != nil {
		return nil, err
	}
	out.addRows(pairs)
	out.WarnOfDoubts()
	out.Warnings = distinct(out.Warnings)
	return out, nil
}

// SideBySide compares the benchmarks of b with those of the same name in a. Of a
// result that has two sides itself, it takes the working tree.
func SideBySide(a, b *Result, nameA, nameB string) (*Result, error) {
	out := New()
	out.A, out.B, out.Machine = nameA, nameB, b.Machine
	maps.Copy(out.Better, a.Better)
	maps.Copy(out.Better, b.Better)
	latest := func(r *Result, side string) []*Benchmark {
		out.Warnings = append(out.Warnings, r.Warnings...)
		var list []*Benchmark
		for _, benchmark := range r.Benchmarks {
			if benchmark.Side != BaseSide && len(benchmark.Samples) > 0 {
				relabelled := *benchmark
				relabelled.Side = side
				list = append(list, &relabelled)
			}
		}
		return list
	}
	before, after := latest(a, BaseSide), latest(b, WorkSide)
	x, y := a.Machine.CPU, b.Machine.CPU
	otherCPU := x != y && x != "" && y != ""
	out.compareSets(before, after, otherCPU)
	if len(out.Rows) == 0 {
		why := out.Warnings[:min(len(out.Warnings), 6)]
		return nil, fmt.Errorf("%s and %s have no benchmark in common:\n%s", nameA, nameB, strings.Join(why, "\n"))
	}
	if otherCPU {
		out.Warnf("the sides ran on different processors: %s and %s", x, y)
	}
	out.Warnings = distinct(out.Warnings)
	return out, nil
}

// compareSets makes before and after the benchmarks of r, and compares them.
func (r *Result) compareSets(before, after []*Benchmark, otherCPU bool) {
	r.Benchmarks = slices.Concat(before, after)
	partner := slices.Repeat([]int{-1}, len(r.Benchmarks))
	stems := stems(before, after, otherCPU)
	// A paste may lack its "pkg:" line, and another machine gives another suffix.
	for _, key := range []func(*Benchmark) string{
		func(b *Benchmark) string { return b.Package + " " + b.Name + " " + b.Config },
		func(b *Benchmark) string { return b.Name + " " + b.Config },
		func(b *Benchmark) string { return b.Package + " " + stems[b] + " " + b.Config },
		func(b *Benchmark) string { return stems[b] + " " + b.Config },
	} {
		places := map[string][]int{}
		for i, b := range r.Benchmarks {
			places[key(b)] = append(places[key(b)], i)
		}
		for _, p := range places {
			if len(p) == 2 && p[0] < len(before) && p[1] >= len(before) {
				if x, y := r.Benchmarks[p[0]].Package, r.Benchmarks[p[1]].Package; x == y || x == "" || y == "" {
					partner[p[0]], partner[p[1]] = p[1], p[0]
				}
			}
		}
	}
	var pairs [][2]int
	renamed := ""
	for i, b := range r.Benchmarks {
		switch {
		case partner[i] < 0 && i < len(before):
			r.WarnOneSide(withNote(b.Name, b.Config), r.A)
		case partner[i] < 0:
			r.WarnOneSide(withNote(b.Name, b.Config), r.B)
		case i < len(before):
			pairs = append(pairs, [2]int{i, partner[i]})
			if other := r.Benchmarks[partner[i]].Name; other != b.Name {
				renamed = cmp.Or(renamed, other+" is compared with "+b.Name)
			}
		}
	}
	if renamed != "" {
		r.Warnf("the sides may differ in GOMAXPROCS: %s", renamed)
	}
	r.addRows(pairs)
}

// WarnOneSide warns of a benchmark that only one side has.
func (r *Result) WarnOneSide(name, side string) {
	r.Warnf("%s exists on one side only, so it is not compared: it is only in %s", name, side)
}

func (r *Result) addRows(pairs [][2]int) {
	few := false
	for _, p := range pairs {
		for _, unit := range SharedUnits(r.Benchmarks[p[0]].Samples, r.Benchmarks[p[1]].Samples) {
			row := r.Compare(p[0], p[1], unit, 0)
			few = few || row.Rounds < 4
			r.Rows = append(r.Rows, row)
		}
	}
	if few {
		r.Warnf("a verdict needs at least 4 samples a side; run go test with -count 10")
	}
}

func distinct(list []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(s string) bool {
		repeated := seen[s]
		seen[s] = true
		return repeated
	})
}
