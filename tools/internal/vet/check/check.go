// Package check runs checks, and holds what they share.
//
// A check listens to the events of package interp. A fault that shows on one
// path it reports at once. One between a pool's user and the next does not show
// so: the check notes what paths take and give back, and compares that in an
// audit of the pool's [Account], when all paths have been followed.
package check

import (
	"context"
	"slices"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/interp"
	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A Check looks for one family of faults. It is called once for each package, to
// add its listeners to the pass.
type Check func(*Pass)

// A Pass is the checking of one package.
type Pass struct {
	interp.Events
	Handlers interp.Events // of the paths through web handlers, which are followed apart
	Pkg      *sketch.Package

	audits   []func(*Account)
	accounts []*Account
	byID     map[string]*Account
	faults   []Fault
}

// Run returns what some checks find in a package, and marks its open functions.
func Run(ctx context.Context, pkg *sketch.Package, checks ...Check) []finding.Finding {
	p := &Pass{Pkg: pkg, byID: make(map[string]*Account)}
	p.keepAccounts()
	for _, check := range checks {
		check(p)
	}
	interp.Trace(ctx, pkg, &p.Events)
	interp.TraceHandlers(ctx, pkg, &p.Handlers)
	for _, a := range p.accounts {
		if a.ID == "" || a.Kind == inventory.Hook || ctx.Err() != nil {
			continue
		}
		a.dropPartial()
		a.News = p.NewValues(a.Decl)
		for _, audit := range p.audits {
			audit(a)
		}
	}
	return distinct(p.faults)
}

// Audit adds a function that is called with the account of each pool, at the end.
func (p *Pass) Audit(audit func(*Account)) { p.audits = append(p.audits, audit) }

// Notes hold what a check has noted about each pool, by the pool's ID.
type Notes[T any] map[string]*T

// Of returns the notes about a pool, which start as the zero T.
func (n Notes[T]) Of(id string) *T {
	if n[id] == nil {
		n[id] = new(T)
	}
	return n[id]
}

// maxEntries limits each list that is kept about a pool.
const maxEntries = 2000

// Add appends an item to a list, unless that is full or has the same already.
func Add[T any](list *[]T, item T, same func(T) bool) {
	if len(*list) < maxEntries && !slices.ContainsFunc(*list, same) {
		*list = append(*list, item)
	}
}
