package trace

import (
	"cmp"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// auditResets reports data that one user leaves and the next one uses.
func (c *checker) auditResets(a *account, news []newValue) {
	slices.SortStableFunc(a.exposures, func(x, y exposure) int { return cmp.Compare(x.use, y.use) })
	type fault struct {
		get  *sketch.Instr
		call *sketch.Instr
	}
	done := make(map[fault]bool)
	for _, e := range a.exposures {
		k := fault{get: e.loan.get.in}
		if call := e.loan.get.call; call != nil {
			k.call = call.in
		}
		if done[k] || done[fault{get: k.get}] || !c.isOurs(e.loan.get, e.at) {
			continue
		}
		for _, h := range a.handbacks {
			if !h.made && sameType(e.loan.typ, h.typ) && c.leaves(a, h, e, news) {
				done[k] = true
				c.reportReset(a, h, e)
				break
			}
		}
	}
}

// leaves reports whether a handback leaves data where an exposure finds it.
func (c *checker) leaves(a *account, h *handback, e exposure, news []newValue) bool {
	left, path := h.cells.at(e.path)
	if base, isMap := strings.CutSuffix(e.path, "[]"); isMap && left.condition != dirty {
		for _, entry := range slices.Sorted(maps.Keys(h.cells)) {
			if strings.HasPrefix(entry, base+"[") && h.cells[entry].condition == dirty && !slices.Contains(e.except, entry) {
				left, path = h.cells[entry], entry
			}
		}
	} else if i := strings.LastIndex(e.path, "["); i >= 0 && left.condition == untouched {
		left, path = h.cells.at(e.path[:i] + "[]")
	}
	if e.use != extends && e.use != decodes && (a.deliberate[path] || a.deliberate[e.path]) {
		return false
	}
	if slices.ContainsFunc(news, func(n newValue) bool { return n.fed }) {
		return false
	}
	if e.loan.get.inTest() && !h.put.inTest() {
		return false // a test may skip what every real user sets first
	}
	if f := e.cell.field; e.use == steers && e.at.fn == h.put.fn && e.at.fn != e.loan.get.fn && f != nil && f.Kind != sketch.Bool {
		return false // the function that puts is looking for something to clean, or for a reason not to put
	}
	if f := e.cell.field; f != nil && f.Kind == sketch.Bool && containsWord(f.Name, "pool") {
		return false // it says where the value comes from
	}
	if e.use == handout {
		return c.isForgotten(a, h, e, left)
	}
	switch left.condition {
	case dirty:
		if e.length && e.use != extends && e.use != decodes {
			return left.marks&appended != 0 || left.foreign && left.marks&(nonNil|bulky) == 0 // else it is scratch space
		}
		return path == e.path || !a.deliberate[path]
	case constant:
		for _, made := range news {
			if first, _ := made.cells.at(e.path); made.cells != nil && first.condition <= constant {
				return first.known != left.known && !c.alwaysSet(a, e.path, left)
			}
		}
		return !c.alwaysSet(a, e.path, left)
	case untouched, exposed:
		// A buffer that is read as it was got is written by something, seen or not.
		return (!h.seen || left.condition == exposed || e.use == reads && e.cell.parent.buffer) && c.neverCleaned(a, e)
	}
	return false
}

// alwaysSet reports whether the function that calls Put sets a path to one
// constant each time, as a reset to a default does.
func (c *checker) alwaysSet(a *account, path string, left cell) bool {
	return !slices.ContainsFunc(a.handbacks, func(h *handback) bool {
		other, _ := h.cells.at(path)
		return !h.made && other.known != left.known && other.condition < exposed
	}) && (left.known != one.known || !c.isFlag(a, path))
}

func (c *checker) isFlag(a *account, path string) bool {
	for _, h := range a.handbacks {
		if f := fieldAt(h.typ, path); f != nil {
			return sketch.KindOf(f.Type()) == sketch.Bool && containsWord(f.Name(), "closed", "done", "finished", "sent", "written")
		}
	}
	return false
}

// neverCleaned reports whether, going by the whole package, the data that an
// exposure finds is set by users and cleaned by nothing.
func (c *checker) neverCleaned(a *account, e exposure) bool {
	for _, h := range a.handbacks {
		if left, _ := h.cells.at(e.path); !h.made && (left.condition == clean || left.condition == vague || left.condition == constant && !h.seen) {
			return false
		}
	}
	if e.cell.parent.buffer && e.length || e.use == extends && (e.cell.name == stateField.Name || e.path == "") {
		return true
	}
	f := fieldAt(e.loan.typ, strings.TrimSuffix(e.path, "[]"))
	if f == nil || f.Pkg().Path() != c.pkg.Path() {
		return false
	}
	habits := c.pkg.Habits(f)
	switch {
	case habits.Cleared, habits.Emptied:
		return false
	case e.length:
		return habits.Appended
	case strings.HasSuffix(e.path, "[]"):
		return habits.Updated
	}
	return habits.Assigned || f.Exported() && !habits.Made
}

// isForgotten reports whether a field that goes out to unknown code is one that
// an otherwise thorough reset has left out.
func (c *checker) isForgotten(a *account, h *handback, e exposure, left cell) bool {
	f := fieldAt(e.loan.typ, strings.TrimSuffix(e.path, "[]"))
	if f == nil || left.condition != untouched && left.condition != exposed || h.seen && left.condition == untouched {
		return false
	}
	if kind := sketch.KindOf(f.Type()); a.reused[e.path] && (kind == sketch.Pointer || kind == sketch.Interface) {
		return false // its users take it up again
	}
	if !c.neverCleaned(a, e) || !f.Exported() && !c.pkg.Habits(f).Trusted {
		return false
	}
	// The fields that are not exposed along with it were set on the Get side.
	handled, forgotten := 0, 0
	for field := range structOf(e.loan.typ.Source()).Fields() {
		path := "." + field.Name()
		out := slices.ContainsFunc(a.exposures, func(o exposure) bool {
			return o.loan == e.loan && o.use == handout && (o.path == path || strings.HasPrefix(o.path, path+".") || o.path == path+"[]")
		})
		left, _ := h.cells.at(path)
		if habits := c.pkg.Habits(field); left.condition == clean || !out && (habits.Cleared || habits.Emptied || habits.Assigned && !habits.Recycled) {
			handled++
		} else if out {
			forgotten++
		}
	}
	return handled >= 2*forgotten || forgotten == 1 && handled > 0
}

func structOf(t types.Type) *types.Struct {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	s, _ := t.Underlying().(*types.Struct)
	return s
}

// fieldAt returns the field that a path names in an object of some type, or nil.
func fieldAt(typ *sketch.Type, path string) (found *types.Var) {
	t := typ.Source()
	for _, name := range strings.Split(path, ".")[1:] {
		if t == nil || structOf(t) == nil {
			return nil
		}
		found = nil
		for f := range structOf(t).Fields() {
			if f.Name() == name {
				found = f
			}
		}
		if found == nil {
			return nil
		}
		t = found.Type()
	}
	return found
}

// describe names the stale part of an object.
func describe(e exposure) string {
	path, _, elements := strings.Cut(e.path, "[")
	noun := "data"
	switch {
	case e.cell.link == deref && e.cell.parent.buffer:
		path, noun = strings.TrimSuffix(path, "."+bytesField.Name), "bytes"
	case e.cell.name == stateField.Name:
		path, noun = strings.TrimSuffix(path, "."+stateField.Name), "state"
	case elements || e.length:
		noun = "elements"
	}
	path = strings.TrimSuffix(path, "."+cellField.Name)
	if path == "" {
		return "the last user's " + noun
	}
	return "the last user's " + noun + " in field " + path[1:]
}

// reportReset shows the fault on the side that looks responsible for cleaning.
func (c *checker) reportReset(a *account, h *handback, e exposure) {
	verb := map[use]string{
		extends: "adds to", decodes: "decodes over", reads: "reads", steers: "depends on", handout: "is handed",
	}[e.use]
	r := fault(finding.MissingReset, "the next user "+verb+" "+describe(e), "reset it before every Put, or after every Get")
	get, put := c.local(e.loan.get), c.local(h.put)
	user := common(e.loan.get, e.at)
	at := get
	if len(a.callers) > 1 {
		at = c.local(e.loan.get.within(user))
	}
	cleaner := slices.IndexFunc(a.handbacks, func(o *handback) bool { return !o.made && o.cleans(e.path) })
	switch {
	case cleaner >= 0:
		at, r.Remedy = put, "reset it before this Put too, as on the other paths"
		if other := a.handbacks[cleaner].put; put.call != nil && other.call != nil && other.in == put.in && other.call.in != put.call.in {
			at = c.local(put.call)
		}
	case h.cells.cleaned() > 0 && e.path != "" && c.resetsAtPut(a):
		at, r.Remedy = put, "reset it with the other fields"
	case e.use == decodes:
		at, r.Remedy = c.local(e.at.shown(user)), "decoding leaves alone what the input lacks, so zero the value first"
	case e.cell.link == deref && e.cell.parent.buffer && e.path == "."+bytesField.Name, e.path == "."+stateField.Name:
		r.Fix = finding.ResetOnGet
	}
	c.report(&c.books, r, at, step{"Get", get}, step{"used", c.local(e.at)}, step{"Put", put})
}

// cleans reports whether a handback has done something to clean a path.
func (h *handback) cleans(path string) bool {
	left, at := h.cells.at(path)
	return at == path && (left.known.zero || left.length.zero)
}

// resetsAtPut reports whether some field is clean at every Put.
func (c *checker) resetsAtPut(a *account) bool {
	for path := range a.handbacks[0].cells {
		if path != "" && !slices.ContainsFunc(a.handbacks, func(h *handback) bool { return !h.cleans(path) }) {
			return true
		}
	}
	return false
}

// auditPins reports slices that go back emptied, but with pointers in their
// spare capacity.
func (c *checker) auditPins(a *account) {
	for _, h := range a.handbacks {
		for _, path := range slices.Sorted(maps.Keys(h.cells)) {
			left, elements := h.cells[path], h.cells[path+"[]"]
			if !left.length.zero || left.marks&pinning == 0 || left.marks&clipped != 0 {
				continue
			}
			if elements.condition != dirty && (h.seen || elements.condition != untouched || !c.alwaysFilled(h, path)) {
				continue
			}
			what := "this slice"
			if path != "" {
				what = "field " + path[1:]
			}
			r := fault(finding.MissingReset, what+" is truncated with the last user's pointers still in it, which keeps them alive and within reach", "clear it before truncating it")
			at := c.local(h.put)
			if left.at != nil && c.pos(left.at).IsValid() && common(left.at, h.put).depth >= h.put.depth-1 {
				at, r.Fix = left.at, finding.ClearSlice
			}
			c.report(&c.books, r, at, step{"Get", c.firstGet(a)}, step{"Put", c.local(h.put)})
		}
	}
}

// alwaysFilled reports whether a slice that comes from an unseen user has
// elements that nothing else clears.
func (c *checker) alwaysFilled(h *handback, path string) bool {
	f := fieldAt(h.typ, path)
	return path == "" || f != nil && c.pkg.Habits(f).Appended && !c.pkg.Habits(f).Wiped
}
