package rewrite

import (
	"github.com/repool/repool/tools/internal/vet/edit"
)

// crash needs no import, and no caller can recover from it.
const crash = `go panic("reached"); <-(chan int)(nil);`

// Tripwire returns the files with no rewrite made, but with a crash at the start of
// each function that one would change. It returns nil if that cannot be done.
func Tripwire(rewrites ...*Rewrite) edit.Changes {
	var set edit.Set
	for _, r := range rewrites {
		if r.function == nil {
			return nil
		}
		start := r.function.Body.Lbrace + 1
		set.Add(edit.Replace(r.Unit.Fset, start, start, crash))
	}
	changes, _ := set.Apply() // an error shows again when the rewrites are applied
	return changes
}
