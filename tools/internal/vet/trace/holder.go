package trace

import (
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A letGo is a path through a method that puts a field of its receiver, and
// leaves no sign of that in the receiver.
type letGo struct {
	method *sketch.Func
	field  *sketch.Field
	put    *site
}

// bookLetGo notes what a path that leaves the traced method has let go of.
func (t *tracer) bookLetGo(s *state, at *site) {
	if !strings.HasPrefix(t.root.Name, "(") || t.root.Literal() || t.root.Short != "Close" && t.root.Short != "Read" {
		return
	}
	receiver := t.params[0].ref
	if s.written(receiver) != nil {
		return
	}
	for _, r := range s.released {
		if cell := r.object.parent; r.addr == r.object && !r.lease && cell.parent == receiver && cell.field != nil && r.doubtful == nil {
			t.attempt.books.letGos = extend(t.attempt.books.letGos, letGo{t.root.Func, cell.field, r.put.within(at.frame)})
		}
	}
}

// auditLetGos reports readers that put a value both at the end of their input
// and in Close, since their users do the one and then the other.
func (c *checker) auditLetGos() {
	for _, read := range c.books.letGos {
		i := slices.IndexFunc(c.books.letGos, func(o letGo) bool { return o.field == read.field && o.method.Short == "Close" })
		if read.method.Short == "Read" && i >= 0 {
			r := fault(finding.DoublePut, "field "+read.field.Name+" is put here and again by Close, so two users can get it at once", "set it to nil at the Put, and check for that")
			c.report(&c.books, r, read.put, step{"other Put", c.books.letGos[i].put})
		}
	}
}
