package trace

import (
	"go/token"
	"maps"
	"slices"

	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// maxEntries limits each list in an account.
const maxEntries = 2000

// The books hold what traces have found, and what they leave to the audit.
type books struct {
	reports  []report
	letGos   []letGo
	accounts []*account
	byID     map[string]*account
}

// An account lists what the users of one pool take and give back.
type account struct {
	poolRef
	exposures  []exposure
	handbacks  []*handback
	supplies   []supply
	assertions []assertion
	demands    []demand
	payloads   []*payload

	get        *site                  // any one
	capped     map[*sketch.Instr]bool // the Puts that some path reaches past a check of size
	callers    map[token.Pos]bool     // of the functions that call Get
	deliberate map[string]bool        // the paths that are meant to last
	reused     map[string]bool        // the paths whose old content is looked at
}

// A handback is an object as one path puts it.
type handback struct {
	put      *site
	typ      *sketch.Type
	cells    survey
	from     *sketch.Pool // the pool that it was got from, if that is another
	made     bool         // the path has made it, as New would
	seen     bool         // the path has had it from the start, so cells tell all
	measured bool         // the path has looked at its size
}

func (b *books) account(ref poolRef) *account {
	a := b.byID[ref.id]
	if a == nil {
		a = &account{
			poolRef: ref, capped: make(map[*sketch.Instr]bool), callers: make(map[token.Pos]bool),
			deliberate: make(map[string]bool), reused: make(map[string]bool),
		}
		if b.byID == nil {
			b.byID = make(map[string]*account)
		}
		b.accounts, b.byID[ref.id] = append(b.accounts, a), a
	}
	a.many = a.many || ref.many
	return a
}

// accountOf returns the account of the pool that n was got from.
func (t *tracer) accountOf(n *node) *account { return t.attempt.books.account(n.root.loan.poolRef) }

func (b *books) add(other *books) {
	b.reports = append(b.reports, other.reports...)
	b.letGos = extend(b.letGos, other.letGos...)
	for _, from := range other.accounts {
		a := b.account(from.poolRef)
		a.exposures = extend(a.exposures, from.exposures...)
		a.handbacks = extend(a.handbacks, from.handbacks...)
		a.supplies = extend(a.supplies, from.supplies...)
		a.assertions = extend(a.assertions, from.assertions...)
		a.demands = extend(a.demands, from.demands...)
		a.payloads = extend(a.payloads, from.payloads...)
		a.get = either(a.get, from.get)
		maps.Copy(a.capped, from.capped)
		maps.Copy(a.callers, from.callers)
		maps.Copy(a.reused, from.reused)
		for path, is := range from.deliberate {
			a.deliberate[path] = a.deliberate[path] || is
		}
	}
}

func extend[T any](list []T, more ...T) []T {
	return append(list, more[:min(len(more), max(0, maxEntries-len(list)))]...)
}

func (c *checker) firstGet(a *account) *site {
	if a.get == nil {
		return nil
	}
	return c.local(a.get)
}

func (a *account) noteGet(at *site) {
	a.get = either(a.get, at)
	if at.call != nil {
		a.callers[at.call.in.Pos()] = true
	}
}

func (a *account) expose(e exposure) {
	if !slices.ContainsFunc(a.exposures, func(o exposure) bool {
		return o.path == e.path && o.use == e.use && o.loan.get.in == e.loan.get.in && o.loan.get.call == e.loan.get.call && slices.Equal(o.except, e.except)
	}) {
		a.exposures = extend(a.exposures, e)
	}
}

func (t *tracer) bookHandback(s *state, ref poolRef, v *value, typ *sketch.Type, owned []*node, at *site) {
	root := v.ref.root
	h := &handback{
		put: at, typ: typ, made: root.origin == allocated,
		seen:     root.origin == allocated || root.origin == pooled && v.ref.whole() == v.ref.object(),
		measured: s.isMeasured(owned),
	}
	if h.seen && !h.made && root.loan.pool != ref.pool && !root.loan.many && !ref.many && !s.isSized(owned[0]) {
		h.from = root.loan.pool
	}
	a := t.attempt.books.account(ref)
	if h.measured {
		a.capped[t.local(at).in] = true
	}
	if !h.seen && root.origin == parameter && t.root.Called {
		return // its callers know more
	}
	h.cells = t.survey(s, v, typ, owned)
	if _, known := h.cells[""]; !known && root.origin == returned && root.site.in.Call != nil {
		h.cells[""] = cell{condition: vague} // the call may have cleaned it
	}
	if !slices.ContainsFunc(a.handbacks, func(o *handback) bool {
		return o.put == at && o.made == h.made && o.seen == h.seen && o.from == h.from && o.measured == h.measured && maps.Equal(o.cells, h.cells)
	}) {
		a.handbacks = extend(a.handbacks, h)
	}
}

// audit compares what a pool's users give with what they expect.
func (c *checker) audit(a *account) {
	if a.id == "" || a.pool.Kind == inventory.Hook {
		return
	}
	news := c.newValues(a.pool)
	c.auditResets(a, news)
	c.auditPayloads(a)
	if a.pool.Kind != inventory.Slices {
		c.auditPins(a)
		c.auditLengths(a, news)
		if len(news) == 1 {
			c.auditStrays(a, news[0])
			c.auditPadding(a, news[0])
			c.auditSharing(a, news[0])
		}
	}
	if a.pool.Kind == inventory.Sync {
		c.auditTypes(a, news)
		c.auditSizes(a)
	}
}

// A newValue is something that a pool's New may return.
type newValue struct {
	typ   *sketch.Type // nil if it is not known
	cells survey       // likewise
	at    *site        // likewise
	same  bool         // it is one that New has not made, and so returns each time
	fed   bool         // it is a reader with a source of its own, which all users share
}

func (c *checker) newValues(pool *sketch.Pool) []newValue {
	var news []newValue
	for _, name := range pool.New {
		fn := c.pkg.Func(name)
		if fn == nil {
			news = append(news, newValue{})
			continue
		}
		t := c.tracer(sketch.Root{Func: fn})
		t.attempt = attempt{limit: openSteps}
		t.thorough = true
		exits := t.exec(t.enter(nil, fn), &state{heap: make(map[*node]*value)}, t.params)
		if t.steps > t.limit {
			news = append(news, newValue{})
		}
		for _, exit := range exits {
			v := exit.result
			made := newValue{typ: v.typ, at: exit.at}
			if v.ref != nil && v.ref.root.origin == allocated {
				made.cells = t.survey(exit.state, v, v.typ, t.storage(exit.state, v.ref.whole(), v.typ))
			}
			made.same = v.typ != nil && (v.typ.Kind == sketch.Pointer || v.typ.Kind == sketch.SliceOf || v.typ.Kind == sketch.Map) &&
				v.ref != nil && v.ref.outside() && !v.ref.vague && v.ref.array() == v.ref && len(exits) == 1 && len(exit.outside()) == 0
			made.fed = slices.ContainsFunc(exit.held(v), func(p part) bool { return p.key.name == asReader && p.ref != nil && p.ref.outside() })
			news = append(news, made)
		}
	}
	return news
}

// sameType reports whether two types may be the same.
func sameType(a, b *sketch.Type) bool {
	return a == nil || b == nil || a.Generic || b.Generic || a.Name == b.Name ||
		a.Kind == sketch.Interface || b.Kind == sketch.Interface
}
