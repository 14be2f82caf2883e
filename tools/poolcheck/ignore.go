package poolcheck

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"

	"golang.org/x/tools/go/analysis"
)

const directive = "//repool:ignore"

type line struct {
	file   string
	number int
}

func lineOf(fset *token.FileSet, pos token.Pos) line {
	at := fset.Position(pos)
	return line{at.Filename, at.Line}
}

// findIgnores returns the reason, which may be empty, for each line that a
// directive applies to.
func findIgnores(pass *analysis.Pass) map[line]string {
	ignores := make(map[line]string)
	for _, file := range pass.Files {
		var code map[line]bool
		for _, group := range file.Comments {
			for _, comment := range group.List {
				reason, ok := parseDirective(comment.Text)
				if !ok {
					continue
				}
				if code == nil {
					code = codeLines(pass.Fset, file)
				}
				at := lineOf(pass.Fset, comment.Pos())
				if !code[at] {
					at = lineOf(pass.Fset, group.End())
					at.number++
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
func codeLines(fset *token.FileSet, file *ast.File) map[line]bool {
	code := make(map[line]bool)
	ast.Inspect(file, func(n ast.Node) bool {
		if _, comment := n.(*ast.CommentGroup); n == nil || comment {
			return false
		}
		code[lineOf(fset, n.Pos())], code[lineOf(fset, n.End())] = true, true
		return true
	})
	return code
}
