package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
)

// readAll reads into a buffer from a BufferPool.
//
//	body, err := io.ReadAll(r)    =>    buf := loadBuffers.Get()
//	                                    defer loadBuffers.Put(buf)
//	                                    _, err := buf.ReadFrom(r)
//	                                    body := buf.Bytes()
//
// As before, there is no limit, the result is never nil, and with an error it has
// what came first. iopool.ReadBuffer would drop that.
func readAll(c *candidate) error {
	call, callee := c.call()
	if callee != "io.ReadAll" && callee != "io/ioutil.ReadAll" {
		return ErrNone
	}
	b, _, err := c.bindAndProve(c.at, call.Lparen)
	if err != nil {
		return err
	}
	if spec, ok := c.at.Parent().Node().(*ast.ValueSpec); ok && spec.Type != nil {
		return errors.New("its variables are declared with a type")
	}
	assign := func(target ast.Expr) string {
		if name, ok := target.(*ast.Ident); ok && !isBlank(name) && c.TypesInfo.Defs[name] != nil {
			return c.text(target) + " := "
		}
		return c.text(target) + " = "
	}
	pool, buf := c.declarePool("BufferPool", "Buffers", b), c.fresh(c.declaration().Node(), "buf", b.name()+"Buf")
	c.Replace(b.statement.Node().Pos(), call.Lparen, fmt.Sprintf("%s := %s.Get()\ndefer %[2]s.Put(%[1]s)\n_, %[3]s%[1]s.ReadFrom", buf, pool, assign(b.targets[1])))
	c.Gone(call.Fun)
	c.addAfter(b.statement, "%s%s.Bytes()", assign(b.target), buf)
	return nil
}
