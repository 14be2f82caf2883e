// Package edit applies edits to Go source files.
package edit

import (
	"bytes"
	"fmt"
	"go/format"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// An Edit replaces a range of bytes in a file.
type Edit struct {
	File string
	udiff.Edit
}

// Replace returns the edit that replaces the source from start to end.
func Replace(fset *token.FileSet, start, end token.Pos, text string) Edit {
	file := fset.File(start)
	return Edit{file.Name(), udiff.Edit{Start: file.Offset(start), End: file.Offset(end), New: text}}
}

// A Set collects edits. Its zero value is empty.
type Set struct{ files map[string][]udiff.Edit }

// Add adds edits that belong together. It adds none, and reports false, if one
// of them overlaps a different one in the set.
func (s *Set) Add(edits ...Edit) bool {
	for _, e := range edits {
		if slices.ContainsFunc(s.files[e.File], func(o udiff.Edit) bool { return o != e.Edit && o.Start < e.End && e.Start < o.End }) {
			return false
		}
	}
	if s.files == nil {
		s.files = make(map[string][]udiff.Edit)
	}
	for _, e := range edits {
		if !slices.Contains(s.files[e.File], e.Edit) {
			s.files[e.File] = append(s.files[e.File], e.Edit)
		}
	}
	return true
}

// A Change is a file before and after its edits.
type Change struct {
	File     string
	Old, New []byte
}

// Changes are the changes of several files, in the order of their names.
type Changes []Change

// Apply returns the edited files. The lines that change are formatted as by
// gofmt; the rest, the line endings and a byte order mark stay. It writes nothing.
func (s *Set) Apply() (Changes, error) {
	var changes Changes
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		old, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		edited, err := udiff.ApplyBytes(old, s.files[name])
		if err == nil {
			edited, err = format.Source(edited)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", name, err)
		}
		edited = unformat(old, edited)
		if crlf := []byte("\r\n"); 2*bytes.Count(old, crlf) > bytes.Count(old, crlf[1:]) {
			edited = bytes.ReplaceAll(edited, crlf[1:], crlf)
		}
		if bom := []byte("\uFEFF"); bytes.HasPrefix(old, bom) {
			edited = append(bom, edited...)
		}
		changes = append(changes, Change{name, old, edited})
	}
	return changes, nil
}

// unformat takes back, in a file that was edited and formatted, what gofmt would
// have changed without the edits too.
func unformat(old, edited []byte) []byte {
	tidy, err := format.Source(old)
	untidy := strings.TrimPrefix(strings.ReplaceAll(string(old), "\r\n", "\n"), "\uFEFF")
	if err != nil || string(tidy) == untidy {
		return edited
	}
	changes := udiff.Lines(string(tidy), string(edited))
	undo := slices.DeleteFunc(udiff.Lines(string(tidy), untidy), func(u udiff.Edit) bool {
		return slices.ContainsFunc(changes, func(c udiff.Edit) bool { return c.Start < u.End && u.Start < c.End || c.Start == u.Start })
	})
	// Sorting imports moves lines, and half a move cannot be taken back. The imports
	// come first, so give up on the first lines until the code is the same.
	for ; len(undo) > 0; undo = undo[1:] {
		merged, err := udiff.ApplyBytes(tidy, slices.Concat(undo, changes))
		if again, _ := format.Source(merged); err == nil && bytes.Equal(again, edited) {
			return merged
		}
	}
	return edited
}

// Overlay returns the new content of each file.
func (cs Changes) Overlay() map[string][]byte {
	overlay := make(map[string][]byte)
	for _, c := range cs {
		overlay[c.File] = c.New
	}
	return overlay
}

// Diff returns the changes as a unified diff, with the names that short gives.
func (cs Changes) Diff(short func(string) string) string {
	var diff strings.Builder
	for _, c := range cs {
		name := strings.TrimPrefix(filepath.ToSlash(short(c.File)), "/")
		if strings.Contains(name, " ") {
			name += "\t" // or patch ends the name at the space
		}
		diff.WriteString(udiff.Unified("a/"+name, "b/"+name, string(c.Old), string(c.New)))
	}
	return diff.String()
}
