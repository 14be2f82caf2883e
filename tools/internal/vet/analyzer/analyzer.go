// Package analyzer puts the checks together as one analysis.Analyzer.
package analyzer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/check"
	"github.com/repool/repool/tools/internal/vet/check/arena"
	"github.com/repool/repool/tools/internal/vet/check/cost"
	"github.com/repool/repool/tools/internal/vet/check/handler"
	"github.com/repool/repool/tools/internal/vet/check/lease"
	"github.com/repool/repool/tools/internal/vet/check/lifetime"
	"github.com/repool/repool/tools/internal/vet/check/reset"
	"github.com/repool/repool/tools/internal/vet/check/shape"
	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/fix"
	"github.com/repool/repool/tools/internal/vet/ignore"
	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/model"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// checks lists the families of faults that show on paths.
var checks = []check.Check{lifetime.Check, reset.Check, shape.Check, cost.Check, lease.Check, arena.Check, handler.Check}

// New returns the analyzer. Once ctx is done, its runs end with ctx's error.
func New(ctx context.Context) *analysis.Analyzer {
	kinds := finding.Kinds
	a := &analysis.Analyzer{
		Name:      "poolcheck",
		Doc:       "find misuse of sync.Pool and of repool's pools and leases",
		URL:       "https://github.com/repool/repool/blob/main/docs/vet.md",
		Requires:  []*analysis.Analyzer{inspect.Analyzer},
		FactTypes: []analysis.Fact{new(sketch.Fact)},
		Run:       func(pass *analysis.Pass) (any, error) { return nil, run(ctx, pass, kinds) },
	}
	a.Flags.Func("kinds", "comma-separated `list` of the kinds to report (default all)", func(list string) error {
		chosen, err := finding.ParseKinds(list)
		if err == nil {
			kinds = chosen
		}
		return err
	})
	return a
}

func run(ctx context.Context, pass *analysis.Pass, kinds []finding.Kind) error {
	files := pass.ResultOf[inspect.Analyzer].(*inspector.Inspector)
	inv := inventory.Take(pass.Fset, pass.Pkg, pass.TypesInfo, files)
	if len(inv.Pools) == 0 && model.Covers(pass.Pkg.Path()) {
		return nil // it has nothing to report, and nothing to tell others
	}
	pkg := sketch.Build(pass, inv)
	found := append(inv.Findings(), check.Run(ctx, pkg, checks...)...)
	pkg.Export()
	if len(found) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}

	slices.SortStableFunc(found, func(a, b finding.Finding) int { return cmp.Compare(a.Pos, b.Pos) })
	ignores := ignore.Find(pass.Fset, pass.Files...)
	for _, f := range found {
		reason, ignored := ignores[ignore.LineOf(pass.Fset, f.Pos)]
		if !slices.Contains(kinds, f.Kind) || reason != "" {
			continue
		}
		if ignored {
			f.Remedy += "; " + ignore.Directive + " needs a reason"
		}
		d := analysis.Diagnostic{
			Pos:            f.Pos,
			Category:       string(f.Kind),
			Message:        fmt.Sprintf("%s (%s)", f.Message(), f.Kind),
			SuggestedFixes: fix.Suggest(pass, files.Root(), &f),
		}
		for _, p := range f.Places {
			if p.Pos.IsValid() {
				d.Related = append(d.Related, analysis.RelatedInformation{Pos: p.Pos, Message: p.What})
			}
		}
		pass.Report(d)
	}
	return nil
}
