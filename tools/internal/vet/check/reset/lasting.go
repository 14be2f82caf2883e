package reset

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/check"
	"github.com/repool/repool/tools/internal/vet/interp"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// This file spots state that is meant to last from one user to the next.

// A step is what a site does with a cell, such as adding to a number that a Get found.
type step struct {
	cell *interp.Node
	at   *interp.Site
}

func (c *checker) watchLasting() {
	c.Began.On(func(interp.Step, sketch.Root) { c.steps, c.choices = nil, nil })
	c.Branched.On(func(e interp.Step, cond *interp.Value) {
		if n := cond.ComparedToConst(); n != nil && n.Outside() {
			check.Add(&c.choices, step{n, e.At}, func(o step) bool { return o.at == e.At })
		}
	})
	c.Stored.On(c.store)
	c.Wiped.On(func(e interp.Step, array *interp.Node) {
		c.lasts(array, "[]")
		if holder := array.Parent; holder != nil && holder.Array() != holder {
			c.lasts(holder.Array(), "") // a list whose elements are emptied one by one
		}
		for _, test := range e.Notes {
			if test.What == interp.Tested && test.Node.Root == array.Root && isFlag(test.Node) && test.At.Rules(e.At) {
				c.lasts(test.Node, "") // it says whether the array needs cleaning
			}
		}
	})
	c.Passed.On(c.flush)
	c.Given.On(c.flush)
	c.Updated.On(func(e interp.Step, w interp.Write) {
		// Filling in what a lookup missed, with something worth keeping, is a cache.
		if e.Noted(interp.Tested, w.Addr) != nil && !w.Value.IsConst() && w.Value.Taint == nil {
			c.lasts(w.Addr, "[]")
		}
	})
	// A number that is stepped on the way from Get, or on the way to Put, counts
	// the value's users. One that is stepped between those is one user's own.
	c.Took.On(func(e interp.Step, put interp.Transfer) {
		for _, s := range c.steps {
			if root := s.cell.Root; root == put.Value.Ref.Root {
				if user := interp.Common(root.Site, e.At); interp.Common(s.at, root.Site).Depth > user.Depth || interp.Common(s.at, e.At).Depth > user.Depth {
					c.lasts(s.cell, "")
				}
			}
		}
	})
	c.Left.On(func(e interp.Step, result *interp.Value) {
		for _, s := range c.steps {
			if result.Ref == s.cell.Object() {
				c.lasts(s.cell, "")
			}
		}
	})
}

// flush spots a batch: a list that is passed on only once it is long enough.
func (c *checker) flush(e interp.Step, x *interp.Value) {
	if !x.Has(interp.Appended) || x.Ref == nil || x.Length == nil || !x.Ref.Stale() || !e.Compared(x.Length) {
		return
	}
	if test := e.Noted(interp.Sized, x.Ref); test != nil && test.Rules(e.At) && test.Repeats() == 0 {
		addPath(&c.notes.Of(x.Ref.Root.Loan.ID).batches, x.Ref.Path())
	}
}

func (c *checker) lasts(n *interp.Node, suffix string) {
	if n.Stale() {
		addPath(&c.notes.Of(n.Root.Loan.ID).lasting, n.Path()+suffix)
	}
}

func addPath(paths *[]string, path string) {
	check.Add(paths, path, func(o string) bool { return o == path })
}

// store spots a function that looks at a field, and then sets it up or brings it
// up to date.
func (c *checker) store(e interp.Step, w interp.Write) {
	n, v, kind := w.Addr, w.Value, e.At.In.Kind
	if !n.Stale() {
		return
	}
	// A setting of whatever holds the pool is the same for all users, and so is what it decides.
	get := n.Root.Loan
	copies := v.Ref != nil && v.Ref.Root == get.Home && v.Ref.Outside() && kind != sketch.SliceOf
	decides := func(choice step) bool {
		return choice.cell.Root == get.Home && choice.at.Rules(e.At) && choice.at.Frame == e.At.Frame && interp.Precedes(get.Get, choice.at)
	}
	if e.At.Frame == get.Get.Frame && (copies || slices.ContainsFunc(c.choices, decides)) {
		c.lasts(n, "")
	}
	counts := v.Taint != nil && v.Taint.Cell == n && kind == sketch.Number
	if counts && !v.Has(interp.Input) {
		check.Add(&c.steps, step{n, e.At}, func(o step) bool { return o.at == e.At })
	}
	setsUp := v.Fn != nil || v.Ref != nil && !kind.Scalar() && (n.Field == nil || !n.Field.Error) && !v.Ref.Outside() && v.Ref.Root != n.Root
	for _, test := range e.Notes {
		if test.What != interp.Tested || test.Node.Root != n.Root || e.At.Within(test.At.Frame) == nil {
			continue
		}
		near := e.At.Frame == test.At.Frame
		switch {
		case test.Node != n && (test.Node.Parent != n || test.Node.Link != interp.Deref):
			if setsUp && near || isFlag(test.Node) && (setsUp || v.IsEmpty() || n.Array() != n) && test.At.Rules(e.At) {
				c.lasts(test.Node, "") // it says whether n is set up, or needs cleaning
			}
			if setsUp && near && test.At.Rules(e.At) {
				c.lasts(n, "")
			}
		case v.IsEmpty() || v.IsConst():
			if (near || test.At.Rules(e.At)) && (kind != sketch.Bool || v.IsZero()) {
				c.lasts(n, "")
			}
		case counts:
		case setsUp, v.Has(interp.Neutral), e.Compared(e.First(n)), e.IsResizing(e.First(n)):
			c.lasts(n, "")
		}
	}
}

func isFlag(n *interp.Node) bool { return n.Field != nil && n.Field.Kind == sketch.Bool }
