package test

import (
	"cmp"
	"slices"

	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/vet/output"
)

// A Result is what -format json prints.
type Result struct {
	saved.Header
	Findings []Finding `json:"findings"`
	Failed   []Test    `json:"failed"`
	// Excused tests failed while pools reused nothing, and passed when they did.
	Excused []Test `json:"excused,omitempty"`
	// Unfinished packages have tests that never ran under the check, because an
	// excused test ended the process.
	Unfinished []string `json:"unfinished,omitempty"`
	Pools      []Pool   `json:"pools"`

	dir string // the working folder
}

// Clean reports whether there is no finding and no failure.
func (r *Result) Clean() bool { return len(r.Findings) == 0 && len(r.Failed) == 0 }

// A Finding is one fault, with the first test that reached it.
type Finding struct {
	output.Finding
	Package string `json:"package,omitempty"`
	Test    string `json:"test,omitempty"`
}

// A Test has no name if its package failed outside any test.
type Test struct {
	Package string `json:"package"`
	Name    string `json:"test,omitempty"`
}

const syncPool = "sync.Pool"

// A Pool is one that the tests used. Its place is that of its New, or else of
// its first use.
type Pool struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Kind     string `json:"kind"` // "sync.Pool", or one of repool's with its name
	Type     string `json:"type"` // of its values; empty if it never had one
	Standard bool   `json:"standard"`
	Gets     int    `json:"gets"`
	Puts     int    `json:"puts"`
}

// pools adds up the tallies, with the user's pools first and Go's own last.
func (s *source) pools(tallies []tally) []Pool {
	index, distance := make(map[Pool]int), make(map[string]int)
	pools := []Pool{}
	for _, t := range tallies {
		at := t.place.site()
		key := Pool{File: s.short(at.file), Line: at.line, Kind: cmp.Or(t.pool, syncPool), Type: t.holds, Standard: s.standard(at)}
		i, ok := index[key]
		if !ok {
			i, index[key], pools = len(pools), len(pools), append(pools, key)
		}
		pools[i].Gets += t.gets
		pools[i].Puts += t.puts
		if key.Standard {
			distance[key.File] = 2
		} else if s.foreign(at) {
			distance[key.File] = 1
		}
	}
	slices.SortFunc(pools, func(a, b Pool) int {
		return cmp.Or(distance[a.File]-distance[b.File], cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Type, b.Type))
	})
	return pools
}
