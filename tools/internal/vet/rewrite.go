package vet

import (
	"context"
	"fmt"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/migrate"
	"github.com/repool/repool/tools/internal/vet/output"
)

// fix applies the fixes of findings, or with -diff shows them.
func (s *session) fix(ctx context.Context, found []output.Finding) (*Result, error) {
	var set edit.Set
	var fixed []output.Finding
	for _, f := range found {
		if f.Fixable && set.Add(f.Edits...) {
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
