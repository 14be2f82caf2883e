package test

import (
	"bytes"
	"context"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/test/fields"
	"github.com/repool/repool/tools/internal/vet/ignore"
	"github.com/repool/repool/tools/internal/vet/output"
)

// source answers questions about the code under test, and reads it as they come.
type source struct {
	tools *toolchain
	dirs  map[string]string // of packages
	uses  map[string]fields.Uses
	files map[string]*sourceFile
}

type sourceFile struct {
	lines   [][]byte
	ignores map[ignore.Line]string
}

// newSource finds the packages whose fields the incidents name.
func newSource(ctx context.Context, tools *toolchain, args testArgs, incidents []incident) (*source, error) {
	s := &source{tools, make(map[string]string), make(map[string]fields.Uses), make(map[string]*sourceFile)}
	var packages []string
	for _, in := range incidents {
		for _, step := range in.route {
			if pkg := strings.TrimSuffix(step.pkg, "_test"); pkg != "" && !slices.Contains(packages, pkg) {
				packages = append(packages, pkg)
			}
		}
	}
	if packages == nil {
		return s, nil
	}
	out, err := tools.list(ctx, args, "{{.ImportPath}} {{.Dir}}", packages...)
	for line := range strings.Lines(out) {
		pkg, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		s.dirs[pkg] = dir
	}
	return s, err
}

// owns reports whether the memory in an incident is the pooled value's own: the
// next user keeps each field on the way to it. That is so if the source rewinds
// the field, or cannot replace it.
func (s *source) owns(in incident) bool {
	for _, step := range in.route {
		home, exported := s.dirs[strings.TrimSuffix(step.pkg, "_test")], token.IsExported(step.field)
		use := s.usesIn(home).Of(step.typ, step.field)
		if exported || home == "" {
			for _, f := range []frame{in.get.site(), in.put.site(), in.cause()} {
				use |= s.usesIn(f.dir()).Of(step.typ, step.field) & fields.Rewound
			}
		}
		fixed := use&fields.Replaced == 0 && !exported && !step.inElement && home != ""
		if use&fields.Rewound == 0 && !fixed {
			return false
		}
	}
	return true
}

func (s *source) usesIn(dir string) fields.Uses {
	uses, ok := s.uses[dir]
	if !ok {
		uses, _ = fields.Read(dir) // a folder that is gone shows no uses
		s.uses[dir] = uses
	}
	return uses
}

func (s *source) file(name string) *sourceFile {
	f := s.files[name]
	if f == nil {
		src, _ := os.ReadFile(name) // a //line comment may name a file that is gone
		f = &sourceFile{lines: bytes.Split(src, []byte("\n"))}
		fset := token.NewFileSet()
		if file, err := parser.ParseFile(fset, name, src, parser.ParseComments|parser.SkipObjectResolution); err == nil {
			f.ignores = ignore.Find(fset, file)
		}
		s.files[name] = f
	}
	return f
}

// ignored returns the reason in the comment that silences a frame's line.
func (s *source) ignored(f frame) (reason string, ok bool) {
	reason, ok = s.file(f.file).ignores[ignore.Line{File: f.file, Number: f.line}]
	return reason, ok
}

// locate returns the start of a frame's line.
func (s *source) locate(f frame) output.Location {
	l := output.Location{File: s.short(f.file), Line: f.line, Column: 1, Path: filepath.FromSlash(f.file)}
	if lines := s.file(f.file).lines; 0 < f.line && f.line <= len(lines) {
		l.Text = string(lines[f.line-1])
		l.Column += len(l.Text) - len(strings.TrimLeft(l.Text, " \t"))
	}
	return l
}

// short returns a file's path from the working folder, if it is inside that.
func (s *source) short(file string) string {
	if rel, ok := within(s.tools.dir, file); ok {
		return rel
	}
	return filepath.FromSlash(file)
}

func (s *source) standard(f frame) bool {
	_, ok := within(s.tools.Root, f.file)
	return ok
}

// foreign reports whether a frame is in the standard library or a dependency.
func (s *source) foreign(f frame) bool {
	_, cached := within(s.tools.ModCache, f.file)
	return cached || s.standard(f) || strings.Contains(f.file, "/vendor/")
}

func within(dir, file string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, filepath.FromSlash(file))
	return rel, err == nil && filepath.IsLocal(rel)
}
