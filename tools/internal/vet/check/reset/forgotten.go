package reset

import (
	"go/token"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/vet/check"
	"github.com/repool/repool/tools/internal/vet/interp"
	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// This file judges a field by what the whole package does with it, where no path
// shows who sets it.

// sometimesCleaned reports whether any handback may have cleaned what an exposure finds.
func (a audit) sometimesCleaned(e exposure) bool {
	return slices.ContainsFunc(a.Handbacks, func(h *check.Handback) bool {
		left, _ := h.Cells.At(e.Path)
		unseen := left.Condition == check.Vague && e.Use != interp.Handout // for a handout, the package's habits tell
		return !h.Made && (left.Condition == check.Clean || unseen || left.Condition == check.Constant && !h.Seen)
	})
}

// cleaner returns a handback that has cleaned what an exposure finds, or nil.
func (a audit) cleaner(e exposure) *check.Handback {
	for _, h := range a.Handbacks {
		if !h.Made && (h.Cleans(e.Path) || h.Cells[e.Path].Condition == check.Vague && a.habits(e).Wiped) {
			return h
		}
	}
	return nil
}

// isSkipped reports whether users add to a field that one Put leaves as it is, and another cleans.
func (a audit) isSkipped(h *check.Handback, e exposure) bool {
	other, own := a.cleaner(e), a.habits(e)
	return other != nil && (own.Appended || own.Updated) && other.Put.In != h.Put.In && (h.Seen || other.Put.Fn == h.Put.Fn)
}

// neverCleaned reports whether, going by the whole package, the data that an
// exposure finds is set by users and cleaned by nothing.
func (a audit) neverCleaned(e exposure) bool {
	if a.sometimesCleaned(e) {
		return false
	}
	if e.Cell.Parent.IsBuffer() && e.Length || e.Use == interp.Extends && (e.Cell.Field == interp.StateField || e.Path == "") {
		return true
	}
	switch f, habits := a.FieldAt(e.loan.Type, e.Path), a.habits(e); {
	case f == nil, f.Pkg().Path() != a.Pkg.Path(), habits.Cleared, habits.Emptied:
		return false
	case a.Pkg.Habits(habits.Source).Assigned:
		return true // it is a memo of another user's data
	case e.Length:
		return habits.Appended
	case strings.HasSuffix(e.Path, "[]"):
		return habits.Updated
	case habits.Made && sketch.KindOf(f.Type()).Refers(), a.isMadeAs(e.Path, isSet):
		return false // it is a setting that all users share
	case habits.Assigned:
		return !habits.Working
	default:
		return isPublic(e.Path) && !habits.Made && !strings.Contains(a.Pkg.Path()+"/", "/internal/")
	}
}

// isPublic reports whether any package can set what is at a path.
func isPublic(path string) bool {
	return !slices.ContainsFunc(strings.Split(path, ".")[1:], func(name string) bool { return !token.IsExported(name) })
}

// isForgotten reports whether a field that goes out to unknown code is one that
// an otherwise thorough reset has left out.
func (a audit) isForgotten(h *check.Handback, e exposure, left check.Cell) bool {
	f := a.FieldAt(e.loan.Type, e.Path)
	optional := slices.ContainsFunc(a.optional, func(path string) bool { return strings.HasPrefix(e.Path+".", path+".") })
	if optional && a.habits(e).Trusted && !a.sometimesCleaned(e) {
		return true
	}
	if f == nil || left.Condition != check.Exposed && (h.Seen || left.Condition != check.Untouched) {
		return false
	}
	if e.at.In.Op == sketch.Return && slices.Contains(a.supplied, e.Path) {
		return false
	}
	if kind := sketch.KindOf(f.Type()); a.Reused[e.Path] && (kind == sketch.Pointer || kind == sketch.Interface) {
		return false // its users take it up again
	}
	if first := a.News; e.Length && len(first) > 0 && first[0].Cells[e.Path].Length.N > 0 {
		return false // it is scratch space
	}
	own := a.Pkg.Habits(f)
	if a.isSkipped(h, e) {
		return true
	}
	if !a.neverCleaned(e) || !f.Exported() && !own.Trusted && own.Source == nil {
		return false
	}
	unset := !own.Assigned && !own.Updated && !own.Appended && !e.Cell.Parent.IsBuffer()
	// The fields that are not exposed along with it were set on the Get side.
	handled, forgotten, cleaned := 0, 0, 0
	fields := inventory.StructOf(a.Pkg.Source(e.loan.Type))
	for field := range fields.Fields() {
		path := "." + field.Name()
		out := slices.ContainsFunc(a.exposures, func(o exposure) bool {
			return o.loan.Get == e.loan.Get && o.Use == interp.Handout && (o.Path == path || strings.HasPrefix(o.Path, path+".") || o.Path == path+"[]")
		})
		left, _ := h.Cells.At(path)
		if left.Condition == check.Clean {
			cleaned++
		}
		if habits := a.Pkg.Habits(field); left.Condition == check.Clean || !out && (habits.Cleared || habits.Emptied || habits.Assigned && !habits.Recycled) {
			handled++
		} else if out && (field == f || habits.Assigned && !habits.Cleared || habits.Updated || field.Exported() && !habits.Made) {
			forgotten++
		}
	}
	if unset {
		return cleaned > 0 && cleaned == fields.NumFields()-1 // only other packages set it, perhaps always
	}
	return handled >= 2*forgotten || forgotten == 1 && handled > 0
}
