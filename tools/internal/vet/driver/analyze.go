package driver

import (
	"context"
	"fmt"
	"go/types"
	"reflect"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
)

// Analyze runs an analyzer on the roots and, for its facts, on the wanted
// dependencies. It calls report with the diagnostics of each root, on one
// goroutine at a time. It returns as soon as ctx is done.
//
// The analyzer may have one type of fact, about objects. What it requires may
// have none.
func (cfg *Config) Analyze(ctx context.Context, a *analysis.Analyzer, wanted func(*packages.Package) bool, report func(*Unit, []analysis.Diagnostic)) error {
	var facts sync.Map // types.Object to analysis.Fact
	var reporting sync.Mutex
	visit := func(u *Unit) error {
		var diagnostics []analysis.Diagnostic
		_, err := run(a, analysis.Pass{
			Fset: u.Fset, Files: u.Syntax, Pkg: u.Types, TypesInfo: u.TypesInfo, TypesSizes: u.TypesSizes,
			ReadFile:         cfg.ReadFile,
			Report:           func(d analysis.Diagnostic) { diagnostics = append(diagnostics, d) },
			ExportObjectFact: func(obj types.Object, fact analysis.Fact) { facts.Store(obj, fact) },
			ImportObjectFact: func(obj types.Object, into analysis.Fact) bool {
				fact, ok := facts.Load(obj)
				if ok {
					reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
				}
				return ok
			},
		})
		if err != nil {
			return fmt.Errorf("%s: %w", u.PkgPath, err)
		}
		reporting.Lock()
		defer reporting.Unlock()
		if u.Root && ctx.Err() == nil {
			report(u, diagnostics)
		}
		return nil
	}
	walked := make(chan error, 1)
	go func() { walked <- cfg.Walk(ctx, wanted, visit) }()
	select {
	case err := <-walked:
		return err
	case <-ctx.Done():
		// The type checker cannot be interrupted, so it is left to end by itself.
		// Only a report that is under way is waited for.
		reporting.Lock()
		defer reporting.Unlock()
		return ctx.Err()
	}
}

// run runs an analyzer after those that it requires.
func run(a *analysis.Analyzer, pass analysis.Pass) (any, error) {
	results := make(map[*analysis.Analyzer]any)
	for _, required := range a.Requires {
		result, err := run(required, pass)
		if err != nil {
			return nil, err
		}
		results[required] = result
	}
	pass.Analyzer, pass.ResultOf = a, results
	return a.Run(&pass)
}
