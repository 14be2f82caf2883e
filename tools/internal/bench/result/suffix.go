package result

import (
	"maps"
	"path"
	"regexp"
	"strings"
)

var (
	numbered = regexp.MustCompile(`^(.+)-([1-9]\d{0,2})$`)
	hasValue = regexp.MustCompile(`=|(^|[-_])\d+$`)
)

// stems returns the names of two sets of benchmarks without the suffix that go
// test adds for GOMAXPROCS. At 1 it adds none, so the 256 of "Fill/size-256" may
// be a part of the name. It is taken off only on evidence that it is not.
func stems(before, after []*Benchmark, otherCPU bool) map[*Benchmark]string {
	all := map[*Benchmark]string{}
	for _, sets := range [][2][]*Benchmark{{before, after}, {after, before}} {
		// The other set shows what its names are if it has no suffix, or a sure one.
		known := map[string]bool{}
		for _, name := range stemsOf(sets[1], false, nil) {
			known[name] = true
		}
		maps.Copy(all, stemsOf(sets[0], otherCPU, known))
	}
	return all
}

// stemsOf takes off a number that ends every name, if that is sure already or
// the names show it: one is known without the number, or has a value before it,
// or they end in different words. A function's own name never ends in one.
func stemsOf(set []*Benchmark, sure bool, known map[string]bool) map[*Benchmark]string {
	whole, cut := map[*Benchmark]string{}, map[*Benchmark]string{}
	numbers, words := map[string]bool{}, map[string]bool{}
	for _, b := range set {
		whole[b] = b.Name
		m := numbered.FindStringSubmatch(b.Name)
		if m == nil {
			continue
		}
		stem, word := m[1], path.Base(m[1])
		cut[b], numbers[m[2]], words[word] = stem, true, true
		if !strings.Contains(stem, "/") {
			whole[b], sure = stem, true
		}
		sure = sure || known[stem] || hasValue.MatchString(word)
	}
	if len(cut) == len(set) && len(numbers) == 1 && (sure || len(words) > 1) {
		return cut
	}
	return whole
}
