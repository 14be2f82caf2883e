package migrate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A need is a package that new text in a file refers to.
type need struct {
	file       *ast.File
	path, name string
	imported   bool
}

func (r *rewriter) fileOf(n ast.Node) *ast.File {
	i := slices.IndexFunc(r.Syntax, func(f *ast.File) bool { return f.FileStart <= n.Pos() && n.Pos() <= f.FileEnd })
	return r.Syntax[i]
}

// lookup returns what a name means at a node, or nil.
func (r *rewriter) lookup(name string, at ast.Node) types.Object {
	_, obj := r.TypesInfo.Scopes[r.fileOf(at)].Innermost(at.Pos()).LookupParent(name, at.Pos())
	if obj == nil {
		return r.Types.Scope().Lookup(name)
	}
	return obj
}

// qualify returns the name by which code at a node can refer to a package.
func (d *draft) qualify(path, name string, at ast.Node) string {
	file := d.fileOf(at)
	for _, spec := range file.Imports {
		if obj := d.TypesInfo.PkgNameOf(spec); obj != nil && obj.Imported().Path() == path && d.lookup(obj.Name(), at) == obj {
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

// spell returns the type of the pool's values, as it is written at a node.
func (d *draft) spell(at ast.Node) string {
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
			case obj.Pkg() != d.Types && obj.Pkg() != nil:
				if !obj.Exported() || !mayImport(d.PkgPath, obj.Pkg().Path()) {
					d.fail("the type of its values, %s, cannot be named at %s", d.describe(d.elem), d.where(at))
				}
			case found != obj && (!param || found == nil || !isTypeParam(found.Type())):
				d.fail("the type of its values, %s, cannot be named at %s", d.describe(d.elem), d.where(at))
			}
			if generic, ok := t.(interface{ TypeArgs() *types.TypeList }); ok {
				for arg := range generic.TypeArgs().Types() {
					check(arg)
				}
			}
		}
	}
	check(d.elem)
	return types.TypeString(d.elem, func(p *types.Package) string {
		if p == d.Types {
			return ""
		}
		return d.qualify(p.Path(), p.Name(), at)
	})
}

// mayImport applies the go command's rule for internal packages.
func mayImport(from, path string) bool {
	i := strings.LastIndex("/"+path+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(strings.TrimSuffix(from, "_test")+"/", path[:i])
}

// fixImports adds the imports that the edits need, and drops those that they
// leave unused.
func (d *draft) fixImports() {
	used := make(map[types.Object]bool) // false if only removed syntax uses it
	for id, obj := range d.TypesInfo.Uses {
		if _, ok := obj.(*types.PkgName); ok {
			gone := slices.ContainsFunc(d.removed, func(n ast.Node) bool { return n.Pos() <= id.Pos() && id.Pos() < n.End() })
			used[obj] = used[obj] || !gone
		}
	}
	for _, file := range d.Syntax {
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
					obj := d.TypesInfo.PkgNameOf(spec)
					still, ever := used[obj]
					return ever && !still && !slices.Contains(d.needs, need{file, obj.Imported().Path(), obj.Name(), true})
				})
				add = nil
			}
		}
		if add != nil {
			d.replace(file.Name.End(), file.Name.End(), "\n\nimport (\n"+strings.Join(add, "\n")+"\n)")
		}
	}
}

func (d *draft) fixDecl(decl *ast.GenDecl, add []string, unused func(*ast.ImportSpec) bool) {
	if add == nil && len(decl.Specs) > 0 && !slices.ContainsFunc(decl.Specs, func(s ast.Spec) bool { return !unused(s.(*ast.ImportSpec)) }) {
		d.replace(decl.Pos(), decl.End(), "")
		return
	}
	var last *ast.ImportSpec // that stays
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ImportSpec)
		switch file := d.Fset.File(spec.Pos()); {
		case !unused(spec):
			last = spec
		case !decl.Lparen.IsValid():
			d.replace(decl.Pos(), decl.End(), "")
		case d.aloneOnLine(decl, spec):
			line := file.PositionFor(spec.Pos(), false).Line
			d.replace(file.LineStart(line), file.LineStart(line+1), "")
		default:
			d.replace(spec.Pos(), spec.Path.Pos(), "_ ")
		}
	}
	if add == nil {
		return
	}
	text := strings.Join(add, "\n") + "\n"
	if last != nil && !strings.Contains(last.Path.Value, ".") {
		text = "\n" + text // a group of its own, after the standard library
	}
	switch {
	case decl.Lparen.IsValid() && d.Fset.Position(decl.Lparen).Line == d.Fset.Position(decl.Rparen).Line:
		d.replace(decl.Rparen, decl.Rparen, "\n"+text)
	case decl.Lparen.IsValid():
		d.replace(decl.Rparen, decl.Rparen, text)
	case last != nil:
		d.replace(last.Pos(), last.Pos(), "(\n")
		d.replace(decl.End(), decl.End(), "\n"+text+")")
	case len(add) == 1:
		d.replace(decl.End(), decl.End(), "import "+add[0])
	default:
		d.replace(decl.End(), decl.End(), "import (\n"+text+")")
	}
}

func (d *draft) aloneOnLine(decl *ast.GenDecl, spec *ast.ImportSpec) bool {
	line := func(pos token.Pos) int { return d.Fset.Position(pos).Line }
	return line(decl.Lparen) != line(spec.Pos()) && line(decl.Rparen) != line(spec.Pos()) &&
		!slices.ContainsFunc(decl.Specs, func(other ast.Spec) bool { return other != spec && line(other.Pos()) == line(spec.Pos()) })
}
