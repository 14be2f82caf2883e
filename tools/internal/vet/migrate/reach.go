package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"path/filepath"
	"slices"
	"strings"
)

// checkReach makes sure that every use of the pools is in sight, and can be edited.
func (d *draft) checkReach() error {
	switch {
	case d.Partial():
		return errors.New("other files may use it; name its package, not its file")
	case !d.Editable() || d.Module == nil:
		return errors.New("it is not in one of your modules")
	case version.Compare("go"+d.Module.GoVersion, "go1.22") < 0:
		return fmt.Errorf("repool would raise the module's go line from %s, which changes what loop variables mean; raise it to 1.22 or more first", cmp.Or(d.Module.GoVersion, "1.16"))
	case d.err != nil:
		return d.err
	}
	var named []types.Object
	for _, v := range d.vars {
		if v.IsField() || v.Kind() == types.PackageVar {
			named = append(named, v)
		}
	}
	for _, fn := range d.funcs {
		named = append(named, fn)
	}
	for _, obj := range named {
		if obj.Exported() && d.Name != "main" {
			return fmt.Errorf("%s is exported, so other packages may use it", obj.Name())
		} else if hidden := d.hiddenMention(obj.Name()); hidden != "" {
			return fmt.Errorf("%s, which this build leaves out, may use it", hidden)
		}
	}
	for _, n := range d.mentions() {
		if !slices.Contains(d.GoFiles, d.Fset.File(n.Pos()).Name()) {
			return fmt.Errorf("it is used at %s, in a file that imports \"C\"", d.where(n))
		} else if ast.IsGenerated(d.FileOf(n)) {
			return fmt.Errorf("it is used at %s, in a generated file", d.where(n))
		}
	}
	return nil
}

// mentions returns the syntax that may have to change.
func (p *group) mentions() (nodes []ast.Node) {
	for _, c := range p.gets {
		nodes = append(nodes, c.Node())
	}
	for _, e := range p.spellings {
		nodes = append(nodes, e)
	}
	for _, e := range p.news() {
		nodes = append(nodes, e)
	}
	return nodes
}

// hiddenMention returns a file of the package that the build leaves out, and
// that may use a name.
func (r *rewriter) hiddenMention(name string) string {
	for _, path := range r.IgnoredFiles {
		if !strings.HasSuffix(path, ".go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return filepath.Base(path)
		}
		if file.Name.Name != r.Name {
			continue // a generator, say
		}
		for n := range ast.Preorder(file) {
			if id, ok := n.(*ast.Ident); ok && id != file.Name && id.Name == name {
				return filepath.Base(path)
			}
		}
	}
	return ""
}
