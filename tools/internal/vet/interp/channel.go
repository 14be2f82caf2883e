package interp

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A consumer is code that puts what it receives from a channel, or part of that.
// Sending to it gives the value up as a Put does.
type consumer struct {
	path    []Key // from the value that is received to the object that is put
	kind    inventory.Kind
	partial bool // other code receives too, and may answer where this puts
	tidies  bool // it first changes something else, perhaps a table that the value is in
}

// noteConsumer notes a Put for certain of what the path has received.
func (t *Tracer) noteConsumer(s *State, object *Node, kind inventory.Kind, at *Site) {
	from := object.Root.Site
	if from == nil || from.In.Op != sketch.Receive || from.Fn.Pkg != t.pkg.Path() || object.Vague || s.IsGuarded() || s.doubts(at) != nil {
		return
	}
	c := consumer{kind: kind, tidies: len(s.Outside()) > 0}
	for n := object; n.Link != top; n = n.Parent {
		c.path = append(c.path, n.Key)
	}
	slices.Reverse(c.path)
	t.consumers[from.In.Pos()] = c
}

// consumerOf returns what is done with a value that is sent, if something that
// may receive it puts it. Otherwise it returns nil.
func (p *program) consumerOf(send *sketch.Instr) (found *consumer) {
	partial := false
	for _, r := range p.pkg.Receivers {
		if r.Type.Name != send.Type.Name || r.Channel != send.Name && r.Channel != "" && send.Name != "" {
			continue
		}
		// Where either channel is not known, the two may be stages of a pipeline.
		if c, puts := p.consumers[r.Pos]; puts {
			found = &c
		} else if partial = true; r.Channel == "" || send.Name == "" {
			return nil
		}
	}
	if found != nil {
		found.partial = partial
	}
	return found
}

func (t *Tracer) send(s *State, channel, v *Value, at *Site) {
	if t.matters(s, v) {
		t.sends = append(t.sends, at.In)
	} else if s.sharedChannel(channel) {
		t.synchronize(s) // it takes a semaphore
	}
	emit(t, t.on.Consumed, s, at, v)
	if !t.settled || !t.sendToConsumer(s, v, at) {
		t.share(s, v, sent, at)
	}
	t.handOver(s, v, at)
	emit(t, t.on.Given, s, at, v)
}

// sendToConsumer releases the part of v that its receiver puts, and reports
// whether there is one.
func (t *Tracer) sendToConsumer(s *State, v *Value, at *Site) bool {
	c := t.consumerOf(at.In)
	if c == nil {
		return false
	}
	for _, k := range c.path[:len(c.path)-1] {
		if k.Link != Deref {
			v = t.Part(v, k)
		} else if v.Ref != nil {
			v = t.Load(s, v.Ref)
		}
	}
	if !v.IsWatched() || s.ReleaseOf(v.Ref) != nil {
		return false
	}
	object := v.Ref.Whole()
	t.release(s, v, Release{Object: object, Put: at, Kind: c.kind, Tidied: c.tidies || c.partial, MayAnswer: c.partial}, t.Storage(s, object, at.In.Type)...)
	return true
}

// choose runs a select statement.
func (t *Tracer) choose(s *State, at *Site) []outcome {
	// Of several channels, one that another goroutine was given is the one
	// that it will signal on.
	shared := func(c sketch.Instr) bool { return s.sharedChannel(t.operand(s, at.Fn, c.Args[0])) }
	anyShared := slices.ContainsFunc(at.In.Cases, shared)
	var outcomes []outcome
	received := 2 // the results are the index of the case, ok, and a value for each receive
	for i, choice := range at.In.Cases {
		after, here := s.clone(), t.site(at.Scope, at.Block, &at.In.Cases[i])
		v := t.fresh(here, 0)
		if choice.Op == sketch.Invoke { // of a free list
			v = t.call(after, t.callAt(after, here))[0].result
		} else if choice.Op == sketch.Send || !anyShared || shared(choice) {
			t.evaluate(after, here)
		}
		result := tuple(number(int64(i)), unknown)
		if len(choice.Args) == 1 {
			result = result.with(index(received), v)
			received++
		}
		outcomes = append(outcomes, outcome{State: after, result: result})
	}
	if at.In.Flag {
		outcomes = append(outcomes, outcome{State: s, result: tuple(number(-1), unknown)})
	}
	return outcomes
}
