package docscheck

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A checker checks the blocks of one page, in order.
type checker struct {
	library
	earlier []declaration
}

// A declaration is one at the top level of a block.
type declaration struct {
	code     string
	names    []string // a method's has its type before it
	receiver string
}

// everyPage is declared before the first block.
var everyPage = block{"everyPage", 1, "var ctx context.Context\nvar err error\n"}

// check returns the errors in b.
func (c *checker) check(b block) []error {
	at := func(line int) string { return fmt.Sprintf("\n//line %s:%d\n", b.file, b.line+line) }
	if _, err := parser.ParseFile(token.NewFileSet(), "", b.code, parser.PackageClauseOnly); err == nil {
		return c.typeErrors(at(0) + b.code)
	}
	lines := slices.Collect(strings.Lines(b.code))
	own, imports, count := leadingDeclarations(lines)
	c.earlier = slices.DeleteFunc(c.earlier, func(old declaration) bool {
		return slices.ContainsFunc(own, func(d declaration) bool {
			return slices.ContainsFunc(d.names, func(name string) bool { return name == old.receiver || slices.Contains(old.names, name) })
		})
	})
	var inherited string
	for _, d := range c.earlier {
		inherited += d.code + "\n"
	}
	c.earlier = append(c.earlier, own...)

	header := "package page\n"
	for _, name := range mentions(b.code + inherited) {
		declares := func(d declaration) bool { return slices.Contains(d.names, name) }
		if path := c.paths[name]; path != "" && !slices.Contains(imports, path) && !slices.ContainsFunc(c.earlier, declares) {
			header += fmt.Sprintf("import %q\n", path)
		}
	}
	var fewest []error
	for i, results := range []string{"error", "", "(any, error)", "any"} {
		errs := c.typeErrors(header + at(0) + strings.Join(lines[:count], "") + "\nfunc _() " + results + " {" +
			at(count) + strings.Join(lines[count:], "") + "\npanic(0)\n}\n//line ~earlier:1\n" + inherited)
		errs = slices.DeleteFunc(errs, func(err error) bool {
			var e types.Error
			return errors.As(err, &e) && (e.Fset.Position(e.Pos).Filename != b.file ||
				strings.Contains(e.Msg, "declared and not used") || strings.Contains(e.Msg, "imported and not used"))
		})
		if i == 0 || len(errs) < len(fewest) {
			fewest = errs
		}
	}
	return fewest
}

func (c *checker) typeErrors(source string) (errs []error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "page.go", source, parser.ParseComments)
	if err != nil {
		return []error{err}
	}
	config := types.Config{Importer: c.Importer, Error: func(err error) { errs = append(errs, err) }}
	_, _ = config.Check("page", files, []*ast.File{file}, nil) // errs has them all
	return errs
}

// leadingDeclarations parses as many lines as it can as the top level of a file.
func leadingDeclarations(lines []string) (all []declaration, imports []string, count int) {
	for count = len(lines); ; count-- {
		source := "package page\n" + strings.Join(lines[:count], "")
		file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
		if err != nil {
			continue
		}
		for _, spec := range file.Imports {
			imports = append(imports, strings.Trim(spec.Path.Value, `"`))
		}
		for _, decl := range file.Decls {
			if d := describe(decl); len(d.names) > 0 {
				d.code = source[decl.Pos()-file.FileStart : decl.End()-file.FileStart]
				all = append(all, d)
			}
		}
		return all, imports, count
	}
}

func describe(decl ast.Decl) (d declaration) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv.NumFields() == 0 {
			return declaration{names: []string{decl.Name.Name}}
		}
		d.receiver, _, _ = strings.Cut(strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*"), "[")
		d.names = []string{d.receiver + "." + decl.Name.Name}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				d.names = append(d.names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					d.names = append(d.names, name.Name)
				}
			}
		}
	}
	return d
}

// givenFile names the file of declarations that the blocks of p may use.
func givenFile(p page) string {
	return "testdata/" + strings.TrimSuffix(filepath.Base(p.path), ".md") + ".go"
}

func TestCode(t *testing.T) {
	pages := manual(t)
	var all string
	for i, p := range pages {
		given, err := os.ReadFile(givenFile(p))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			t.Fatal(err)
		}
		code := strings.Replace(string(given), "package given", "", 1)
		pages[i].blocks = append([]block{everyPage, {filepath.Base(givenFile(p)), 1, code}}, p.blocks...)
		for _, b := range pages[i].blocks {
			all += b.code
		}
	}
	lib := loadLibrary(t, all)
	for _, p := range pages {
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			c := checker{library: lib}
			for _, b := range p.blocks {
				for _, err := range c.check(b) {
					t.Error(err)
				}
			}
			if t.Failed() {
				t.Logf("declare what the blocks take for granted in bench/docscheck/%s, in package given", givenFile(p))
			}
		})
	}
}

func TestFaultyCodeIsFound(t *testing.T) {
	c := checker{library: loadLibrary(t, "repool.Pool fmt.Println")}
	for _, test := range []struct{ code, want string }{
		{"type item struct{}\nvar items repool.Pool[*item]\n\nunused := items.Get()\nreturn\n", ""},
		{"items.Put(items.Get())\nreturn items, nil\n", ""},
		{"var items int\nitems++\n", ""},
		{"var p repool.BufferPool\n\np.Take()\n", "page.md:12: p.Take undefined"},
		{"var p = repool.BufferPool{Name: 1}\n", "page.md:10: cannot use 1"},
		{"repool.New()\n", "undefined: repool.New"},
		{"fmt.Println(stranger)\n", "undefined: stranger"},
		{"if true {\n...\n}\n", "page.md:11: expected statement"},
		{"package main\nfunc main() { fmt.Println() }\n", "undefined: fmt"},
	} {
		err := errors.Join(c.check(block{"page.md", 10, test.code})...)
		if (err == nil) != (test.want == "") || !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s\ngot %v, want %q", test.code, err, test.want)
		}
	}
}
