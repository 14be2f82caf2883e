package poolcheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strconv"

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

// suggest returns the fix for f, if the code has the plain form that it needs.
func suggest(pass *analysis.Pass, root inspector.Cursor, f *finding.Finding) []analysis.SuggestedFix {
	stmt, ok := statementAt(root, f.Pos)
	if f.Fix == finding.NoFix || !ok || pass.Fset.File(f.Pos).Name() != pass.Fset.Position(f.Pos).Filename {
		return nil // the last: the file was made by cgo or another generator
	}
	x := &fixer{pass: pass, stmt: stmt, Finding: f}
	for file := range stmt.Enclosing((*ast.File)(nil)) {
		x.file = file.Node().(*ast.File)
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

func insert(pos token.Pos, text string) analysis.TextEdit {
	return analysis.TextEdit{Pos: pos, End: pos, NewText: []byte(text)}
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

func (x *fixer) addImport(path string) analysis.TextEdit {
	quoted := strconv.Quote(path)
	if decl, ok := x.file.Decls[0].(*ast.GenDecl); ok && decl.Tok == token.IMPORT && decl.Lparen.IsValid() {
		return insert(decl.Lparen+1, "\n\t"+quoted+";")
	}
	return insert(x.file.Name.End(), "\n\nimport "+quoted)
}

// endOfLine returns the position after a statement and its comment.
func (x *fixer) endOfLine(n ast.Node) token.Pos {
	for _, group := range x.file.Comments {
		if c := group.List[0]; c.Pos() >= n.End() && lineOf(x.pass.Fset, c.Pos()) == lineOf(x.pass.Fset, n.End()) {
			if next, ok := x.stmt.NextSibling(); (!ok || next.Node().Pos() > c.Pos()) && c.Pos() < x.stmt.Parent().Node().End() {
				return c.End()
			}
		}
	}
	return n.End()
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
	reset, _, _ := types.LookupFieldOrMethod(x.pass.TypesInfo.TypeOf(name), true, nil, "Reset")
	if fn, ok := reset.(*types.Func); !ok || fn.Signature().Params().Len() > 0 {
		return nil
	}
	return []analysis.TextEdit{insert(x.endOfLine(assign), "\n"+name.Name+".Reset()")}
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
	return []analysis.TextEdit{insert(assign.Pos(), "clear("+types.ExprString(ast.Unparen(slice.X))+")\n")}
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
	if next, ok := x.stmt.NextSibling(); ok {
		if _, returns := next.Node().(*ast.ReturnStmt); returns {
			return []analysis.TextEdit{{Pos: put.Pos(), End: next.Node().Pos()}}
		}
	} else if kind, _ := x.stmt.Parent().ParentEdge(); kind == edge.FuncDecl_Body {
		if previous, ok := x.stmt.PrevSibling(); ok {
			x.stmt = previous
			return []analysis.TextEdit{{Pos: x.endOfLine(previous.Node()), End: put.End()}}
		}
	}
	return nil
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
	return []analysis.TextEdit{
		{Pos: first.Call.Pos(), End: first.Call.End(), NewText: []byte(types.ExprString(second.Call))},
		{Pos: second.Call.Pos(), End: second.Call.End(), NewText: []byte(types.ExprString(first.Call))},
	}
}
