// Package imports keeps the imports of a package right while its code is rewritten.
package imports

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

// A Draft collects the edits of one package.
type Draft struct {
	unit    *driver.Unit
	edits   []edit.Edit
	removed []ast.Node // syntax that is gone, with the package names in it
	needs   []need
}

// NewDraft returns a draft with no edits.
func NewDraft(u *driver.Unit) *Draft { return &Draft{unit: u} }

// Replace replaces the source from start to end.
func (d *Draft) Replace(start, end token.Pos, text string) {
	if start != end || text != "" {
		d.edits = append(d.edits, edit.Replace(d.unit.Fset, start, end, text))
	}
}

// ReplaceNode replaces a node, which is then gone.
func (d *Draft) ReplaceNode(n ast.Node, text string) {
	d.Replace(n.Pos(), n.End(), text)
	d.Gone(n)
}

// Gone says that an edit removes a node, which so needs no import any more.
func (d *Draft) Gone(n ast.Node) { d.removed = append(d.removed, n) }

// Edits returns the edits of some drafts of one package, and those that its
// imports then need.
func Edits(drafts ...*Draft) []edit.Edit {
	all := new(Draft)
	for _, d := range drafts {
		all = &Draft{d.unit, append(all.edits, d.edits...), append(all.removed, d.removed...), append(all.needs, d.needs...)}
	}
	if all.edits != nil {
		all.fixImports()
	}
	return all.edits
}

// A need is a package that new text in a file refers to.
type need struct {
	file       *ast.File
	path, name string
	imported   bool
}

// FileOf returns the file that a node is in.
func (d *Draft) FileOf(n ast.Node) *ast.File {
	i := slices.IndexFunc(d.unit.Syntax, func(f *ast.File) bool { return f.FileStart <= n.Pos() && n.Pos() <= f.FileEnd })
	return d.unit.Syntax[i]
}

// lookup returns what a name means at a node, or nil.
func (d *Draft) lookup(name string, at ast.Node) types.Object {
	_, obj := d.unit.TypesInfo.Scopes[d.FileOf(at)].Innermost(at.Pos()).LookupParent(name, at.Pos())
	if obj == nil {
		return d.unit.Types.Scope().Lookup(name)
	}
	return obj
}

// Qualify returns the name by which code at a node can refer to a package.
func (d *Draft) Qualify(path, name string, at ast.Node) string {
	file := d.FileOf(at)
	for _, spec := range file.Imports {
		if obj := d.unit.TypesInfo.PkgNameOf(spec); obj != nil && obj.Imported().Path() == path && d.lookup(obj.Name(), at) == obj {
			d.needs = append(d.needs, need{file, path, obj.Name(), true})
			return obj.Name()
		}
	}
	for d.lookup(name, at) != nil {
		name += "pkg"
	}
	d.needs = append(d.needs, need{file, path, name, false})
	return name
}

// Spell returns a type as it is written at a node, and reports whether it can be.
func (d *Draft) Spell(typ types.Type, at ast.Node) (text string, ok bool) {
	ok = true
	var check func(t types.Type)
	check = func(t types.Type) {
		switch t := t.(type) {
		case *types.Map:
			check(t.Key())
			check(t.Elem())
		case interface{ Elem() types.Type }:
			check(t.Elem())
		case interface{ Obj() *types.TypeName }:
			obj := t.Obj()
			_, param := t.(*types.TypeParam)
			switch found := d.lookup(obj.Name(), at); {
			case obj.Pkg() != d.unit.Types && obj.Pkg() != nil:
				if !obj.Exported() || !mayImport(d.unit.PkgPath, obj.Pkg().Path()) {
					ok = false
				}
			case found != obj && (!param || found == nil || sketch.KindOf(found.Type()) != sketch.Other):
				ok = false
			}
			if generic, is := t.(interface{ TypeArgs() *types.TypeList }); is {
				for arg := range generic.TypeArgs().Types() {
					check(arg)
				}
			}
		}
	}
	check(typ)
	return types.TypeString(typ, func(p *types.Package) string {
		if p == d.unit.Types {
			return ""
		}
		return d.Qualify(p.Path(), p.Name(), at)
	}), ok
}

