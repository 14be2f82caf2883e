package rewrite

import (
	"errors"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// builder builds a string in a buffer from a BufferPool, whose String allocates
// once, at the right size.
//
//	var sb strings.Builder    =>    sb := quoteBuffers.Get()
//	                                defer quoteBuffers.Put(sb)
//
// A buffer's String copies where a builder's is free, so it must not be called in a
// loop. Other code may get the buffer only to write to it.
func builder(c *candidate) error {
	v := c.value()
	if v == nil || types.Unalias(v.typ).String() != "strings.Builder" {
		return ErrNone
	}
	b, uses, err := c.bindAndProve(v.at, v.pos)
	switch {
	case err != nil:
		return err
	case b.declared == nil:
		return errors.New("it does not declare a variable of its own")
	case uses.Room || uses.Type:
		return errors.New("its capacity or its type is asked for, and a pooled buffer's differs")
	}
	for _, use := range c.uses(b.declared) {
		switch call, method := methodCall(use); {
		case method == "String" && !c.once(call):
			return errors.New("its String may be called many times, and a buffer's copies each time")
		case method == "" && !c.isOnlyWrittenTo(use):
			return errors.New("it is used where only a strings.Builder will do")
		}
	}
	if err := v.check(c, b); err != nil {
		return err
	}
	v.takeFrom(c, b, c.declarePool("BufferPool", "Buffers", b))
	return nil
}

// isOnlyWrittenTo reports whether a variable, or its address, is the argument for an
// interface that can write and do nothing else.
func (c *candidate) isOnlyWrittenTo(use inspector.Cursor) bool {
	if use.ParentEdgeKind() == edge.UnaryExpr_X {
		use = use.Parent()
	}
	kind, index := use.ParentEdge()
	if kind != edge.CallExpr_Args {
		return false
	}
	signature, ok := c.TypesInfo.TypeOf(use.Parent().Node().(*ast.CallExpr).Fun).(*types.Signature)
	if !ok || index >= signature.Params().Len() {
		return false
	}
	wanted, ok := signature.Params().At(index).Type().Underlying().(*types.Interface)
	return ok && wanted.NumMethods() > 0 && !slices.ContainsFunc(slices.Collect(wanted.Methods()), func(m *types.Func) bool {
		return !strings.HasPrefix(m.Name(), "Write")
	})
}
