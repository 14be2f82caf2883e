package vet

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/repool/repool/tools/internal/proc"
)

// absent stands in for a file that the base does not have.
const absent = "//go:build ignore\n\npackage absent\n"

// A base is the content, at some commit, of the Go files that differ now.
type base map[string][]byte

func readBase(ctx context.Context, dir, ref string) (base, error) {
	git := func(args ...string) (string, error) {
		cmd := exec.Command("git", args...)
		cmd.Dir = dir
		out, err := proc.Output(ctx, cmd)
		return string(out), err
	}
	up, err := git("rev-parse", "--show-cdup")
	if err != nil {
		return nil, fmt.Errorf("-new-from needs git and a repository: %w", err)
	}
	commit, err := git("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("-new-from: there is no commit %q here; a shallow clone may have to fetch it", ref)
	}
	commit = strings.TrimSpace(commit)
	dir = filepath.Join(dir, strings.TrimSpace(up))

	changed, err := git("diff", "--name-status", "--no-renames", "-z", commit, "--", "*.go")
	if err != nil {
		return nil, err
	}
	untracked, err := git("ls-files", "--others", "--exclude-standard", "-z", "--", "*.go")
	if err != nil {
		return nil, err
	}
	b := make(base)
	for name := range strings.FieldsFuncSeq(untracked, func(r rune) bool { return r == 0 }) {
		b[filepath.Join(dir, name)] = []byte(absent)
	}
	for fields := strings.Split(changed, "\x00"); len(fields) > 1; fields = fields[2:] {
		old := absent
		if fields[0] != "A" {
			if old, err = git("cat-file", "blob", commit+":"+fields[1]); err != nil {
				return nil, err
			}
		}
		b[filepath.Join(dir, fields[1])] = []byte(old)
	}
	return b, nil
}

// newSince returns the findings that the base does not have. It analyzes the
// base too, since a change on one line can make a fault of another.
func (s *session) newSince(ctx context.Context, b base, found []Finding) ([]Finding, error) {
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

	oldLines := make(map[Location]int)
	for _, f := range found {
		oldLines[f.Location] = f.Line
		if before, changed := b[f.path]; changed {
			now, _ := s.config.ReadFile(f.path) // it was just analyzed
			oldLines[f.Location] = oldLine(before, now, f.Line)
		}
	}
	moved := func(now, was Finding) bool {
		return now.function == was.function && slices.Equal(strings.Fields(now.text), strings.Fields(was.text))
	}
	// Each old finding excuses one that is there now, the surest matches first.
	for _, same := range []func(now, was Finding) bool{
		func(now, was Finding) bool { return now.path == was.path && oldLines[now.Location] == was.Line },
		func(now, was Finding) bool {
			return filepath.Dir(now.path) == filepath.Dir(was.path) && moved(now, was)
		},
		moved,
		func(now, was Finding) bool { return now.path == was.path && now.function == was.function }, // it was edited
	} {
		found = slices.DeleteFunc(found, func(now Finding) bool {
			i := slices.IndexFunc(old, func(was Finding) bool { return now.Kind == was.Kind && same(now, was) })
			if i >= 0 {
				old = slices.Delete(old, i, i+1)
			}
			return i >= 0
		})
	}
	// Where the base does not compile, all that is known is which lines changed.
	return slices.DeleteFunc(found, func(f Finding) bool { return slices.Contains(broken, f.path) && oldLines[f.Location] > 0 }), nil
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
