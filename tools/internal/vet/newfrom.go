package vet

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/repool/repool/tools/internal/vet/output"
)

// newSince returns the findings that the base does not have. It analyzes the
// base too, since a change on one line can make a fault of another.
func (s *session) newSince(ctx context.Context, b base, found []output.Finding) ([]output.Finding, error) {
	if len(b) == 0 {
		return nil, nil
	}
	config := s.config
	config.Overlay = b
	var broken []string
	config.Broken = func(files []string) { broken = append(broken, files...) }
	old, err := s.check(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("checking the base commit: %w", err)
	}

	oldLines := make(map[output.Location]int)
	for _, f := range found {
		oldLines[f.Location] = f.Line
		if before, changed := b[f.Path]; changed {
			now, _ := s.config.ReadFile(f.Path) // it was just analyzed
			oldLines[f.Location] = oldLine(before, now, f.Line)
		}
	}
	moved := func(now, was output.Finding) bool {
		return now.Declaration == was.Declaration && slices.Equal(strings.Fields(now.Text), strings.Fields(was.Text))
	}
	stayed := func(now, was output.Finding) bool { return now.Path == was.Path && oldLines[now.Location] == was.Line }
	// Each old finding excuses one that is there now, the surest matches first.
	for _, same := range []func(now, was output.Finding) bool{
		func(now, was output.Finding) bool { return stayed(now, was) && moved(now, was) },
		func(now, was output.Finding) bool { return now.Path == was.Path && moved(now, was) },
		stayed,
		func(now, was output.Finding) bool {
			return filepath.Dir(now.Path) == filepath.Dir(was.Path) && moved(now, was)
		},
		moved,
		func(now, was output.Finding) bool { return now.Path == was.Path && now.Declaration == was.Declaration }, // it was edited
	} {
		found = slices.DeleteFunc(found, func(now output.Finding) bool {
			i := slices.IndexFunc(old, func(was output.Finding) bool { return now.Kind == was.Kind && same(now, was) })
			if i >= 0 {
				old = slices.Delete(old, i, i+1)
			}
			return i >= 0
		})
	}
	// Where the base does not compile, all that is known is which lines changed.
	return slices.DeleteFunc(found, func(f output.Finding) bool { return slices.Contains(broken, f.Path) && oldLines[f.Location] > 0 }), nil
}

// oldLine returns the number that a line had before, or 0 if it is new.
func oldLine(before, now []byte, line int) int {
	text := string(bytes.ReplaceAll(now, []byte("\r"), nil))
	old := line
	for _, e := range udiff.Lines(text, string(bytes.ReplaceAll(before, []byte("\r"), nil))) {
		first, removed := strings.Count(text[:e.Start], "\n")+1, strings.Count(text[e.Start:e.End], "\n")
		if first > line {
			break
		}
		if line < first+removed {
			return 0
		}
		old += strings.Count(e.New, "\n") - removed
	}
	return old
}
