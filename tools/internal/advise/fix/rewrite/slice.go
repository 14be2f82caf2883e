package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
)

// slice takes a scratch slice from a SlicePool, which zeroes it as make does.
//
//	row := make([]int, n)    =>    row := distanceScratch.Get(n)
//	                               defer distanceScratch.Put(row)
//
// A pooled slice may have more capacity. Where cap, append or slicing could tell,
// the slice is clipped. An empty one is nil, so code that can tell that is left alone.
func slice(c *candidate) error {
	call, callee := c.call()
	if callee != "make" {
		return ErrNone
	}
	typ := c.TypesInfo.TypeOf(call)
	made, ok := typ.Underlying().(*types.Slice)
	if outer, inCall := c.at.Parent().Node().(*ast.CallExpr); !ok || inCall && c.callee(outer) == "bytes.NewBuffer" {
		return ErrNone
	}
	b, uses, err := c.bindAndProve(c.at, call.Lparen)
	if err != nil {
		return err
	}
	length, capacity := call.Args[1], call.Args[len(call.Args)-1]
	// These are evaluated after the assignment.
	isSteady := func(e ast.Expr) bool {
		_, isConstant := c.sign(e)
		return (isConstant || is[*ast.Ident](e) && len(b.targets) == 1) && !c.readsName(e, b.name())
	}
	sign, _ := c.sign(capacity)
	elem, nameable := c.Spell(made.Elem(), c.declaration().Node())
	switch {
	case uses.Nil && sign == 0:
		return errors.New("it matters whether it is nil, and an empty slice from a pool is")
	case !nameable:
		return errors.New("the type of its elements cannot be named outside the function")
	case !types.Identical(c.TypesInfo.TypeOf(b.target), typ):
		return errors.New("it is assigned to a variable of another type")
	case length != capacity && !isSteady(length):
		return errors.New("its length is not a constant or a variable")
	}

	pool, target := c.declarePool("SlicePool["+elem+"]", "Scratch", b), c.text(b.target)
	if types.Identical(typ, made) {
		c.keepOnly(call, capacity, pool+".Get(", ")")
	} else {
		named, _ := c.Spell(typ, call) // as the call spells it
		c.keepOnly(call, capacity, named+"("+pool+".Get(", "))")
	}
	after := fmt.Sprintf("defer %s.Put(%s)", pool, target)
	clip := func() string {
		return fmt.Sprintf("\n%s = %s.Clip(%[1]s)", target, c.Qualify("slices", "slices", call))
	}
	switch {
	case length != capacity && isSteady(capacity):
		after += fmt.Sprintf("\n%s = %[1]s[:%s:%s]", target, c.text(length), c.text(capacity))
		c.stays(length)
	case length != capacity:
		after += clip() + "[:" + c.text(length) + "]"
		c.stays(length)
	case uses.Capacity:
		after += clip()
	}
	c.addAfter(b.statement, "%s", after)
	return nil
}

// keepOnly replaces a call with one of the sizes within it, as an int, between two texts.
func (c *candidate) keepOnly(call *ast.CallExpr, size ast.Expr, before, after string) {
	if !types.Identical(types.Default(c.TypesInfo.TypeOf(size)), types.Typ[types.Int]) {
		before, after = before+"int(", ")"+after
	}
	c.Replace(call.Pos(), size.Pos(), before)
	c.Replace(size.End(), call.End(), after)
	c.Gone(call)
	c.stays(size)
}
