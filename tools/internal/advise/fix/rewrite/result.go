package rewrite

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// copyResults has a buffer's Bytes copied out, so that the buffer itself may stay in
// the function. It reports whether that is proved. One allocation of the right size
// then replaces every step of the buffer's growth.
//
//	return buf.Bytes(), nil    =>    return append([]byte(nil), buf.Bytes()...), nil
//
// Nothing can tell a copy from the original if the buffer is only ever appended to,
// and Bytes is called once. An empty result is nil where it was before, which
// bytes.Clone of a pooled buffer would not be.
func (c *candidate) copyResults(v *value, b *binding) bool {
	if b == nil || b.declared == nil {
		return false
	}
	var calls, returns []inspector.Cursor
	var places []token.Pos
	for _, use := range c.uses(b.declared) {
		call, method := methodCall(use)
		if v.pointer && mayReassign(use) || method == "Bytes" && !c.once(call) {
			return false
		}
		if method != "Bytes" {
			continue
		}
		calls, places = append(calls, call), append(places, call.Node().(*ast.CallExpr).Lparen)
		for statement := range call.Enclosing((*ast.ReturnStmt)(nil)) {
			if !statement.Contains(c.at) && !slices.Contains(returns, statement) {
				returns = append(returns, statement)
			}
		}
	}
	if len(calls) == 0 || len(calls) > 1 && len(returns) < len(calls) {
		return false
	}
	if _, uses, err := c.bindAndProve(v.at, v.pos, places...); err != nil || uses.Reread || uses.Type {
		return false
	}
	empty := "[]byte(nil)"
	if made, callee := c.call(); callee == "bytes.NewBuffer" && !c.TypesInfo.Types[made.Args[0]].IsNil() {
		empty = "[]byte{}"
	}
	for _, call := range calls {
		c.Replace(call.Node().Pos(), call.Node().Pos(), "append("+empty+", ")
		c.Replace(call.Node().End(), call.Node().End(), "...)")
	}
	return true
}
