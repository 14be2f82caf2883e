package advise

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

const (
	maxSourceSize = 8 << 20
	maxLineLength = 200
)

// A source is what the code says about a site. It is zero without the code.
type source struct {
	path     string // of the file on this machine
	text     string
	patterns []pattern // the ways in which the line may allocate
	owner    string    // the variable that the line appends to or decodes into
	replaces bool      // what the line makes takes the place of a value from a pool
	spreads  bool      // it appends a whole slice
	streams  bool      // its function has a decoder that reads several values, or has options
}

func (s source) has(p pattern) bool { return slices.Contains(s.patterns, p) }

// A sourceFinder finds the code of a profile's frames on this machine.
type sourceFinder struct {
	roots []string // where to look for files that were built elsewhere
	fset  *token.FileSet
	files map[string]*sourceFile // nil for a path that has no Go file
	lines map[*frame]*sourceLine // nil for a frame whose code is not here

	origins map[originQuery]origin
	fates   map[fateQuery]fate
}

type sourceFile struct {
	path   string
	syntax *ast.File
	lines  [][]byte
	pkg    *sourcePackage // nil until it is needed
}

// A sourceLine is the code of a frame.
type sourceLine struct {
	*sourceFile
	decl   ast.Decl
	number int
}

// newSourceFinder looks below dir, and below the root of the module it is in.
func newSourceFinder(dir string) *sourceFinder {
	sf := &sourceFinder{
		roots: []string{dir}, fset: token.NewFileSet(), files: map[string]*sourceFile{}, lines: map[*frame]*sourceLine{},
		origins: map[originQuery]origin{}, fates: map[fateQuery]fate{},
	}
	for abs, err := filepath.Abs(dir); err == nil && abs != filepath.Dir(abs); abs = filepath.Dir(abs) {
		if _, err := os.Stat(filepath.Join(abs, "go.mod")); err == nil {
			sf.roots = append(sf.roots, abs)
			break
		}
	}
	return sf
}

// locate returns the code of a frame, or nil.
func (sf *sourceFinder) locate(f *frame) *sourceLine {
	l, seen := sf.lines[f]
	if !seen {
		l = sf.search(f)
		sf.lines[f] = l
	}
	return l
}

// search tries the frame's path, then ever shorter ends of it below the roots. A
// file counts only if it has the frame's function at the frame's line: another
// file's line, or that of a later version, would mislead.
func (sf *sourceFinder) search(f *frame) *sourceLine {
	if !strings.HasSuffix(f.file, ".go") || len(f.file) > 4096 {
		return nil
	}
	paths := []string{f.file}
	for rest, more := f.file, true; more; _, rest, more = strings.Cut(rest, "/") {
		for _, root := range sf.roots {
			paths = append(paths, filepath.Join(root, rest))
		}
	}
	for _, path := range paths {
		file := sf.open(path)
		if file == nil || f.line < 1 || f.line > int64(len(file.lines)) {
			continue
		}
		if decl := sf.declaration(file.syntax, f); decl != nil {
			return &sourceLine{file, decl, int(f.line)}
		}
	}
	return nil
}

func (sf *sourceFinder) open(path string) *sourceFile {
	path = filepath.Clean(path)
	file, seen := sf.files[path]
	if seen {
		return file
	}
	sf.files[path] = nil
	// Two slashes begin a network path on Windows, and a profile may name any.
	if strings.HasPrefix(filepath.ToSlash(path), "//") {
		return nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	syntax, err := parser.ParseFile(sf.fset, path, text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	sf.files[path] = &sourceFile{path: path, syntax: syntax, lines: bytes.Split(text, []byte("\n"))}
	return sf.files[path]
}

func (sf *sourceFinder) line(pos token.Pos) int { return sf.fset.PositionFor(pos, false).Line }

// declaration returns the declaration at the frame's line, if its name fits.
func (sf *sourceFinder) declaration(file *ast.File, f *frame) ast.Decl {
	// Closures are named after their function, and those of variables after init.
	words := strings.FieldsFunc(f.short(), func(r rune) bool { return r == '.' || r == '-' })
	for _, decl := range file.Decls {
		if int(f.line) < sf.line(decl.Pos()) || int(f.line) > sf.line(decl.End()) {
			continue
		}
		fn, isFunc := decl.(*ast.FuncDecl)
		if isFunc && slices.Contains(words, fn.Name.Name) || !isFunc && (slices.Contains(words, "init") || slices.Contains(words, "glob")) {
			return decl
		}
	}
	return nil
}

// nodes yields the syntax that starts on a line, and the calls that open there.
func (sf *sourceFinder) nodes(l *sourceLine) iter.Seq[inspector.Cursor] {
	return func(yield func(inspector.Cursor) bool) {
		for c := range sf.packageOf(l.sourceFile).decls[l.decl].Preorder() {
			call, isCall := c.Node().(*ast.CallExpr)
			if (sf.line(c.Node().Pos()) == l.number || isCall && sf.line(call.Lparen) == l.number) && !yield(c) {
				return
			}
		}
	}
}

// describe lists what a frame's line does that may allocate.
func (sf *sourceFinder) describe(f *frame) source {
	l := sf.locate(f)
	if l == nil {
		return source{}
	}
	text := []rune(string(bytes.TrimSpace(l.lines[l.number-1])))
	s := source{path: l.path, text: string(text[:min(len(text), maxLineLength)])}
	for c := range sf.nodes(l) {
		switch n := c.Node().(type) {
		case *ast.CallExpr:
			if s.owner == "" {
				s.owner = ownerOf(n, l.decl)
			}
			s.spreads = s.spreads || n.Ellipsis.IsValid() && patternOfCall(n) == growSlice
			s.streams = s.streams || l.pkg.streams(n)
		case ast.Stmt:
			s.replaces = s.replaces || l.pkg.replacesPooled(c)
		}
		if p := patternOfSyntax(c.Node()); p != unknown && !s.has(p) {
			s.patterns = append(s.patterns, p)
		}
	}
	return s
}
