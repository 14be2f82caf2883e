package trace

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A supply is the type of something that is put.
type supply struct {
	instance string
	typ      *sketch.Type
	at       *site
}

// An assertion is a type that the result of a Get is taken for.
type assertion struct {
	loan       *loan
	typ        *sketch.Type
	at         *site
	checked    bool // it has the comma-ok form
	nilChecked bool
}

// A demand is an assumption about the size of a slice from a Get.
type demand struct {
	loan *loan
	path string
	at   *site
	// If size is nil, the slice is used with the length that it has. Otherwise it
	// is stretched to this one.
	size *value
}

func (t *tracer) bookSupply(s *state, ref poolRef, v *value, at *site) {
	if v.typ == nil || v.boxed == nil {
		return
	}
	a := t.attempt.books.account(ref)
	if f := common(v.boxed, at); v.isZero() && v.typ.Kind == sketch.Pointer && v.boxed.frame == f && at.within(f).in.Op == sketch.Defer && a.get != nil && precedes(at, a.get) {
		r := fault(finding.WrongShape, "a nil "+v.typ.Short+" is put, and a later Get returns it", "the argument of a deferred call is fixed at the defer statement: Get first")
		t.report(&t.attempt.books, r, at.within(f))
	}
	if !slices.ContainsFunc(a.supplies, func(o supply) bool { return o.typ == v.typ && o.at.in == at.in && o.instance == ref.instance }) {
		a.supplies = extend(a.supplies, supply{ref.instance, v.typ, at.within(common(v.boxed, at))})
	}
}

func (t *tracer) bookAssertion(s *state, v *value, at *site) {
	if v.ref == nil || v.ref.root.origin != pooled || v.ref != v.ref.object() || v.typ != nil {
		return
	}
	loan := v.ref.root.loan
	a := t.accountOf(v.ref)
	if !at.in.Flag && slices.ContainsFunc(a.assertions, func(o assertion) bool { return o.loan.get == loan.get && o.checked }) {
		return // the path has asked what it is
	}
	if loan.typ != nil && loan.typ.Kind == sketch.Interface && loan.typ != at.in.Type && at.in.Flag {
		return // it asks about a value whose type is settled
	}
	if loan.typ == nil || !at.in.Flag {
		loan.typ = nil
		loan.learn(at.in.Type)
	}
	if !slices.ContainsFunc(a.assertions, func(o assertion) bool { return o.at == at }) {
		a.assertions = extend(a.assertions, assertion{loan, at.in.Type, at, at.in.Flag, s.failed(v)})
	}
}

// conforms reports whether a value of type have may pass an assertion to want.
func conforms(have, want *sketch.Type) bool {
	switch {
	case have == nil || have.Generic || want.Generic || have.Name == want.Name:
		return true
	case have.Source() == nil || want.Source() == nil:
		return want.Kind == sketch.Interface
	}
	if iface, ok := want.Source().Underlying().(*types.Interface); ok {
		return types.Implements(have.Source(), iface)
	}
	return types.Identical(have.Source(), want.Source())
}

