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

	"github.com/repool/repool/tools/internal/vet/inventory"
)

// checkReach makes sure that every use of a pool is in sight, and can be edited.
func (r *rewriter) checkReach(p *inventory.Pool) error {
	hidden := r.hiddenMention(p.Var.Name())
	switch {
	case r.Partial():
		return errors.New("other files may use it; name its package, not its file")
	case !r.Editable() || r.Module == nil:
		return errors.New("it is not in one of your modules")
	case version.Compare("go"+r.Module.GoVersion, "go1.22") < 0:
		return fmt.Errorf("repool would raise the module's go line from %s, which changes what loop variables mean; raise it to 1.22 or more first", cmp.Or(r.Module.GoVersion, "1.16"))
	case p.Var.Embedded():
		return errors.New("it is embedded, so its Get and Put are methods of another type")
	case p.Var.Exported() && r.Name != "main":
		return errors.New("it is exported, so other packages may use it")
	case p.Borrowed:
		return errors.New("it may be given a pool that is made elsewhere")
	case len(p.Others) > 0:
		return fmt.Errorf("it is passed on at %s, so not all of its uses are known", r.where(p.Others[0].Node()))
	case len(p.Reads) > 0:
		return fmt.Errorf("its New field is read at %s", r.where(p.Reads[0].Node()))
	case hidden != "" && p.Var.Kind() != types.LocalVar:
		return fmt.Errorf("%s, which this build leaves out, may use it", hidden)
	case !slices.Equal(r.GoFiles, r.CompiledGoFiles):
		for _, n := range r.mentions(p) {
			if !slices.Contains(r.GoFiles, r.Fset.File(n.Pos()).Name()) {
				return fmt.Errorf("it is used at %s, in a file that imports \"C\"", r.where(n))
			}
		}
	}
	for _, n := range r.mentions(p) {
		if ast.IsGenerated(r.fileOf(n)) {
			return fmt.Errorf("it is used at %s, in a generated file", r.where(n))
		}
	}
	return nil
}

// mentions returns the syntax that has to do with a pool.
func (r *rewriter) mentions(p *inventory.Pool) []ast.Node {
	nodes := []ast.Node{r.declaration(p).Node()}
	for _, c := range slices.Concat(p.Gets, p.Puts) {
		nodes = append(nodes, c.Node())
	}
	for _, lit := range p.Literals {
		nodes = append(nodes, lit)
	}
	for _, s := range p.Assigned {
		nodes = append(nodes, s.Value)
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
