package vet

import (
	"bytes"
	"cmp"
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"

	"github.com/repool/repool/tools/internal/vet/analyzer"
	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/model"
	"github.com/repool/repool/tools/internal/vet/output"
)

// hasSummaries reports whether the analysis needs to look into a dependency.
func hasSummaries(p *packages.Package) bool { return !model.Covers(p.PkgPath) }

// check analyzes packages, and returns the findings in the order of the source.
func (s *session) check(ctx context.Context, config driver.Config) ([]output.Finding, error) {
	checks := analyzer.New(ctx)
	if err := checks.Flags.Set("kinds", s.kinds); err != nil {
		return nil, err
	}
	var found []output.Finding
	lines := make(map[string][][]byte)
	err := config.Analyze(ctx, checks, hasSummaries, func(u *driver.Unit, diagnostics []analysis.Diagnostic) {
		locate := func(pos token.Pos) output.Location {
			at := u.Fset.Position(pos)
			if lines[at.Filename] == nil {
				src, _ := config.ReadFile(at.Filename) // a //line comment may name a file that is gone
				lines[at.Filename] = bytes.Split(src, []byte("\n"))
			}
			l := output.Location{File: config.Short(at.Filename), Line: at.Line, Column: max(at.Column, 1), Path: at.Filename}
			if text := lines[at.Filename]; at.Line <= len(text) {
				l.Text = string(text[at.Line-1])
			}
			return l
		}
		for _, d := range diagnostics {
			f := output.Finding{
				Location: locate(d.Pos), Kind: finding.Kind(d.Category), Declaration: declarationAt(u.Syntax, d.Pos),
				Message: strings.TrimSuffix(d.Message, " ("+d.Category+")"),
			}
			for _, r := range d.Related {
				f.Related = append(f.Related, output.Related{Location: locate(r.Pos), Message: r.Message})
			}
			if len(d.SuggestedFixes) > 0 && u.Editable() {
				for _, e := range d.SuggestedFixes[0].TextEdits {
					f.Edits = append(f.Edits, edit.Replace(u.Fset, e.Pos, e.End, string(e.NewText)))
				}
				f.Fixable = true
			}
			found = append(found, f)
		}
	})
	order := func(a, b output.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Kind, b.Kind))
	}
	slices.SortStableFunc(found, order)
	return slices.CompactFunc(found, func(a, b output.Finding) bool { return order(a, b) == 0 }), err
}

// declarationAt names the function, or the package's variable or type, that has
// a position in it.
func declarationAt(files []*ast.File, pos token.Pos) string {
	for _, file := range files {
		if pos < file.FileStart || pos > file.FileEnd {
			continue
		}
		path, _ := astutil.PathEnclosingInterval(file, pos, pos)
		for _, n := range slices.Backward(path) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Recv != nil {
					return strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*") + "." + n.Name.Name
				}
				return n.Name.Name
			case *ast.ValueSpec:
				return n.Names[0].Name
			case *ast.TypeSpec:
				return n.Name.Name
			}
		}
	}
	return ""
}
