package trace

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A share is pooled storage that another goroutine has been given, and that
// the path has not waited for since.
type share struct {
	how     string
	at      *site
	targets []*node // the pooled storage
	related []*node // everything that went with it, which it may signal on
}

// asBody is the how of a share with an HTTP transport.
const asBody = "is the body of a request"

func (t *tracer) share(s *state, v *value, how string, at *site) {
	sh := &share{how: how, at: at}
	t.walk(s, v, owner, func(v *value, _ *site) {
		if v.ref != nil {
			sh.related = append(sh.related, v.ref)
		}
	})
	var visit func(v *value, depth int)
	visit = func(v *value, depth int) {
		if v.has(owner) || depth > 6 {
			return
		}
		for _, p := range v.parts {
			visit(p.value, depth)
		}
		switch {
		case v.ref == nil:
		case v.isWatched() && !v.ref.isScalar():
			sh.targets = append(sh.targets, v.ref)
		case v.ref.root.origin == allocated || len(s.held(v)) > 0 || v.ref.root.origin == parameter && v.ref.parent.link == top && v.ref.root.n >= int64(t.root.Params):
			// What a long-lived object holds need not be what the goroutine uses.
			if content := s.written(v.ref); content != nil {
				visit(content, depth+1)
			}
		}
	}
	visit(v, 0)
	if len(sh.targets) > 0 && s.guard == 0 && !slices.ContainsFunc(s.shares, func(o *share) bool { return o.at.in == at.in && slices.Equal(o.targets, sh.targets) }) {
		s.shares = plus(s.shares, sh)
	}
	t.checkShares(s)
}

// checkShares reports storage that is both shared and released.
func (t *tracer) checkShares(s *state) {
	for _, sh := range s.shares {
		for _, target := range sh.targets {
			rel := s.dangling(&value{ref: target})
			if rel == nil {
				continue
			}
			r := escape(rel, sh.how)
			if sh.how == asBody {
				r.Problem = "pooled storage is the body of this request, which net/http may still read after the call returns and after the Put"
				r.Remedy = "send a copy, or Put from the body's Close method"
			}
			t.reportAfter(s, rel, r, sh.at)
		}
	}
}

func (t *tracer) send(s *state, channel, v *value, at *site) {
	if s.sharedChannel(channel) && !t.matters(s, v) {
		t.synchronize(s) // it takes a semaphore
	}
	t.expose(s, v, at)
	t.share(s, v, "is sent on a channel", at)
	t.handOver(s, v)
	t.givePayloads(s, v)
}

// spawn runs a go statement, or a call that amounts to one.
func (t *tracer) spawn(s *state, c *call) {
	all := tuple(append([]*value{unknown}, c.args...)...)
	t.share(s, all, "is used by this goroutine, which is not waited for on some path,", c.at)
	neglected := t.neglectedLeases(s, c)
	t.handOver(s, all)
	for _, lease := range neglected {
		if !slices.Contains(s.leases, lease) {
			s.leases = plus(s.leases, lease)
		}
	}

	// What the goroutine puts without waiting for anything is gone at once.
	var gone []*release
	if c.at.in.Op == sketch.Go && t.matters(s, all) {
		gone = t.putsAtOnce(s, c)
	}
	t.forget(s, all, c.at, 0)
	for _, r := range gone {
		s.released = plus(s.released, r)
		s.shares = minus(s.shares, func(sh *share) bool { return sh.at == c.at })
	}
}

func (t *tracer) putsAtOnce(s *state, c *call) []*release {
	if fn, _ := t.callee(c); c.Pool == 0 && (fn == nil || !fn.Open) {
		return nil
	}
	alone := s.clone()
	alone.shares = nil
	waits := t.waits
	var gone []*release
	for _, o := range t.call(alone, c) {
		fresh := minus(o.released, func(r *release) bool {
			return r.put.within(c.at.frame) != c.at || r.object.root.site != nil && r.object.root.site.within(c.at.frame) == c.at
		})
		if len(fresh) > len(gone) {
			gone = fresh
		}
	}
	if t.waits != waits {
		return nil
	}
	return gone
}

// synchronize notes that the path has waited for something, which may have been
// the end of any goroutine's use.
func (t *tracer) synchronize(s *state) {
	t.waits++
	s.shares = nil
	// A value that is parked in a shared table may have been taken from there.
	for _, region := range s.outside() {
		for _, p := range s.heap[region].parts {
			if p.stored != nil && p.isWatched() && p.ref.object() == p.ref {
				s.heap[region] = s.heap[region].with(p.key, p.marked(lent))
			}
		}
	}
}

// sharedChannel reports whether a goroutine that shares storage can get at ch.
func (s *state) sharedChannel(ch *value) bool {
	return ch.ref != nil && !ch.has(timer) && slices.ContainsFunc(s.shares, func(sh *share) bool {
		return slices.ContainsFunc(sh.related, ch.ref.below)
	})
}

// sharedSignal reports whether args hold something, other than the storage
// itself, by which a callee could wait for a goroutine.
func (s *state) sharedSignal(c *call) bool {
	for i, arg := range c.args {
		if kind := c.Args[i].Kind; (kind == sketch.Chan || kind == sketch.Pointer || kind == sketch.Function) && s.sharedChannel(arg) {
			return true
		}
	}
	return false
}

// sendRequest notes that an HTTP request is sent. A transport may read and
// close the body in another goroutine, even after RoundTrip has returned.
func (t *tracer) sendRequest(s *state, c *call) {
	for i, arg := range c.args {
		if c.Name == "Post" && c.Args[i].Reader {
			t.share(s, arg, asBody, c.at)
		} else if body := s.bodyOf(arg); body != nil && body.stored != nil {
			t.share(s, body, asBody, body.stored)
		}
	}
}

// bodyOf returns the body of a request, or nil.
func (s *state) bodyOf(request *value) *value {
	if request.ref == nil || s.written(request.ref) == nil {
		return nil
	}
	if body := s.written(request.ref).explicit(key{link: field, name: "Body"}); body != nil && body.typ != nil || body != nil && len(s.held(body)) > 0 {
		return body
	}
	made := request.ref.root.site
	if made == nil || made.in.Call == nil || made.in.Call.Pkg != "net/http" {
		return nil
	}
	for _, p := range s.held(request) {
		if p.key.name == asReader {
			return p.value
		}
		if made.in.Call.Name == "WithContext" {
			return s.bodyOf(p.value)
		}
	}
	return nil
}
