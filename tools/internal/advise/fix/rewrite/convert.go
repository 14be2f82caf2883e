package rewrite

import (
	"errors"
	"go/ast"
	"go/types"
)

// convert copies a string into a scratch slice from a SlicePool.
//
//	word := []rune(s)    =>    word := distanceWordPool.Get(len(s))[:0]
//	                           defer distanceWordPool.Put(word)
//	                           for _, r := range s {
//	                               word = append(word, r)
//	                           }
//
// The capacity of a conversion's result was never promised. An empty slice from a
// pool is nil, so code that can tell that is left alone.
func convert(c *candidate) error {
	call, _ := c.call()
	if call == nil || !is[*ast.ArrayType](call.Fun) {
		return ErrNone
	}
	elem, text := c.text(call.Fun)[len("[]"):], call.Args[0]
	if _, isString := c.TypesInfo.TypeOf(text).Underlying().(*types.Basic); !isString || elem != "rune" && elem != "byte" || c.TypesInfo.Types[text].IsNil() {
		return ErrNone
	}
	b, uses, err := c.bindAndProve(c.at, call.Lparen)
	switch {
	case err != nil:
		return err
	case uses.Nil:
		return errors.New("it matters whether it is nil, and an empty slice from a pool is")
	case !types.Identical(c.TypesInfo.TypeOf(b.target), c.TypesInfo.TypeOf(call)):
		return errors.New("it is assigned to a variable of another type")
	case !isPath(text):
		return errors.New("the string is not in a variable")
	}
	for _, target := range b.targets {
		if !isPath(target) && !isBlank(target) || mentions(text, (&binding{target: target}).name()) {
			return errors.New("its statement may change the string's variable")
		}
	}
	pool, target := c.declarePool("SlicePool["+elem+"]", "Scratch", b), c.text(b.target)
	c.Replace(call.Pos(), call.Lparen, pool+".Get(len")
	if elem == "byte" {
		c.Replace(call.End(), call.End(), ")")
		c.addAfter(b.statement, "defer %s.Put(%s)\ncopy(%[2]s, %s)", pool, target, c.text(text))
		return nil
	}
	r := "r"
	if mentions(b.target, r) {
		r = c.fresh(c.declaration().Node(), "char")
	}
	c.Replace(call.End(), call.End(), ")[:0]")
	c.addAfter(b.statement, "defer %s.Put(%s)\nfor _, %s := range %s {\n%[2]s = append(%[2]s, %[3]s)\n}", pool, target, r, c.text(text))
	return nil
}
