package rewrite

import (
	"errors"
	"fmt"
	"go/types"
)

// object takes a local struct from a Pool, which zeroes it.
//
//	p := &parser{src: src}    =>    p := parseParserPool.Get()
//	                                defer parseParserPool.Put(p)
//	                                *p = parser{src: src}
//
// What it points to is not reused, and so may outlive it. An array comes from a
// SlicePool: Go 1.26's compiler crashes on slicing one that is from a Pool.
func object(c *candidate) error {
	v := c.value()
	if v == nil {
		return ErrNone
	}
	switch v.typ.Underlying().(type) {
	case *types.Struct, *types.Array:
	default:
		return ErrNone
	}
	b, _, err := c.bindAndProve(v.at, v.pos)
	if err == nil {
		err = v.check(c, b)
	}
	if err != nil {
		return err
	}
	typ, nameable := c.Spell(v.typ, c.declaration().Node())
	if !nameable {
		return errors.New("its type cannot be named outside the function")
	}
	if array, ok := v.typ.Underlying().(*types.Array); ok {
		elem, _ := c.Spell(array.Elem(), c.declaration().Node()) // a part of typ
		pool := c.declarePool("SlicePool["+elem+"]", "Scratch", b)
		storage, start := c.fresh(c.declaration().Node(), b.name()+"Buf"), b.statement.Node().Pos()
		c.Replace(start, start, fmt.Sprintf("%s := %s.Get(%d)\ndefer %[2]s.Put(%[1]s)\n", storage, pool, array.Len()))
		v.replace(c, b, fmt.Sprintf("(*%s)(%s)", typ, storage), "")
		return nil
	}
	holds := "Scratch"
	if named, ok := types.Unalias(v.typ).(*types.Named); ok {
		holds = named.Obj().Name() + "Pool"
	}
	v.takeFrom(c, b, c.declarePool("Pool[*"+typ+"]", holds, b))
	return nil
}
