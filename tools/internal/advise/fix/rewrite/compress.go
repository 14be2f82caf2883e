package rewrite

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// pooledCodecs gives the function of package iopool for each of the standard ones.
var pooledCodecs = map[string]string{
	"compress/gzip.NewWriter": "NewGzipWriter", "compress/gzip.NewWriterLevel": "NewGzipWriter",
	"compress/zlib.NewWriter": "NewZlibWriter", "compress/zlib.NewWriterLevel": "NewZlibWriter",
	"compress/flate.NewWriter": "NewFlateWriter",
	"compress/gzip.NewReader":  "NewGzipReader", "compress/zlib.NewReader": "NewZlibReader", "compress/flate.NewReader": "NewFlateReader",
}

// compress takes a gzip, zlib or flate reader or writer from package iopool.
//
//	zw := gzip.NewWriter(w)    =>    zw, _ := iopool.NewGzipWriter(w, gzip.DefaultCompression)
//	                                 defer zw.Abort()
//
// Abort writes nothing, so a path that did not close the writer still leaves the
// stream unfinished. The variable gets another type: code that names the old one
// no longer compiles, and code that asserts it is left alone. So is code that
// reads after Close, which the standard readers allow.
func compress(c *candidate) error {
	call, callee := c.call()
	pooled := pooledCodecs[callee]
	if pooled == "" {
		return ErrNone
	}
	b, uses, err := c.bindHandle(call)
	if err != nil {
		return err
	}
	writes := strings.HasSuffix(pooled, "Writer")
	switch {
	case uses.Type:
		return errors.New("its type is asserted, and the pooled one has another")
	case !writes && c.usedAfterClose(b.declared):
		return errors.New("it is used after Close")
	}
	ready, err := c.afterErrorCheck(b, writes)
	if err != nil {
		return err
	}

	c.ReplaceNode(call.Fun, c.iopool()+"."+pooled)
	if writes && len(call.Args) == 1 {
		path, _, _ := strings.Cut(callee, ".")
		c.Replace(b.target.End(), b.target.End(), ", _") // only a bad level fails
		c.Replace(call.Args[0].End(), call.Args[0].End(), ", "+c.Qualify(path, strings.TrimPrefix(path, "compress/"), call)+".DefaultCompression")
	}
	if next, ok := ready.NextSibling(); ok && c.text(next.Node()) == "defer "+b.name()+".Close()" {
		return nil
	}
	if writes {
		c.addAfter(ready, "defer %s.Abort()", b.name())
	} else {
		c.addAfter(ready, "defer %s.Close()", b.name())
	}
	return nil
}

// afterErrorCheck returns the statement after which the handle is not nil. A
// writer's error may be ignored, since it is only for a level that does not exist.
func (c *candidate) afterErrorCheck(b *binding, writes bool) (inspector.Cursor, error) {
	if len(b.targets) == 1 || isBlank(b.targets[1]) && writes {
		return b.statement, nil
	}
	if next, ok := b.statement.NextSibling(); ok {
		check, ok := next.Node().(*ast.IfStmt)
		if ok && check.Init == nil && check.Else == nil && types.ExprString(check.Cond) == types.ExprString(b.targets[1])+" != nil" && c.ends(check.Body) {
			return next, nil
		}
	}
	return b.statement, errors.New("the next statement does not return its error")
}

// ends reports whether a block ends its function.
func (c *candidate) ends(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	last := block.List[len(block.List)-1]
	if statement, ok := last.(*ast.ExprStmt); ok {
		call, ok := statement.X.(*ast.CallExpr)
		return ok && slices.Contains([]string{"panic", "os.Exit", "log.Fatal", "log.Fatalf", "log.Fatalln"}, c.callee(call))
	}
	return is[*ast.ReturnStmt](last)
}

// usedAfterClose reports whether a use of v follows, in the same block, a Close that is not deferred.
func (c *candidate) usedAfterClose(v *types.Var) bool {
	closedUntil := token.NoPos
	for _, use := range c.uses(v) {
		if method, ok := use.Parent().Node().(*ast.SelectorExpr); !ok || method.Sel.Name != "Close" {
			if use.Node().Pos() < closedUntil {
				return true
			}
		} else if kind, _ := use.Parent().Parent().ParentEdge(); kind != edge.DeferStmt_Call {
			for block := range use.Enclosing((*ast.BlockStmt)(nil), (*ast.CaseClause)(nil)) {
				closedUntil = max(closedUntil, block.Node().End())
				break
			}
		}
	}
	return false
}
