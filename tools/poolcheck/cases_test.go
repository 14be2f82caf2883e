package poolcheck_test

import (
	"fmt"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/sketch"
	"github.com/repool/repool/tools/poolcheck"
)

// TestCases checks that the packages in testdata have a finding on each line
// that ends in "// want KIND", and on no other. Advice is checked only in the
// packages that are about it, so that the others can stay short.
func TestCases(t *testing.T) {
	t.Setenv("GOWORK", "off")
	dir, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	config := driver.Config{Dir: dir, Patterns: []string{"./..."}, Tests: true}
	wanted := func(p *packages.Package) bool { return !sketch.Modelled(p.PkgPath) }
	seen := make(map[finding.Kind]bool)
	err = config.Analyze(t.Context(), poolcheck.Analyzer, wanted, func(u *driver.Unit, diagnostics []analysis.Diagnostic) {
		at := func(pos token.Pos, kind string) string {
			p := u.Fset.Position(pos)
			return fmt.Sprintf("%s:%d: %s", config.Short(p.Filename), p.Line, kind)
		}
		want := make(map[string]bool)
		for _, file := range u.Syntax {
			for _, group := range file.Comments {
				for _, c := range group.List {
					if kind, ok := strings.CutPrefix(c.Text, "// want "); ok {
						want[at(c.Pos(), kind)] = true
					}
				}
			}
		}
		for _, d := range diagnostics {
			kind := finding.Kind(d.Category)
			if kind.Advice() && !slices.Contains([]string{"unbounded", "nonpointer", "repoolpools", "lib"}, u.Name) {
				continue
			}
			key := at(d.Pos, d.Category)
			if !want[key] {
				t.Errorf("%s is unexpected: %s", key, d.Message)
			}
			delete(want, key)
			seen[kind] = true
		}
		for _, key := range slices.Sorted(maps.Keys(want)) {
			t.Errorf("%s was not found", key)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range finding.Kinds {
		if !seen[kind] {
			t.Errorf("no case has a finding of kind %s", kind)
		}
	}
}
