package result

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ParseVariants reads the value of -compare.
func ParseVariants(list string) ([]string, error) {
	var words []string
	for word := range strings.SplitSeq(list, ",") {
		// go test writes a space in a name as an underscore.
		word = strings.Join(strings.Fields(word), "_")
		if rest := strings.TrimPrefix(word, "Benchmark"); rest != "" {
			word = rest
		}
		if slices.Contains(words, word) {
			return nil, fmt.Errorf("-compare names %s twice", word)
		}
		if word != "" {
			words = append(words, word)
		}
	}
	if len(words) < 2 {
		return nil, errors.New("-compare needs two or more variants, as in -compare NoPool,Pool")
	}
	return words, nil
}

// A family is the benchmarks of one package whose names differ only in one word.
type family struct{ pkg, before, after string }

// PairVariants finds the benchmarks whose names differ only in having one of the
// words, and pairs each with the one that has the first word. It returns their
// places in r.Benchmarks, and warns of those that lack a counterpart.
func (r *Result) PairVariants(words []string) ([][2]int, error) {
	// The strictest way of matching that finds every word is the one meant.
	var missing []string
	for _, m := range []matcher{{words, false, true}, {words, true, true}, {words, false, false}, {words, true, false}} {
		order, members := m.families(r.Benchmarks)
		paired := make([]bool, len(words))
		var pairs [][2]int
		for _, f := range order {
			for w, b := range members[f] {
				if a := members[f][0]; w > 0 && a >= 0 && b >= 0 {
					pairs = append(pairs, [2]int{a, b})
					paired[w] = true
				}
			}
		}
		var lacking []string
		for w := 1; w < len(words); w++ {
			if !paired[w] {
				lacking = append(lacking, words[w])
			}
		}
		if lacking == nil {
			r.warnOfGaps(words, order, members, pairs)
			return pairs, nil
		}
		if missing == nil || len(lacking) < len(missing) {
			missing = lacking
		}
	}
	return nil, fmt.Errorf("no two benchmarks differ only in %s and %s; the benchmarks are %s", words[0], missing[0], r.someNames())
}

// warnOfGaps warns of a variant that is compared with nothing, and of a family
// with fewer variants than another has.
func (r *Result) warnOfGaps(words []string, order []family, members map[family][]int, pairs [][2]int) {
	dealtWith := map[int]bool{}
	for _, p := range pairs {
		dealtWith[p[0]], dealtWith[p[1]] = true, true
	}
	absent := func(f family) (list []string) {
		for w, b := range members[f] {
			if b < 0 {
				list = append(list, words[w])
			}
		}
		return list
	}
	fewest := len(words)
	for _, f := range order {
		fewest = min(fewest, len(absent(f)))
	}
	for _, f := range order {
		lacks := absent(f)
		if first := members[f][0]; first >= 0 && len(lacks) < len(words)-1 {
			if len(lacks) > fewest {
				r.Warnf("%s exists on one side only: it has no variant %s", r.Benchmarks[first].label(), strings.Join(lacks, " or "))
			}
			continue
		}
		for _, b := range members[f] {
			if b >= 0 && !dealtWith[b] {
				dealtWith[b] = true
				r.Warnf("%s exists on one side only, so it is not compared: it has no variant %s", r.Benchmarks[b].label(), strings.Join(lacks, " or "))
			}
		}
	}
}

func (r *Result) someNames() string {
	const most = 12
	var names []string
	for _, b := range r.Benchmarks[:min(most, len(r.Benchmarks))] {
		names = append(names, b.Name)
	}
	if more := len(r.Benchmarks) - most; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

// A matcher finds words in names.
type matcher struct {
	words      []string
	anyCase    bool
	wholeWords bool
}

// families returns the families in order, and for each the place of the
// benchmark with each word, or -1.
func (m matcher) families(benchmarks []*Benchmark) ([]family, map[family][]int) {
	var order []family
	members := map[family][]int{}
	for b, benchmark := range benchmarks {
		name, suffix := benchmark.Stem(), benchmark.Name[len(benchmark.Stem()):]
		name = strings.TrimPrefix(name, "Benchmark")
		covered := 0 // NoPool holds Pool, but is not a variant of it
		for at := range name {
			w := m.longestAt(name, at)
			if w < 0 || at+len(m.words[w]) <= covered {
				continue
			}
			covered = at + len(m.words[w])
			f := family{benchmark.Package + " " + benchmark.Side + " " + benchmark.Config, name[:at], name[covered:] + suffix}
			if members[f] == nil {
				order = append(order, f)
				members[f] = slices.Repeat([]int{-1}, len(m.words))
			}
			members[f][w] = b
		}
	}
	return order, members
}

// longestAt returns the longest word that starts at name[at], or -1.
func (m matcher) longestAt(name string, at int) int {
	best := -1
	for w, word := range m.words {
		end := at + len(word)
		switch {
		case end > len(name), best >= 0 && len(word) <= len(m.words[best]):
		case m.wholeWords && (!wordEdge(name, at) || !wordEdge(name, end)):
		case name[at:end] == word, m.anyCase && strings.EqualFold(name[at:end], word):
			best = w
		}
	}
	return best
}

// wordEdge reports whether a word may start or end before name[at]. The words of
// JSONEncode_v2/size=10 are JSON, Encode, v, 2, size and 10.
func wordEdge(name string, at int) bool {
	if at == 0 || at == len(name) {
		return true
	}
	left, _ := utf8.DecodeLastRuneInString(name[:at])
	right, size := utf8.DecodeRuneInString(name[at:])
	next, _ := utf8.DecodeRuneInString(name[at+size:])
	if unicode.IsLetter(left) && unicode.IsLetter(right) {
		return unicode.IsUpper(right) && (!unicode.IsUpper(left) || unicode.IsLower(next))
	}
	return !unicode.IsDigit(left) || !unicode.IsDigit(right)
}

// Stem returns the name without the suffix that -cpu gave it.
func (b *Benchmark) Stem() string { return strings.TrimSuffix(b.Name, ProcsSuffix(b.Procs)) }

// ProcsSuffix returns what go test adds to a name at that GOMAXPROCS.
func ProcsSuffix(procs int) string {
	if procs <= 1 {
		return ""
	}
	return fmt.Sprintf("-%d", procs)
}
