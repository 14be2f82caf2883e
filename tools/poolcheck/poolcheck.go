// Package poolcheck defines an analyzer that finds misuse of sync.Pool and of
// repool's pools and leases.
//
// Each diagnostic's Category is its kind, which also ends its message:
//
//	escape          pooled storage outlives its Put
//	use-after-put   a value is read or written after its Put
//	double-put      a value is put twice
//	missing-reset   the last user's data is visible
//	unbounded-size  growable storage goes back with no cap
//	non-pointer     Put allocates each time
//	ineffective     the pool cannot help
//	wrong-shape     Get assumes a type or length that New or a Put does not supply
//	leak            a lease is not ended on some path
//	misconfigured   a repool pool would panic at first use
//
// The analyzer follows values through wrapper functions and methods, in other
// packages too, and is silent when unsure. A comment "//repool:ignore reason"
// silences its own line, or the next one if it stands alone.
package poolcheck

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/ignore"
	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
	"github.com/repool/repool/tools/internal/vet/trace"
)

// Analyzer reports every kind of fault, unless its -kinds flag says otherwise.
var Analyzer = New()

// New returns an analyzer like [Analyzer], with flags of its own. A driver can
// run only one of them at a time.
func New() *analysis.Analyzer {
	c := &checker{kinds: finding.Kinds}
	a := &analysis.Analyzer{
		Name:      "poolcheck",
		Doc:       "find misuse of sync.Pool and of repool's pools and leases",
		URL:       "https://github.com/repool/repool/blob/main/docs/vet.md",
		Requires:  []*analysis.Analyzer{inspect.Analyzer},
		FactTypes: []analysis.Fact{new(sketch.Fact)},
		Run:       c.run,
	}
	a.Flags.Func("kinds", "comma-separated `list` of the kinds to report (default all)", func(list string) error {
		kinds, err := finding.ParseKinds(list)
		if err == nil {
			c.kinds = kinds
		}
		return err
	})
	return a
}

type checker struct{ kinds []finding.Kind }

func (c *checker) run(pass *analysis.Pass) (any, error) {
	files := pass.ResultOf[inspect.Analyzer].(*inspector.Inspector)
	inv := inventory.Take(pass.Fset, pass.Pkg, pass.TypesInfo, files)
	if len(inv.Pools) == 0 && sketch.Modelled(pass.Pkg.Path()) {
		return nil, nil // it has nothing to report, and nothing to tell others
	}
	pkg := sketch.Build(pass, inv)
	found := append(inv.Findings(), trace.Check(pkg)...)
	pkg.Export()
	if len(found) == 0 {
		return nil, nil
	}

	slices.SortStableFunc(found, func(a, b finding.Finding) int { return cmp.Compare(a.Pos, b.Pos) })
	ignores := ignore.Find(pass.Fset, pass.Files...)
	for _, f := range found {
		reason, ignored := ignores[ignore.LineOf(pass.Fset, f.Pos)]
		if !slices.Contains(c.kinds, f.Kind) || reason != "" {
			continue
		}
		if ignored {
			f.Remedy += "; " + ignore.Directive + " needs a reason"
		}
		d := analysis.Diagnostic{
			Pos:            f.Pos,
			Category:       string(f.Kind),
			Message:        fmt.Sprintf("%s (%s)", f.Message(), f.Kind),
			SuggestedFixes: suggest(pass, files.Root(), &f),
		}
		for _, p := range f.Places {
			if p.Pos.IsValid() {
				d.Related = append(d.Related, analysis.RelatedInformation{Pos: p.Pos, Message: p.What})
			}
		}
		pass.Report(d)
	}
	return nil, nil
}
