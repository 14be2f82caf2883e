// Package ignore reads the comments that silence findings.
package ignore

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

// Directive begins such a comment. A reason must follow it.
const Directive = "//repool:ignore"

// A Line is one line of a file.
type Line struct {
	File   string
	Number int
}

// LineOf returns the line that pos is on.
func LineOf(fset *token.FileSet, pos token.Pos) Line {
	at := fset.Position(pos)
	return Line{at.Filename, at.Line}
}

// Find returns the reason, which may be empty, for each line that a
// directive applies to.
func Find(fset *token.FileSet, files ...*ast.File) map[Line]string {
	ignores := make(map[Line]string)
	for _, file := range files {
		var code map[Line]bool
		for _, group := range file.Comments {
			for _, comment := range group.List {
				reason, ok := parseDirective(comment.Text)
				if !ok {
					continue
				}
				if code == nil {
					code = codeLines(fset, file)
				}
				at := LineOf(fset, comment.Pos())
				if !code[at] {
					at = LineOf(fset, group.End())
					at.Number++
				}
				ignores[at] += reason
			}
		}
	}
	return ignores
}

// The directive may follow another tool's, and have a space after the slashes.
// Punctuation may part it from its reason.
var directivePattern = regexp.MustCompile(`(?i)//\s*repool:ignore(?:$|[\s:,/][\s:,/-]*)(.*)`)

func parseDirective(comment string) (reason string, ok bool) {
	m := directivePattern.FindStringSubmatch(comment)
	if m == nil || strings.HasPrefix(comment, "/*") {
		return "", false
	}
	return m[1], true
}

// codeLines returns the lines of a file on which some syntax starts or ends.
func codeLines(fset *token.FileSet, file *ast.File) map[Line]bool {
	code := make(map[Line]bool)
	ast.Inspect(file, func(n ast.Node) bool {
		if _, comment := n.(*ast.CommentGroup); n == nil || comment {
			return false
		}
		code[LineOf(fset, n.Pos())], code[LineOf(fset, n.End())] = true, true
		return true
	})
	return code
}
