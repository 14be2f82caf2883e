package bench

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"time"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/stats"
)

// A Side is one version of the code that [Compare] measures.
type Side struct {
	Label   string            // for people; Dir if empty
	Dir     string            // where the go command runs
	Env     []string          // more variables, each NAME=value
	Overlay map[string][]byte // built in place of the files at these absolute paths
}

// Settings are the flags of repool bench that [Compare] takes. Zero is a flag's default.
type Settings struct {
	Packages      []string // relative to each side's Dir
	Pattern, Tags string
	Budget        time.Duration
	Margin        float64
	MinRounds     int

	// Tripwire is no flag. If it has files, they are an overlay for b that crashes in
	// the changed code, and only the benchmarks that fail with it are measured.
	Tripwire map[string][]byte
}

// Compare judges the benchmarks of b against those of the same name and import
// path in a. It shows its progress on stderr. With an error, the result holds
// what was measured until then.
func Compare(ctx context.Context, a, b Side, settings Settings, stderr io.Writer) (*result.Result, error) {
	budget := cmp.Or(settings.Budget, defaultBudget)
	s := newSession(options{
		packages: settings.Packages, pattern: cmp.Or(settings.Pattern, "."), tags: settings.Tags,
		budget: budget, timeout: defaultTimeout(budget),
		margin: cmp.Or(settings.Margin, stats.DefaultMargin), minRounds: cmp.Or(settings.MinRounds, defaultMinRounds),
	}, stderr)
	return s.result, s.run(ctx, func(ctx context.Context) ([]*binary, error) {
		var trees [2]*tree
		for i, side := range []Side{a, b} {
			dir, err := filepath.Abs(side.Dir)
			if err != nil {
				return nil, err
			}
			trees[i] = &tree{
				label: cmp.Or(side.Label, side.Dir), dir: dir, env: s.environ(dir, side.Env...),
				patterns: s.packages, overlay: side.Overlay,
			}
			if err := trees[i].readGoEnv(ctx); err != nil {
				return nil, err
			}
		}
		if len(settings.Tripwire) > 0 {
			s.buildTripwire(ctx, trees[1], settings.Tripwire)
		}
		return s.buildSides(ctx, trees[0], trees[1])
	})
}