// auditTypes reports assertions that fail on what New or a Put supplies.
func (c *checker) auditTypes(a *account, news []newValue) {
	expected := func(typ *sketch.Type) bool {
		return slices.ContainsFunc(a.assertions, func(as assertion) bool { return conforms(typ, as.typ) })
	}
	for _, as := range a.assertions {
		if as.checked && (as.typ.Kind == sketch.Interface || a.pool.Pkg != c.pkg.Path()) || !c.isOurs(as.loan.get, as.at) {
			continue
		}
		get, at := c.local(as.loan.get), c.local(as.at)
		effect := "panics"
		if as.checked {
			effect = "fails"
		}
		fits := slices.ContainsFunc(news, func(n newValue) bool { return conforms(n.typ, as.typ) })
		for _, made := range news {
			if conforms(made.typ, as.typ) || !a.pool.Sure || fits && len(a.pool.New) > 1 || (as.checked || as.nilChecked && len(a.assertions) > 1 || a.many) && expected(made.typ) {
				continue
			}
			problem := fmt.Sprintf("this assertion to %s %s on the %s that New returns", as.typ.Short, effect, made.typ.Short)
			c.report(&c.books, fault(finding.WrongShape, problem, "make New, Get and Put agree on one type"), at, step{"New", made.at}, step{"Get", get})
		}
		if a.pool.Sure && len(a.pool.New) == 0 && !as.checked && !as.nilChecked {
			r := fault(finding.WrongShape, a.pool.Name+" has no New, so Get returns nil when it is empty and this assertion panics", "set New, or use the comma-ok form")
			c.report(&c.books, r, at, step{"Get", get})
		}
		for _, put := range a.supplies {
			shared := put.instance != as.loan.instance || a.many || len(a.pool.New) > 1 || as.checked || as.nilChecked
			if conforms(put.typ, as.typ) || shared && expected(put.typ) || !strings.HasPrefix(put.instance, as.loan.instance) && !strings.HasPrefix(as.loan.instance, put.instance) {
				continue
			}
			if slices.ContainsFunc(news, func(n newValue) bool { return n.typ != nil && n.typ.Name == put.typ.Name }) {
				continue // the assertion is what is wrong
			}
			problem := fmt.Sprintf("this puts a %s, on which a later Get's assertion to %s %s", put.typ.Short, as.typ.Short, effect)
			c.report(&c.books, fault(finding.WrongShape, problem, "put the type that Get expects, in the pool that it came from"), c.local(put.at), step{"Get", at})
		}
	}
}

// bookFill notes that x is used as a buffer of the length that it has.
func (t *tracer) bookFill(s *state, x *value, at *site) {
	if isAsGot(x) && s.noted(tested, x.ref) == nil && s.noted(sized, x.ref) == nil {
		t.bookDemand(demand{x.ref.root.loan, x.ref.path(), at, nil})
	}
}

// bookStretch notes that x is resliced to a size that it may not have room for.
func (t *tracer) bookStretch(s *state, x, size *value, at *site) {
	if isAsGot(x) && at.in.Kind == sketch.SliceOf && !size.isZero() && size.measures == nil && s.noted(sized, x.ref) == nil && s.noted(tested, x.ref) == nil {
		if size.isConst() || size.root() != nil && size.root().origin == parameter && s.unbounded(size) {
			t.bookDemand(demand{x.ref.root.loan, x.ref.path(), at, size})
		}
	}
}

func (t *tracer) bookDemand(d demand) {
	a := t.attempt.books.account(d.loan.poolRef)
	if !slices.ContainsFunc(a.demands, func(o demand) bool { return o.at.in == d.at.in && o.path == d.path }) {
		a.demands = extend(a.demands, d)
	}
}

// auditLengths reports slices that are shorter than their next user assumes.
func (c *checker) auditLengths(a *account, news []newValue) {
	for _, d := range a.demands {
		if !c.isOurs(d.loan.get, d.at) {
			continue
		}
		get, used := c.local(d.loan.get), c.local(d.at)
		var first cell // what New makes
		if len(news) == 1 && a.pool.Sure {
			first = news[0].cells[d.path]
		}
		if problem := d.refuses(first, cell{}); problem != "" && first.marks&nonNil != 0 {
			r := fault(finding.WrongShape, "New makes a slice "+problem, "make it with the length that its users need, or check its size after Get")
			c.report(&c.books, r, used, step{"New", news[0].at}, step{"Get", get})
			continue
		}
		for _, h := range a.handbacks {
			left, ok := h.cells[d.path]
			if !ok || !sameType(h.typ, d.loan.typ) || a.many && left.marks&(cut|advanced) == 0 || a.many && d.size != nil {
				continue
			}
			if problem := d.refuses(left, first); problem != "" {
				r := fault(finding.WrongShape, "this puts back a slice "+problem, "restore its length before Put, or check its size after Get")
				c.report(&c.books, r, c.local(h.put), step{"Get", get}, step{"used", used})
			}
		}
	}
}

