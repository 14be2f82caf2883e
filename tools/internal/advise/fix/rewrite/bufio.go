package rewrite

import (
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// buffered takes the buffer of a bufio reader or writer from package iopool.
//
//	bw := bufio.NewWriter(w)    =>    bw := iopool.NewBufioWriter(w, 4096)
//	                                  defer bw.Abort()
//	fill(bw)                          fill(bw.Writer)
//
// Abort does not flush, so what a path left in the buffer is still not written.
// Other code gets the embedded *bufio.Writer, and sees no new type or method.
func buffered(c *candidate) error {
	call, callee := c.call()
	side, ok := strings.CutPrefix(strings.TrimSuffix(callee, "Size"), "bufio.New")
	if !ok || side != "Reader" && side != "Writer" {
		return ErrNone
	}
	b, _, err := c.bindHandle(call)
	if err != nil {
		return err
	}
	c.ReplaceNode(call.Fun, c.iopool()+".NewBufio"+side)
	if !strings.HasSuffix(callee, "Size") {
		c.Replace(call.Args[0].End(), call.Args[0].End(), ", 4096") // bufio's default
	}
	if side == "Writer" {
		c.addAfter(b.statement, "defer %s.Abort()", b.name())
	} else {
		c.addAfter(b.statement, "defer %s.Close()", b.name())
	}
	for _, use := range c.uses(b.declared) {
		if kind, _ := use.ParentEdge(); kind != edge.SelectorExpr_X {
			c.Replace(use.Node().End(), use.Node().End(), "."+side)
		}
	}
	return nil
}
