package fix

import (
	"go/ast"
	"go/token"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// This file places a fix's edits so that comments stay with their code. Whoever
// applies the edits formats the result.

func insert(pos token.Pos, text string) analysis.TextEdit {
	return analysis.TextEdit{Pos: pos, End: pos, NewText: []byte(text)}
}

func (x *fixer) line(pos token.Pos) int { return x.pass.Fset.PositionFor(pos, false).Line }

// addImport returns an edit that does not overlap the one for another path.
func (x *fixer) addImport(path string) analysis.TextEdit {
	quoted := strconv.Quote(path)
	first := x.file.Decls[0]
	if decl, ok := first.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
		if decl.Lparen.IsValid() && len(decl.Specs) > 0 {
			return insert(x.startWithComment(decl.Specs[0]), quoted+"\n")
		}
		return insert(x.startWithComment(decl), "import "+quoted+"\n")
	}
	return insert(x.startWithComment(first), "import "+quoted+"\n\n")
}

// startWithComment returns the start of a node, or of the comment above it.
func (x *fixer) startWithComment(n ast.Node) token.Pos {
	column := func(pos token.Pos) int { return x.pass.Fset.PositionFor(pos, false).Column }
	for _, group := range x.file.Comments {
		if x.line(group.End()) == x.line(n.Pos())-1 && column(group.Pos()) == column(n.Pos()) {
			return group.Pos()
		}
	}
	return n.Pos()
}

// following returns where the next code after a statement starts.
func following(stmt inspector.Cursor) token.Pos {
	if next, ok := stmt.NextSibling(); ok {
		return next.Node().Pos()
	}
	if block, ok := stmt.Parent().Node().(*ast.BlockStmt); ok {
		return block.Rbrace
	}
	return following(stmt.Parent()) // it ends a case
}

// lineComment returns the comment that ends a statement's line, or nil.
func (x *fixer) lineComment(stmt inspector.Cursor) *ast.Comment {
	end := stmt.Node().End()
	for _, group := range x.file.Comments {
		c := group.List[0]
		if end <= c.Pos() && c.Pos() < following(stmt) && x.line(c.Pos()) == x.line(end) && strings.HasPrefix(c.Text, "//") {
			return c
		}
	}
	return nil
}

// endOfLine returns the position after a statement and its comment.
func (x *fixer) endOfLine(stmt inspector.Cursor) token.Pos {
	if c := x.lineComment(stmt); c != nil {
		return c.End()
	}
	return stmt.Node().End()
}

// remove deletes a statement with the comment on its line, up to the next code
// or comment.
func (x *fixer) remove(stmt inspector.Cursor) analysis.TextEdit {
	end := following(stmt)
	for _, group := range x.file.Comments {
		for _, c := range group.List {
			if c.Pos() >= x.endOfLine(stmt) {
				end = min(end, c.Pos())
			}
		}
	}
	// A blank line after it stays.
	if last := x.line(stmt.Node().End()); x.line(end) > last+1 {
		end = x.pass.Fset.File(end).LineStart(last + 1)
	}
	return analysis.TextEdit{Pos: stmt.Node().Pos(), End: end}
}
