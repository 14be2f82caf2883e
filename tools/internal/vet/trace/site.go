package trace

import (
	"go/token"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A frame is one call of a function.
type frame struct {
	fn    *sketch.Func
	call  *site // nil for the traced function
	depth int
}

// A scope is a frame, or one pass of a loop in it.
type scope struct {
	*frame
	loops int // the long loops that it is inside, in callers too
}

type scopeKey struct {
	call       *site
	fn         *sketch.Func
	outer      *scope
	head, pass int
}

// A site is an instruction in a scope. A path comes by a site once at most, so
// sites can name the values that are made there, alike on every path.
type site struct {
	*scope
	in    *sketch.Instr
	block *sketch.Block
	id    uint64
}

type siteKey struct {
	scope *scope
	in    *sketch.Instr
}

// enter returns the scope of a call of fn.
func (t *tracer) enter(call *site, fn *sketch.Func) *scope {
	k := scopeKey{call: call, fn: fn}
	if t.scopes[k] == nil {
		sc := &scope{frame: &frame{fn: fn, call: call}}
		if call != nil {
			sc.depth, sc.loops = call.depth+1, call.repeats()
		}
		t.scopes[k] = sc
	}
	return t.scopes[k]
}

// pass returns the scope of one pass of the loop that starts at block head.
func (t *tracer) pass(outer *scope, head, pass int) *scope {
	k := scopeKey{outer: outer, head: head, pass: pass}
	if t.scopes[k] == nil {
		sc := &scope{outer.frame, outer.loops}
		if !outer.fn.Blocks[head].Short {
			sc.loops++
		}
		t.scopes[k] = sc
	}
	return t.scopes[k]
}

func (t *tracer) site(sc *scope, block *sketch.Block, in *sketch.Instr) *site {
	k := siteKey{sc, in}
	at := t.sites[k]
	if at == nil {
		at = &site{sc, in, block, mix(uint64(len(t.sites)), 1)}
		t.sites[k] = at
	}
	return at
}

// repeats returns how many long loops repeat the site.
func (at *site) repeats() int {
	switch {
	case at.block.InLoop:
		return at.loops
	case at.call != nil:
		return at.call.repeats()
	}
	return 0
}

// within returns the site in f through which at is reached, or nil.
func (at *site) within(f *frame) *site {
	for at != nil && at.frame != f {
		at = at.call
	}
	return at
}

// common returns the innermost frame that both sites are reached through.
func common(a, b *site) *frame {
	for ; a.call != nil && b.within(a.frame) == nil; a = a.call {
	}
	return a.frame
}

// precedes reports whether the source comes to a before b, or on its line.
func precedes(a, b *site) bool {
	f := common(a, b)
	a, b = a.within(f), b.within(f)
	return a != b && a.in.Line <= b.in.Line
}

// meeting is like common, but goes on out to the function that a callback on
// the way to a is written in.
func meeting(a, b *site) *frame {
	f := common(a, b)
	for ; a.frame != f; a = a.call {
		for outer := f.call; outer != nil && a.fn.Literal() && a.fn.Outer != f.fn.Outer; outer = outer.call {
			if outer.fn.Outer == a.fn.Outer {
				return outer.frame
			}
		}
	}
	return f
}

// shown returns the site that stands for at in the source of f: the call that
// leads to it, or at itself if it is in a function literal there.
func (at *site) shown(f *frame) *site {
	for ; at.call != nil && at.frame != f; at = at.call {
		if at.fn.Outer == f.fn.Outer {
			break
		}
	}
	return at
}

// local returns the innermost site on the way to at that is in this package,
// passing over generic wrappers, which serve many pools.
func (c *checker) local(at *site) *site {
	for at.call != nil && (at.fn.Pkg != c.pkg.Path() || at.fn.Generic || !at.in.Pos().IsValid()) {
		at = at.call
	}
	return at
}

// isOurs reports whether what leads from one site to another is in this
// package, as opposed to being all inside a call of another.
func (c *checker) isOurs(a, b *site) bool { return common(a, b).fn.Pkg == c.pkg.Path() }

// pos returns the position of a site, if it is in this package.
func (c *checker) pos(at *site) token.Pos {
	if at.fn.Pkg != c.pkg.Path() {
		return token.NoPos
	}
	return at.in.Pos()
}

// A step is a site that a report points to. Its site may be nil.
type step struct {
	what string
	at   *site
}

// report books a finding at a site, unless that is in another package.
func (c *checker) report(b *books, r report, at *site, steps ...step) {
	if r.Pos = c.pos(at); !r.Pos.IsValid() {
		return
	}
	for _, s := range steps {
		if s.at != nil {
			r.Places = append(r.Places, finding.Place{What: s.what, File: s.at.fn.File, Line: int(s.at.in.Line), Pos: c.pos(s.at)})
		}
	}
	b.reports = append(b.reports, r)
}

func fault(kind finding.Kind, problem, remedy string) report {
	return report{Finding: finding.Finding{Kind: kind, Problem: problem, Remedy: remedy}}
}

// mix combines two hashes.
func mix(a, b uint64) uint64 {
	h := (a ^ b<<32 ^ b>>32 ^ 0x5bd1e995) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}

// inTest reports whether a site was reached from a function in a test file.
func (at *site) inTest() bool {
	for at.call != nil {
		at = at.call
	}
	return at.fn.InTest()
}
