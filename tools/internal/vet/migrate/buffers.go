package migrate

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/inventory"
)

// isBufferPool reports whether a pool of *bytes.Buffer does what a BufferPool
// does: its New makes an empty buffer, and Get never yields any other.
func (d *draft) isBufferPool() bool {
	if _, pointer := d.elem.(*types.Pointer); !pointer || !inventory.IsNamed(d.elem, "bytes", "Buffer") || len(d.assigned) > 0 {
		return false
	}
	for _, e := range d.news() {
		lit, ok := e.(*ast.FuncLit)
		if !ok || len(lit.Body.List) != 1 {
			return false
		}
		ret, ok := lit.Body.List[0].(*ast.ReturnStmt)
		if !ok {
			return false
		}
		switch made := ret.Results[0].(type) {
		case *ast.CallExpr:
			if name := types.ExprString(made.Fun); name != "new" || !d.TypesInfo.Types[made.Args[0]].IsType() {
				return false
			}
		case *ast.UnaryExpr:
			if _, ok := made.X.(*ast.CompositeLit); !ok {
				return false
			}
		default:
			return false
		}
	}
	resets := func(c inspector.Cursor, name ast.Expr) bool {
		stmt, isExpr := c.Node().(*ast.ExprStmt)
		return isExpr && !strings.Contains(types.ExprString(name), "(") && types.ExprString(stmt.X) == types.ExprString(name)+".Reset()"
	}
	afterGet := !slices.ContainsFunc(d.gets, func(get inspector.Cursor) bool {
		assign, ok := get.Parent().Parent().Node().(*ast.AssignStmt)
		if _, asserted := assertion(get); !ok || !asserted || len(assign.Lhs) != 1 {
			return true
		}
		next, ok := get.Parent().Parent().NextSibling()
		return !ok || !resets(next, assign.Lhs[0])
	})
	beforePut := !slices.ContainsFunc(d.puts, func(put inspector.Cursor) bool {
		if _, plain := put.Parent().Node().(*ast.ExprStmt); !plain {
			return true
		}
		previous, ok := put.Parent().PrevSibling()
		return !ok || !resets(previous, put.Node().(*ast.CallExpr).Args[0])
	})
	// A BufferPool empties a buffer at Put, which a late use would see.
	return beforePut || afterGet && !d.faulty
}
