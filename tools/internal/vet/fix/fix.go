// Package fix writes the edits that mend a finding, where the remedy is certain.
package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"iter"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/repool/repool/tools/internal/vet/finding"
)

// A fixer writes the edits for one finding.
type fixer struct {
	pass *analysis.Pass
	file *ast.File
	stmt inspector.Cursor // the statement that the finding is in
	*finding.Finding
}

// Suggest returns the fix for f, if the code has the plain form that it needs.
func Suggest(pass *analysis.Pass, root inspector.Cursor, f *finding.Finding) []analysis.SuggestedFix {
	stmt, ok := statementAt(root, f.Pos)
	if f.Fix == finding.NoFix || !ok || pass.Fset.File(f.Pos).Name() != pass.Fset.Position(f.Pos).Filename {
		return nil // the last: the file was made by cgo or another generator
	}
	x := &fixer{pass: pass, stmt: stmt, Finding: f}
	for file := range stmt.Enclosing((*ast.File)(nil)) {
		x.file = file.Node().(*ast.File)
	}
	if ast.IsGenerated(x.file) {
		return nil
	}
	var fix analysis.SuggestedFix
	switch f.Fix {
	case finding.CopyResult:
		fix.Message, fix.TextEdits = "Return a copy", x.copyResult()
	case finding.ResetOnGet:
		fix.Message, fix.TextEdits = "Reset it after Get", x.resetOnGet()
	case finding.ClearSlice:
		fix.Message, fix.TextEdits = "Clear it first", x.clearSlice()
	case finding.DropPut:
		fix.Message, fix.TextEdits = "Leave it to the deferred Put", x.dropPut()
	case finding.SwapDefers:
		fix.Message, fix.TextEdits = "Defer the Put first", x.swapDefers()
	}
	if fix.TextEdits == nil {
		return nil
	}
	return []analysis.SuggestedFix{fix}
}

// statementAt returns the innermost statement at pos that is an item of a block.
func statementAt(root inspector.Cursor, pos token.Pos) (inspector.Cursor, bool) {
	if at, ok := root.FindByPos(pos, pos+1); ok {
		for c := range at.Enclosing() {
			if kind, _ := c.ParentEdge(); kind == edge.BlockStmt_List || kind == edge.CaseClause_Body || kind == edge.CommClause_Body {
				return c, true
			}
		}
	}
	return root, false
}

// atLeast reports whether the file may use what a Go release added.
func (x *fixer) atLeast(release string) bool {
	v := x.pass.TypesInfo.FileVersions[x.file]
	return v == "" || version.Compare(v, release) >= 0
}

// lookup returns what a name means at the statement, or nil.
func (x *fixer) lookup(name string) types.Object {
	pos := x.stmt.Node().Pos()
	_, obj := x.pass.Pkg.Scope().Innermost(pos).LookupParent(name, pos)
	return obj
}

// place returns the statement of the finding's last place, which is its Put.
func (x *fixer) place() (inspector.Cursor, bool) {
	if len(x.Places) == 0 || !x.Places[len(x.Places)-1].Pos.IsValid() {
		return x.stmt, false
	}
	return statementAt(x.stmt.Inspector().Root(), x.Places[len(x.Places)-1].Pos)
}

func (x *fixer) copyResult() []analysis.TextEdit {
	ret, ok := x.stmt.Node().(*ast.ReturnStmt)
	if !ok || x.Operand >= len(ret.Results) {
		return nil
	}
	e := ret.Results[x.Operand]
	var pkg string
	switch t := x.pass.TypesInfo.TypeOf(e); {
	case types.Identical(t, types.Typ[types.String]) && x.atLeast("go1.18"):
		pkg = "strings"
	case types.Identical(t, types.NewSlice(types.Typ[types.Byte])) && x.atLeast("go1.20"):
		pkg = "bytes"
	case isFlatSlice(t) && x.atLeast("go1.21"):
		pkg = "slices"
	default:
		return nil
	}
	edits := []analysis.TextEdit{insert(e.Pos(), pkg+".Clone("), insert(e.End(), ")")}
	switch obj := x.lookup(pkg).(type) {
	case nil:
		return append(edits, x.addImport(pkg))
	case *types.PkgName:
		if obj.Imported().Path() == pkg {
			return edits
		}
	}
	return nil
}

// isFlatSlice reports whether a shallow copy of a t shares nothing with it.
func isFlatSlice(t types.Type) bool {
	s, ok := t.Underlying().(*types.Slice)
	if !ok {
		return false
	}
	basic, ok := s.Elem().Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0
}

func (x *fixer) resetOnGet() []analysis.TextEdit {
	assign, ok := x.stmt.Node().(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 {
		return nil
	}
	name, ok := assign.Lhs[0].(*ast.Ident)
	if !ok || name.Name == "_" {
		return nil
	}
	// The value must come straight from the Get, and be sure not to be nil.
	got := ast.Unparen(assign.Rhs[0])
	if assert, ok := got.(*ast.TypeAssertExpr); ok {
		got = ast.Unparen(assert.X)
	}
	if call, ok := got.(*ast.CallExpr); !ok || x.Pos > call.Lparen || hasCall(call.Fun) || x.comparedWithNil(name) {
		return nil
	}
	reset, _, _ := types.LookupFieldOrMethod(x.pass.TypesInfo.TypeOf(name), true, nil, "Reset")
	if fn, ok := reset.(*types.Func); !ok || fn.Signature().Params().Len() > 0 {
		return nil
	}
	return []analysis.TextEdit{insert(x.endOfLine(x.stmt), "\n"+name.Name+".Reset()")}
}

// nearby yields the nodes of the outermost function that the statement is in.
func (x *fixer) nearby(like ...ast.Node) iter.Seq[inspector.Cursor] {
	fn := x.stmt
	for c := range x.stmt.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		fn = c
	}
	return fn.Preorder(like...)
}

