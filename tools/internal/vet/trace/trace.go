// Package trace follows the paths through the functions that use pools, and
// reports what goes wrong on them.
//
// It runs sketches on symbols. A path's state is a heap of known values, the
// outcomes of the branches taken, and what has been put back. A call is
// followed into the callee's sketch when that can matter. Where paths meet,
// those that agree about pooled values are merged, so the work grows with the
// size of the code and not with the number of its paths.
//
// Whatever is not understood is forgotten, never assumed: an unknown call may
// have cleaned, copied or waited for anything that it was given.
//
// Faults of lifetime show on a single path. Faults between one user of a pool
// and the next do not: paths write what they take and what they give back in
// the pool's account, and the accounts are audited at the end.
package trace

import (
	"cmp"
	"context"
	"go/token"
	"slices"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// The limits of the search. Going past one loses findings, and adds none.
const (
	rootSteps   = 40_000 // instructions for one function with all that it calls
	thriftSteps = 10_000 // past this, only calls that get or put are followed
	openSteps   = 3_000  // for one call of a function that gets or puts
	plainSteps  = 800    // for one call of any other
	maxDepth    = 8      // nested calls
	maxDistance = 5      // calls between a function and the pool that it uses
	tinySize    = 24     // a callee this small is always followed
	fineStates  = 8      // paths kept apart at one block for small differences
	maxStates   = 24     // paths kept apart at all
	maxNesting  = 16     // steps from a root to a field that a walk looks into
	maxFacts    = 32
)

// A checker holds what is shared by the traces of one package.
type checker struct {
	pkg   *sketch.Package
	books books
	heavy map[*sketch.Func]bool // too costly to follow
}

// A tracer follows the paths of one function.
type tracer struct {
	*checker
	root sketch.Root

	nodes  map[nodeKey]*node
	sites  map[siteKey]*site
	scopes map[scopeKey]*scope
	atoms  map[*sketch.Atom]*value
	params []*value

	thorough bool // follow every call that is not costly

	attempt
}

// An attempt is what one run over the function's paths has seen.
type attempt struct {
	books        books
	steps, limit int
	again        bool     // something was put that had not been watched from the start
	open         int      // if not zero, how deep the nearest Get or Put is that callers can see
	waits        int      // times that a path has blocked
	stuck        []*state // at the head of a loop, when it was left
	made         []*madePool
	payloads     []*payload
}

// Check returns the faults in a package, and marks its open functions.
func Check(ctx context.Context, pkg *sketch.Package) []finding.Finding {
	c := &checker{pkg: pkg, heavy: make(map[*sketch.Func]bool)}
	for root := range pkg.Roots() {
		if ctx.Err() != nil {
			return nil
		}
		t := c.tracer(root)
		t.run()
		if t.again {
			t.run()
		}
		root.Open = t.open > 0 && t.open <= maxDistance && t.steps <= 2*openSteps
		c.books.add(&t.attempt.books)
	}
	for _, a := range c.books.accounts {
		c.audit(a)
	}
	c.auditLetGos()
	return distinct(c.books.reports)
}

func (c *checker) tracer(root sketch.Root) *tracer {
	t := &tracer{
		checker: c, root: root,
		nodes:  make(map[nodeKey]*node),
		sites:  make(map[siteKey]*site),
		scopes: make(map[scopeKey]*scope),
		atoms:  make(map[*sketch.Atom]*value),
	}
	for i := range root.Params + root.Free {
		v := *t.newRoot(parameter, nil, key{n: int64(i)}).symbol()
		v.marks |= input
		t.params = append(t.params, &v)
	}
	return t
}

func (t *tracer) run() {
	t.attempt = attempt{limit: rootSteps}
	top := t.enter(nil, t.root.Func)
	exits := t.exec(top, &state{heap: make(map[*node]*value)}, t.params)
	for _, exit := range exits {
		t.leave(exit.state, exit.result, exit.at)
	}
	if len(exits) == 0 { // it loops for ever
		for _, s := range t.stuck {
			t.checkStores(s)
		}
	}
	if t.steps <= rootSteps {
		t.checkMadePools()
		t.bookPayloads()
	}
}

// leave checks a path that returns from the traced function.
func (t *tracer) leave(s *state, result *value, at *site) {
	t.checkStores(s)
	t.bookLetGo(s, at)
	t.exposeResult(s, result, at)
	outlive := func(v *value) {
		t.handOver(s, v)
		t.givePayloads(s, v)
		t.reach(s, v, func(v *value, _ *site) {
			if root := v.root(); root != nil && root.site != nil && root.followed() && s.releaseOf(v.ref) == nil {
				t.opens(root.site)
			}
		})
	}
	outlive(result)
	for _, region := range s.outside() {
		outlive(s.heap[region])
	}
}

func (t *tracer) inTest() bool { return t.root.InTest() }

// opens records that callers can see the effect of the Get or Put at a site.
func (t *tracer) opens(at *site) {
	if depth := at.depth + 1; t.open == 0 || depth < t.open {
		t.open = depth
	}
}

// A report is a finding that may yet turn out to repeat another.
type report struct {
	finding.Finding
	cause token.Pos // the Put that it follows from, if any
	hides token.Pos // where its symptom may have been taken for a use
}

// distinct keeps one report for each fault.
func distinct(reports []report) []finding.Finding {
	slices.SortStableFunc(reports, func(a, b report) int { return cmp.Compare(a.Pos, b.Pos) })
	type place struct {
		kind finding.Kind
		pos  token.Pos
	}
	seen := make(map[place]bool)
	for _, r := range reports {
		if r.Kind == finding.DoublePut || r.Kind == finding.Escape {
			seen[place{finding.UseAfterPut, r.Pos}] = true
			seen[place{finding.UseAfterPut, r.hides}] = true
		}
	}
	var found []finding.Finding
	causes := make(map[token.Pos]bool)
	for _, r := range reports {
		if r.Kind == finding.UseAfterPut {
			if causes[r.cause] && r.cause.IsValid() {
				continue
			}
			causes[r.cause] = true
		}
		if at := (place{r.Kind, r.Pos}); !seen[at] {
			seen[at] = true
			found = append(found, r.Finding)
		}
	}
	return found
}
