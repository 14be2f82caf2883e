package vet

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/migrate"
	"github.com/repool/repool/tools/internal/vet/sketch"
	"github.com/repool/repool/tools/poolcheck"
)

// A Result is what -format json prints.
type Result struct {
	saved.Header
	Findings []Finding      `json:"findings"`
	Fixed    []Finding      `json:"fixed,omitempty"` // by -fix, at their old lines
	Pools    []migrate.Pool `json:"pools,omitempty"` // what -migrate did with each
	Diff     string         `json:"diff,omitempty"`
}

func newResult(found []Finding) *Result {
	return &Result{Header: saved.NewHeader("vet"), Findings: append([]Finding{}, found...)}
}

// A Location is a place in a file.
type Location struct {
	File   string `json:"file"` // relative to the working folder, if inside it
	Line   int    `json:"line"`
	Column int    `json:"column"`

	path string // absolute
	text string // of the line
}

// A Related location is a step that leads to a finding, such as its Get.
type Related struct {
	Location
	Message string `json:"message"`
}

// A Finding is one fault, or one piece of advice.
type Finding struct {
	Location
	Kind    finding.Kind `json:"kind"`
	Message string       `json:"message"`
	Related []Related    `json:"related,omitempty"`
	Fixable bool         `json:"fixable"`

	function string // that it is in
	edits    []edit.Edit
}

// hasSummaries reports whether the analysis needs to look into a dependency.
func hasSummaries(p *packages.Package) bool { return !sketch.Modelled(p.PkgPath) }

// check analyzes packages, and returns the findings in the order of the source.
func (s *session) check(ctx context.Context, config driver.Config) ([]Finding, error) {
	analyzer := poolcheck.New()
	if err := analyzer.Flags.Set("kinds", s.kinds); err != nil {
		return nil, err
	}
	var found []Finding
	lines := make(map[string][][]byte)
	err := config.Analyze(ctx, analyzer, hasSummaries, func(u *driver.Unit, diagnostics []analysis.Diagnostic) {
		locate := func(pos token.Pos) Location {
			at := u.Fset.Position(pos)
			if lines[at.Filename] == nil {
				src, _ := config.ReadFile(at.Filename) // a //line comment may name a file that is gone
				lines[at.Filename] = bytes.Split(src, []byte("\n"))
			}
			l := Location{File: config.Short(at.Filename), Line: at.Line, Column: max(at.Column, 1), path: at.Filename}
			if text := lines[at.Filename]; at.Line <= len(text) {
				l.text = string(text[at.Line-1])
			}
			return l
		}
		for _, d := range diagnostics {
			f := Finding{
				Location: locate(d.Pos), Kind: finding.Kind(d.Category), function: functionAt(u.Syntax, d.Pos),
				Message: strings.TrimSuffix(d.Message, " ("+d.Category+")"),
			}
			for _, r := range d.Related {
				f.Related = append(f.Related, Related{locate(r.Pos), r.Message})
			}
			if len(d.SuggestedFixes) > 0 && u.Editable() {
				for _, e := range d.SuggestedFixes[0].TextEdits {
					f.edits = append(f.edits, edit.Replace(u.Fset, e.Pos, e.End, string(e.NewText)))
				}
				f.Fixable = true
			}
			found = append(found, f)
		}
	})
	order := func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Kind, b.Kind))
	}
	slices.SortStableFunc(found, order)
	return slices.CompactFunc(found, func(a, b Finding) bool { return order(a, b) == 0 }), err
}

func functionAt(files []*ast.File, pos token.Pos) string {
	for _, file := range files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Pos() <= pos && pos < fn.End() {
				return fn.Name.Name
			}
		}
	}
	return ""
}

// fix applies the fixes of findings, or with -diff shows them.
func (s *session) fix(ctx context.Context, found []Finding) (*Result, error) {
	var set edit.Set
	var fixed []Finding
	for _, f := range found {
		if f.Fixable && set.Add(f.edits...) {
			fixed = append(fixed, f)
		}
	}
	changes, err := set.Apply()
	if err != nil || len(changes) == 0 {
		return newResult(found), err
	}
	if s.cmd.Bool("diff") {
		result := newResult(found)
		result.Diff = changes.Diff(s.config.Short)
		return result, nil
	}

	// Checking the new text before it is written proves that it compiles.
	s.config.Overlay = changes.Overlay()
	rest, err := s.findings(ctx)
	if err != nil {
		return nil, fmt.Errorf("nothing was changed, because with the fixes %w", err)
	}
	result := newResult(rest)
	result.Fixed = fixed
	return result, changes.Write()
}

func (s *session) migrate(ctx context.Context) error {
	plan, err := migrate.Prepare(ctx, s.config)
	if err != nil {
		return err
	}
	result := newResult(nil)
	result.Pools = plan.Pools
	if s.cmd.Bool("diff") {
		result.Diff = plan.Changes.Diff(s.config.Short)
	} else if err := plan.Apply(ctx, s.cmd.ErrWriter); err != nil {
		return err
	}
	if len(plan.Pools) == 0 && cli.Format(s.cmd) == cli.Text {
		fmt.Fprintln(s.cmd.ErrWriter, "There is no sync.Pool in these packages.")
	}
	return s.write(result)
}
