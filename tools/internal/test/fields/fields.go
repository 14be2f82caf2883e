// Package fields reads from a package's source whether the next user of a pooled
// struct keeps what one of its fields refers to.
package fields

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

// A Use is what the source does with a field, as a set of bits.
type Use uint8

// The uses.
const (
	// Rewound storage is emptied or resized to be filled again: x.f[:0],
	// x.f = x.f[:n], clear(x.f), x.f.Reset().
	Rewound Use = 1 << iota
	// Replaced is a field that is given anything but new memory, or is given
	// that although what it has is neither missing nor too small.
	Replaced

	sliced   // x.f[:n]
	measured // cap(x.f)
)

// A field has no type name if the source does not tell it without the imports,
// and no name if it stands for all of a type's fields.
type field struct{ typ, name string }

// Uses is what the files of one folder do with each field.
type Uses map[field]Use

// Of returns the uses of a field of the named struct type.
func (u Uses) Of(typ, name string) Use {
	use := u[field{typ, name}] | u[field{"", name}] | u[field{typ, ""}]
	if use&sliced != 0 && use&measured != 0 {
		use |= Rewound
	}
	return use & (Rewound | Replaced)
}

// Read reads the Go files in a folder, whatever their build constraints.
func Read(dir string) (Uses, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	fset, packages := token.NewFileSet(), make(map[string][]*ast.File)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".go") {
			// A file that does not parse was not in the build.
			if file, err := parser.ParseFile(fset, filepath.Join(dir, entry.Name()), nil, parser.SkipObjectResolution); err == nil {
				packages[file.Name.Name] = append(packages[file.Name.Name], file)
			}
		}
	}
	uses := make(Uses)
	for name, files := range packages {
		r := reader{uses: uses, owners: make(map[*types.Var]string), named: make(map[string]int), copies: make(map[types.Object]ast.Expr)}
		r.info = &types.Info{Types: make(map[ast.Expr]types.TypeAndValue), Uses: make(map[*ast.Ident]types.Object), Defs: make(map[*ast.Ident]types.Object)}
		for _, file := range files {
			ast.Inspect(file, detachAssertion)
		}
		// With no importer there are errors, but the package's own types are known.
		_, _ = (&types.Config{Error: func(error) {}}).Check(name, fset, files, r.info)
		r.findOwners()
		for _, file := range files {
			ast.PreorderStack(file, nil, r.visit)
		}
	}
	return uses, nil
}