// refuses says what is wrong with a slice for a demand, if anything. New makes
// slices like first, if that is known.
func (d demand) refuses(left, first cell) string {
	if left.condition >= exposed {
		return ""
	}
	if d.size == nil {
		switch {
		case left.length.zero:
			return "of length 0, which its next user fills or indexes as it is"
		case left.length.isInt && left.length.n < first.length.n,
			!left.length.isInt && left.marks&cut != 0:
			return "that was cut short, while its next user relies on its full length"
		case !left.length.isInt && left.marks&grown != 0 && left.marks&appended == 0 && first.length.isInt:
			return "of any length, while its next user relies on the length that New gives"
		}
		return ""
	}
	n, fixed := d.size.int()
	switch {
	case fixed && left.capacity.isInt && left.capacity.n < n:
		return fmt.Sprintf("of capacity %d, which its next user stretches to %d", left.capacity.n, n)
	case left.marks&advanced != 0:
		return "that has lost its start, and that its next user stretches without checking"
	case !fixed && left.marks&grown != 0 && left.marks&(appended|nonNil) == nonNil:
		return "of any capacity, which its next user stretches without checking"
	}
	return ""
}

// auditStrays reports slices that go to a pool of longer ones than their own.
func (c *checker) auditStrays(a *account, made newValue) {
	if !a.pool.Sure || len(a.demands) == 0 {
		return
	}
	for _, h := range a.handbacks {
		if h.from == nil || !h.from.Sure {
			continue
		}
		home := c.newValues(h.from)
		for _, d := range a.demands {
			if _, changed := h.cells[d.path]; changed || len(home) != 1 || !sameType(h.typ, d.loan.typ) {
				continue
			}
			have, want := home[0].cells[d.path].capacity, made.cells[d.path].capacity
			if have.isInt && want.isInt && have.n < want.n {
				problem := fmt.Sprintf("this puts a slice of %d from %s in %s, whose users rely on %d", have.n, h.from.Name, a.pool.Name, want.n)
				r := fault(finding.WrongShape, problem, "put it in the pool that it came from")
				c.report(&c.books, r, c.local(h.put), step{"Get", c.local(d.loan.get)}, step{"used", c.local(d.at)})
			}
		}
	}
}

// auditPadding reports a New that gives a slice a length, where its users put
// it back empty and append to it as they get it.
func (c *checker) auditPadding(a *account, made newValue) {
	if !a.pool.Sure || len(a.handbacks) == 0 {
		return
	}
	for _, e := range a.exposures {
		length := made.cells[e.path].length
		if e.use != extends || !e.length || length.n <= 0 || slices.ContainsFunc(a.handbacks, func(h *handback) bool { return !h.cleans(e.path) }) {
			continue
		}
		problem := fmt.Sprintf("New makes a slice of length %d, so what its first user appends comes after that many zeros", length.n)
		r := fault(finding.WrongShape, problem, "make it with length 0, and that capacity")
		c.report(&c.books, r, made.at, step{"Get", c.local(e.loan.get)}, step{"used", c.local(e.at)})
		return
	}
}

// auditSharing reports a New that gives every user the same value to write to.
func (c *checker) auditSharing(a *account, made newValue) {
	i := slices.IndexFunc(a.handbacks, func(h *handback) bool { return h.seen && len(h.cells) > 0 })
	if made.same && i >= 0 && !made.at.fn.InTest() {
		r := fault(finding.Escape, "New returns the same storage each time, so two users can have it at once", "allocate it inside New")
		c.report(&c.books, r, made.at, step{"Get", c.firstGet(a)}, step{"Put", c.local(a.handbacks[i].put)})
	}
}
