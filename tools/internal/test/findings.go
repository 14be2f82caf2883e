package test

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/ignore"
	"github.com/repool/repool/tools/internal/vet/output"
)

// cause returns the line that gave the value back: in the function that also
// took it, which may be far outside the Put's own. One cause is one finding.
func (in incident) cause() frame {
	if f, ok := in.put.meets(in.get); ok {
		return f
	}
	if f, ok := in.put.meets(in.use); ok {
		return f
	}
	return in.put.site()
}

// place returns the line to report. For a use, that is the innermost one in the
// user's code or beside the cause, not inside the library that it called.
func (s *source) place(in incident) frame {
	if f, ok := in.use.meets(in.put); ok && in.kind == secondPut {
		return f
	}
	calls, dir := in.use.calls(), in.cause().dir()
	for _, fits := range []func(frame) bool{
		func(f frame) bool { return !s.foreign(f) || f.dir() == dir },
		func(f frame) bool { return !s.standard(f) },
	} {
		if i := slices.IndexFunc(calls, fits); i >= 0 {
			return calls[i]
		}
	}
	return cmp.Or(in.use.site(), in.put.site())
}

// findings returns one finding for each cause, in the order of the source.
func (s *source) findings(incidents []incident) []Finding {
	// A second Put explains the uses that lead up to it, and a use that came
	// after the Put shows more than one that might have.
	rank := map[string]int{secondPut: 0, lateUse: 1, racingUse: 2}
	slices.SortStableFunc(incidents, func(a, b incident) int {
		return cmp.Or(rank[a.kind]-rank[b.kind], cmp.Compare(a.pkg, b.pkg))
	})
	type key struct{ line, call frame }
	seen := make(map[key]bool)
	found := []Finding{}
	for _, in := range incidents {
		if in.use.finalizing() || !s.owns(in) {
			continue
		}
		keys := []key{{in.cause(), in.put.site()}, {s.place(in), in.put.site()}}
		if in.kind != secondPut {
			keys = append(keys, key{s.place(in), in.get.site()})
		}
		if slices.ContainsFunc(keys, func(k key) bool { return seen[k] }) {
			continue
		}
		f, silenced := s.finding(in)
		if !silenced {
			found = append(found, f)
		}
		for _, k := range keys {
			seen[k] = !silenced || in.kind == secondPut
		}
	}
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return found
}

// finding describes an incident, and reports whether a comment silences it.
func (s *source) finding(in incident) (found Finding, silenced bool) {
	at := s.place(in)
	f := in.describe()
	found = Finding{Finding: output.Finding{Location: s.locate(at), Kind: f.Kind}, Package: in.pkg, Test: in.test}
	lines := []frame{at} // that a comment may be on
	relate := func(what string, to frame) {
		f.Places = append(f.Places, finding.Place{What: what, File: to.file, Line: to.line})
		found.Related = append(found.Related, output.Related{Location: s.locate(to), Message: what})
	}
	if get := in.get.site(); get.file != "" {
		relate("Get", get)
	}
	relate(in.put.method(), in.put.site())
	lines = append(lines, in.put.site())
	if cause := in.cause(); !slices.ContainsFunc(lines, cause.samePlace) {
		relate("the call that leads to it", cause)
		lines = append(lines, cause)
	}
	if call, ok := in.use.meets(in.put); ok && !slices.ContainsFunc(lines, call.samePlace) && !s.foreign(call) {
		relate("the call that leads here", call)
		lines = append(lines, call)
	}
	if in.kind == secondPut {
		lines = append(lines, in.use.site())
	}

	unexplained := false
	for _, line := range lines {
		reason, ok := s.ignored(line)
		silenced, unexplained = silenced || reason != "", unexplained || ok
	}
	if unexplained {
		f.Remedy += "; " + ignore.Directive + " needs a reason"
	}
	found.Message = f.Message()
	return found, silenced
}

// describe returns the kind, the problem and the remedy.
func (in incident) describe() finding.Finding {
	what, verb, reached := "a pooled "+in.holds, "read", ""
	if n := len(in.route); n > 0 {
		what = fmt.Sprintf("the storage in field %s of %s", in.route[n-1].field, what)
	} else if in.kind != secondPut {
		what = "the memory of " + what
	}
	if in.wrote {
		verb = "written"
	}
	if in.test != "" {
		reached = ", in " + in.test
		if in.pkg != "" && path.Base(in.pkg) != path.Base(in.cause().dir()) {
			reached += " of " + in.pkg
		}
	}
	switch in.kind {
	case secondPut:
		return finding.Finding{
			Kind: finding.DoublePut, Problem: what + " is put a second time" + reached,
			Remedy: "put it once, and drop the reference to it there",
		}
	case racingUse:
		return finding.Finding{
			Kind: finding.UseAfterPut, Problem: what + " is " + verb + " while another goroutine may have put it" + reached,
			Remedy: "finish with it before handing it over, or make the Put wait",
		}
	}
	return finding.Finding{
		Kind: finding.UseAfterPut, Problem: what + " is " + verb + " after its " + in.put.method() + reached,
		Remedy: "give it back after the last use, or copy what must last longer",
	}
}
