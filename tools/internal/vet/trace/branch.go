package trace

import (
	"go/token"
	"math"
	"slices"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A term is a symbol or a constant.
type term struct {
	sym  *node
	n    int64
	text string
}

func (a term) isInt() bool { return a.sym == nil && a.text == "" }

// A fact says whether a < b, or whether a == b.
type fact struct {
	less  bool
	a, b  term
	holds bool
}

// A test is a comparison whose outcome is open. It is true if its fact is.
type test struct {
	fact
	x, y *value // the values of a and b
}

func termOf(v *value) (term, bool) {
	switch {
	case v.isZero():
		return term{}, true
	case v.isConst():
		return term{n: v.known.n, text: v.known.text}, true
	}
	return term{sym: v.ref}, v.ref != nil && len(v.parts) == 0
}

// compare returns the value of x op y.
func (t *tracer) compare(op token.Token, x, y *value, kind sketch.Kind) *value {
	f := fact{less: op != token.EQL && op != token.NEQ, holds: op == token.EQL || op == token.LSS || op == token.GTR}
	if op == token.GTR || op == token.LEQ || !f.less && x.isConst() {
		x, y = y, x
	}
	result := &value{marks: (x.marks | y.marks) & counter, taint: x.taint}
	if result.taint == nil {
		result.taint = y.taint
	}
	if !f.less && y.isZero() && (x.has(nonNil) || kind == sketch.Interface && x.typ != nil) {
		return truth(!f.holds)
	}
	var okX, okY bool
	f.a, okX = termOf(x)
	f.b, okY = termOf(y)
	if okX && okY {
		if !f.less && f.b.sym != nil && f.a.sym != nil && f.b.sym.id < f.a.sym.id {
			f.a, f.b, x, y = f.b, f.a, y, x
		}
		result.test = &test{f, x, y}
	}
	return result
}

// testOf returns the test that a bool stands for, or nil.
func testOf(v *value) *test {
	if v.test != nil {
		return v.test
	}
	if a, ok := termOf(v); ok {
		return &test{fact{a: a}, v, zero}
	}
	return nil
}

func not(v *value) *value {
	result := &value{marks: v.marks & (counter | guessed), taint: v.taint}
	if test := testOf(v); test != nil {
		flipped := *test
		flipped.holds = !flipped.holds
		result.test = &flipped
	}
	return result
}

// decide returns the outcome of f, if the path has settled it.
func (s *state) decide(f fact) (outcome, settled bool) {
	if f.a == f.b {
		return f.less != f.holds, true
	}
	for _, known := range s.facts {
		if known.less == f.less && known.a == f.a && known.b == f.b {
			return known.holds == f.holds, true
		}
		// It equals another constant.
		if !f.less && !known.less && known.holds && known.a == f.a && known.b.sym == nil && f.b.sym == nil {
			return !f.holds, true
		}
	}
	if f.a.text != "" || f.b.text != "" {
		return !f.holds, !f.less && f.a.sym == nil && f.b.sym == nil
	}
	if !f.less && isSentinel(f.a.sym) && f.b == (term{}) {
		return !f.holds, true
	}
	loA, hiA := s.bounds(f.a)
	loB, hiB := s.bounds(f.b)
	switch {
	case f.less && hiA < loB, !f.less && loA == hiB && hiA == loB:
		return f.holds, true
	case f.less && loA >= hiB, !f.less && (hiA < loB || hiB < loA):
		return !f.holds, true
	}
	return false, false
}

// isSentinel reports whether n is the content of a package-level interface
// variable, such as io.EOF, which is taken not to be nil.
func isSentinel(n *node) bool {
	return n != nil && n.root.origin == global && n.parent != nil && n.parent == n.root.symbol().ref &&
		n.parent.field != nil && n.parent.field.Kind == sketch.Interface
}

// bounds returns the least and greatest values of a number.
func (s *state) bounds(x term) (lo, hi int64) {
	if x.sym == nil {
		return x.n, x.n
	}
	lo, hi = math.MinInt64, math.MaxInt64
	if p := x.sym.parent; p != nil && p.link == later && p.name != "" {
		lo = 0 // a length or capacity
	}
	for _, f := range s.facts {
		switch above, below := f.a == x && f.b.isInt(), f.b == x && f.a.isInt(); {
		case above && f.less && f.holds:
			hi = min(hi, f.b.n-1)
		case above && f.less:
			lo = max(lo, f.b.n)
		case above && f.holds:
			lo, hi = f.b.n, f.b.n
		case above && lo == f.b.n:
			lo++
		case below && f.less && f.holds:
			lo = max(lo, f.a.n+1)
		case below && f.less:
			hi = min(hi, f.a.n)
		}
	}
	return lo, hi
}

// unbounded reports whether a number is as large as some input makes it.
func (s *state) unbounded(v *value) bool {
	return v.has(input) && !v.isConst() && !slices.ContainsFunc(s.facts, func(f fact) bool {
		limit := f.b
		if f.b.sym == v.ref {
			limit = f.a
		}
		if limit.sym != nil && limit.sym.object() != nil {
			return false // the pooled storage is no limit: it is what grows
		}
		return f.a.sym == v.ref && f.holds || f.less && f.b.sym == v.ref && !f.holds
	})
}

// compared reports whether the path has compared v with anything but zero.
func (s *state) compared(v *value) bool {
	return v.ref != nil && slices.ContainsFunc(s.facts, func(f fact) bool {
		return f.a.sym == v.ref && f.b != term{} || f.b.sym == v.ref && f.a != term{}
	})
}

// isNil reports whether the path has found v to be nil or zero.
func (s *state) isNil(v *value) bool {
	a, ok := termOf(v)
	is, settled := s.decide(fact{a: a, holds: true})
	return ok && is && settled
}

// failed reports whether an error is known not to be nil.
func (s *state) failed(err *value) bool {
	if err.has(nonNil) || err.typ != nil {
		return true
	}
	a, ok := termOf(err)
	if !ok {
		return false
	}
	isNil, settled := s.decide(fact{a: a, holds: true})
	return settled && !isNil
}

// branch returns the states in which cond is true and false. One that cannot
// be is nil.
func (t *tracer) branch(s *state, cond *value, at *site) (yes, no *state) {
	test := testOf(cond)
	if test != nil {
		t.measure(s, test, at)
		if outcome, settled := s.decide(test.fact); settled && outcome {
			return s, nil
		} else if settled {
			return nil, s
		}
	}
	t.exposeBranch(s, cond, at)
	yes, no = s, s.clone()
	if test != nil {
		opposite := test.fact
		opposite.holds = !opposite.holds
		yes.assume(test.fact, test, at)
		no.assume(opposite, test, at)
	}
	return yes, no
}

func (s *state) assume(f fact, test *test, at *site) {
	s.facts = plus(s.facts[max(0, len(s.facts)-maxFacts):], f)
	// If the pool cleans a flag, what that flag guards is never reached.
	for _, v := range []*value{test.x, test.y} {
		if v.taint == nil || v.taint.cell.field != nil && v.taint.cell.field.Recycled && v.measures == nil {
			continue
		}
		x, _ := termOf(v)
		isZero, settled := s.decide(fact{a: x, holds: true})
		if settled && !isZero && v.taint.cell.object() != nil && (v.measures != nil || v.ref.isScalar()) {
			s.note(assumed, v.taint.cell.object(), at)
		}
	}
}

// arithmetic returns the value of x op y, for an operator that is no comparison.
func (t *tracer) arithmetic(s *state, op token.Token, x, y *value, at *site) *value {
	a, okA := x.int()
	b, okB := y.int()
	if at.in.Op != sketch.Count && okA && okB {
		switch op {
		case token.ADD:
			return number(a + b)
		case token.SUB:
			return number(a - b)
		}
	}
	return t.fresh(at, 0).but(func(v *value) {
		v.marks = (x.marks | y.marks) & (counter | length)
		if at.in.Op == sketch.Count {
			v.marks |= counter
		}
		if op != token.REM && op != token.AND && (s.unbounded(x) || s.unbounded(y)) {
			v.marks |= input
		}
		v.taint, v.measures = either(x.taint, y.taint), either(x.measures, y.measures)
	})
}

// either returns a, or b if a is nil.
func either[T any](a, b *T) *T {
	if a != nil {
		return a
	}
	return b
}

// isAboutState reports whether cond tests the type of something, or a flag or a
// number that is kept in a field.
func isAboutState(cond *value) bool {
	test := testOf(cond)
	if test == nil || test.x.measures != nil || test.y.measures != nil {
		return false
	}
	return slices.ContainsFunc([]*node{test.a.sym, test.b.sym}, func(n *node) bool {
		return n != nil && n.link == deref && n.parent.link == field && (n.isScalar() || n.parent.n == assertionKey || isSetting(n))
	})
}

// isSetting reports whether n is an optional part of something that is not
// pooled, such as a cache's backing store.
func isSetting(n *node) bool {
	return n.parent.field != nil && n.parent.field.Kind == sketch.Interface && n.object() == nil && !n.holder && !isError(n.parent)
}