// mayImport applies the go command's rule for internal packages.
func mayImport(from, path string) bool {
	i := strings.LastIndex("/"+path+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(strings.TrimSuffix(from, "_test")+"/", path[:i])
}

// fixImports adds the imports that the edits need, and drops those that they
// leave unused.
func (d *Draft) fixImports() {
	used := make(map[types.Object]bool) // false if only removed syntax uses it
	for id, obj := range d.unit.TypesInfo.Uses {
		if _, ok := obj.(*types.PkgName); ok {
			gone := slices.ContainsFunc(d.removed, func(n ast.Node) bool { return n.Pos() <= id.Pos() && id.Pos() < n.End() })
			used[obj] = used[obj] || !gone
		}
	}
	for _, file := range d.unit.Syntax {
		var add []string
		for _, n := range d.needs {
			spec := strconv.Quote(n.path)
			if !strings.HasSuffix("/"+n.path, "/"+n.name) {
				spec = n.name + " " + spec
			}
			if n.file == file && !n.imported && !slices.Contains(add, spec) {
				add = append(add, spec)
			}
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
				d.fixDecl(decl, add, func(spec *ast.ImportSpec) bool {
					obj := d.unit.TypesInfo.PkgNameOf(spec)
					still, ever := used[obj]
					return ever && !still && !slices.Contains(d.needs, need{file, obj.Imported().Path(), obj.Name(), true})
				})
				add = nil
			}
		}
		if add != nil {
			d.Replace(file.Name.End(), file.Name.End(), "\n\nimport (\n"+strings.Join(add, "\n")+"\n)")
		}
	}
}

func (d *Draft) fixDecl(decl *ast.GenDecl, add []string, unused func(*ast.ImportSpec) bool) {
	if add == nil && len(decl.Specs) > 0 && !slices.ContainsFunc(decl.Specs, func(s ast.Spec) bool { return !unused(s.(*ast.ImportSpec)) }) {
		d.Replace(decl.Pos(), decl.End(), "")
		return
	}
	var last *ast.ImportSpec // that stays
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ImportSpec)
		switch file := d.unit.Fset.File(spec.Pos()); {
		case !unused(spec):
			last = spec
		case !decl.Lparen.IsValid():
			d.Replace(decl.Pos(), decl.End(), "")
		case d.aloneOnLine(decl, spec):
			line := file.PositionFor(spec.Pos(), false).Line
			d.Replace(file.LineStart(line), file.LineStart(line+1), "")
		default:
			d.Replace(spec.Pos(), spec.Path.Pos(), "_ ")
		}
	}
	if last != nil && decl.Lparen.IsValid() {
		// The standard library's packages join the first group, where gofmt sorts them.
		add = slices.DeleteFunc(slices.Clone(add), func(spec string) bool {
			standard := !strings.Contains(spec, ".")
			if standard {
				d.Replace(decl.Lparen+1, decl.Lparen+1, "\n"+spec)
			}
			return standard
		})
	}
	if len(add) == 0 {
		return
	}
	text := strings.Join(add, "\n") + "\n"
	if last != nil && !strings.Contains(last.Path.Value, ".") {
		text = "\n" + text // a group of its own, after the standard library
	}
	switch {
	case decl.Lparen.IsValid() && d.unit.Fset.Position(decl.Lparen).Line == d.unit.Fset.Position(decl.Rparen).Line:
		d.Replace(decl.Rparen, decl.Rparen, "\n"+text)
	case decl.Lparen.IsValid():
		d.Replace(decl.Rparen, decl.Rparen, text)
	case last != nil:
		d.Replace(last.Pos(), last.Pos(), "(\n")
		d.Replace(decl.End(), decl.End(), "\n"+text+")")
	case len(add) == 1:
		d.Replace(decl.End(), decl.End(), "import "+add[0])
	default:
		d.Replace(decl.End(), decl.End(), "import (\n"+text+")")
	}
}

func (d *Draft) aloneOnLine(decl *ast.GenDecl, spec *ast.ImportSpec) bool {
	line := func(pos token.Pos) int { return d.unit.Fset.Position(pos).Line }
	return line(decl.Lparen) != line(spec.Pos()) && line(decl.Rparen) != line(spec.Pos()) &&
		!slices.ContainsFunc(decl.Specs, func(other ast.Spec) bool { return other != spec && line(other.Pos()) == line(spec.Pos()) })
}