func (x *fixer) comparedWithNil(name *ast.Ident) bool {
	info := x.pass.TypesInfo
	for c := range x.nearby((*ast.Ident)(nil)) {
		if e, ok := c.Parent().Node().(*ast.BinaryExpr); ok && info.Uses[c.Node().(*ast.Ident)] == info.ObjectOf(name) {
			if info.Types[e.X].IsNil() || info.Types[e.Y].IsNil() {
				return true
			}
		}
	}
	return false
}

func hasCall(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if _, ok := n.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}

func (x *fixer) clearSlice() []analysis.TextEdit {
	assign, ok := x.stmt.Node().(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || !x.atLeast("go1.21") || x.lookup("clear") != types.Universe.Lookup("clear") {
		return nil
	}
	slice, ok := assign.Rhs[0].(*ast.SliceExpr)
	if !ok || slice.High == nil || types.ExprString(slice.High) != "0" || !isPlain(slice.X) {
		return nil
	}
	name := types.ExprString(ast.Unparen(slice.X))
	if _, ok := x.pass.TypesInfo.TypeOf(slice.X).Underlying().(*types.Slice); !ok || x.elementsNeeded(name, assign) {
		return nil
	}
	return []analysis.TextEdit{insert(assign.Pos(), "clear("+name+")\n")}
}

// elementsNeeded reports whether the function may still want the elements of a
// slice after truncating it: through a copy of the slice, or through the slice
// itself if the result goes elsewhere.
func (x *fixer) elementsNeeded(slice string, truncation *ast.AssignStmt) bool {
	inPlace := types.ExprString(ast.Unparen(truncation.Lhs[0])) == slice
	for c := range x.nearby((*ast.Ident)(nil), (*ast.SelectorExpr)(nil), (*ast.StarExpr)(nil)) {
		if x.stmt.Contains(c) || types.ExprString(c.Node().(ast.Expr)) != slice {
			continue
		}
		if c.Node().Pos() > truncation.End() && !inPlace {
			return true
		}
		for c.ParentEdgeKind() == edge.ParenExpr_X || c.ParentEdgeKind() == edge.SliceExpr_X {
			c = c.Parent()
		}
		switch kind, i := c.ParentEdge(); kind {
		case edge.AssignStmt_Rhs:
			if to := types.ExprString(c.Parent().Node().(*ast.AssignStmt).Lhs[i]); to != slice && to != types.ExprString(truncation.Lhs[0]) {
				return true
			}
		case edge.ValueSpec_Values, edge.CompositeLit_Elts, edge.KeyValueExpr_Value, edge.SendStmt_Value:
			return true
		case edge.CallExpr_Args:
			if later := c.Parent().ParentEdgeKind(); later == edge.GoStmt_Call || later == edge.DeferStmt_Call {
				return true
			}
		case edge.RangeStmt_X:
			if c.Parent().Contains(x.stmt) {
				return true
			}
		}
	}
	return false
}

// isPlain reports whether evaluating e has no effects.
func isPlain(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return true
	case *ast.SelectorExpr:
		return isPlain(e.X)
	case *ast.StarExpr:
		return isPlain(e.X)
	}
	return false
}

func (x *fixer) dropPut() []analysis.TextEdit {
	put, ok := x.stmt.Node().(*ast.ExprStmt)
	other, found := x.place()
	if !ok || !found {
		return nil
	}
	// The same call must have been deferred on every path that leads here.
	deferred, ok := other.Node().(*ast.DeferStmt)
	if !ok || !other.Parent().Contains(x.stmt) || deferred.Pos() > put.Pos() || types.ExprString(deferred.Call) != types.ExprString(put.X) {
		return nil
	}
	// With anything after it, the variable might get another value first.
	last := x.stmt.Parent().ParentEdgeKind() == edge.FuncDecl_Body || x.stmt.Parent().ParentEdgeKind() == edge.FuncLit_Body
	if next, ok := x.stmt.NextSibling(); ok {
		_, last = next.Node().(*ast.ReturnStmt)
	}
	if !last {
		return nil
	}
	return []analysis.TextEdit{x.remove(x.stmt)}
}

func (x *fixer) swapDefers() []analysis.TextEdit {
	put, found := x.place()
	if next, ok := x.stmt.NextSibling(); !found || !ok || next != put {
		return nil
	}
	first, ok1 := x.stmt.Node().(*ast.DeferStmt)
	second, ok2 := put.Node().(*ast.DeferStmt)
	if !ok1 || !ok2 {
		return nil
	}
	for _, call := range []*ast.CallExpr{first.Call, second.Call} {
		if !isPlain(call.Fun) || slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return !isPlain(e) }) {
			return nil
		}
	}
	// The Put moves up, so that the comments on the other call stay with it.
	text := "defer " + types.ExprString(second.Call)
	if comment := x.lineComment(put); comment != nil {
		text += " " + comment.Text
	}
	return []analysis.TextEdit{insert(x.startWithComment(first), text+"\n"), x.remove(put)}
}
