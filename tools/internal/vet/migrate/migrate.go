// Package migrate rewrites sync.Pool into repool's pools, where it can prove
// that the program behaves the same.
package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/repool/repool/tools/internal/vet/analyzer"
	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/finding"
)

// A Pool says what becomes of one sync.Pool.
type Pool struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Name   string `json:"name"`
	To     string `json:"to,omitempty"`     // its new type
	Note   string `json:"note,omitempty"`   // what to know about that
	Reason string `json:"reason,omitempty"` // why it is left alone
}

func (p Pool) String() string {
	if p.Reason != "" {
		return fmt.Sprintf("%s:%d:%d: %s is left alone: %s", p.File, p.Line, p.Column, p.Name, p.Reason)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s:%d:%d: %s becomes a %s; %s", p.File, p.Line, p.Column, p.Name, p.To, p.Note), "; ")
}

// A Plan is a migration that has not been written yet.
type Plan struct {
	Pools   []Pool
	Changes edit.Changes

	config  driver.Config
	modules []string // the folders of the modules that change
}

func none(*packages.Package) bool { return false }

// Prepare works out the migration of some packages and their tests.
func Prepare(ctx context.Context, config driver.Config) (*Plan, error) {
	config.Tests = true
	plan := &Plan{config: config}
	err := config.Analyze(ctx, analyzer.New(ctx), none, func(u *driver.Unit, found []analysis.Diagnostic) {
		pools, changes := rewrite(u, slices.ContainsFunc(found, isLateUse))
		for _, p := range pools {
			p.File = config.Short(p.File)
			plan.Pools = append(plan.Pools, p)
		}
		if len(changes) > 0 && !slices.Contains(plan.modules, u.Module.Dir) {
			plan.modules = append(plan.modules, u.Module.Dir)
		}
		plan.Changes = append(plan.Changes, changes...)
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(plan.Pools, func(a, b Pool) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	slices.SortFunc(plan.Changes, func(a, b edit.Change) int { return cmp.Compare(a.File, b.File) })
	slices.Sort(plan.modules)
	return plan, nil
}

func isLateUse(d analysis.Diagnostic) bool {
	return slices.Contains([]finding.Kind{finding.Escape, finding.UseAfterPut, finding.DoublePut}, finding.Kind(d.Category))
}

// Apply adds repool to the modules that lack it, checks that the new code
// compiles, and writes it. If any of that fails, it leaves all as it was.
func (p *Plan) Apply(ctx context.Context, progress io.Writer) (err error) {
	if len(p.Changes) == 0 {
		return nil
	}
	restore, err := p.snapshot(ctx)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, restore())
		}
	}()
	var raised []string
	for _, dir := range p.modules {
		isHigher, err := requireRepool(ctx, dir, progress)
		if err != nil {
			return fmt.Errorf("nothing was changed, because %w", err)
		} else if isHigher {
			raised = append(raised, dir)
		}
	}
	if err := p.tellWhatBroke(ctx, raised, restore, progress); err != nil {
		return err
	}
	after := p.config
	after.Overlay = p.Changes.Overlay()
	if err := after.Compile(ctx); err != nil {
		return fmt.Errorf("nothing was changed, because after the migration %w", err)
	}
	return p.Changes.Write()
}
