package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// The modes of entries in a tree.
const (
	ModeFile      = "100" // a prefix: the permissions follow
	ModeLink      = "120000"
	ModeSubmodule = "160000"
)

// Changes finds the wanted files in which the working tree differs from a commit,
// untracked ones and those of submodules included. It returns what each held
// then, or nil if it was no file. Paths are relative to Top.
func (r *Repo) Changes(ctx context.Context, commit string, wanted func(path string) bool) (map[string][]byte, error) {
	c := changes{wanted, make(map[string][]byte)}
	return c.old, c.compare(ctx, r, "", commit)
}

// The files are picked here and not by a pathspec, which sees no further than a
// submodule's name, and whose meaning the environment can change.
type changes struct {
	wanted func(path string) bool
	old    map[string][]byte
}

// compare adds the changes of the repository in the folder at.
func (c changes) compare(ctx context.Context, r *Repo, at, commit string) error {
	if err := c.addNew(ctx, r, at); err != nil {
		return err
	}
	out, err := r.Run(ctx, "diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none", commit, "--")
	if err != nil {
		return err
	}
	// An entry is ":oldMode newMode oldObject newObject status", and then a path.
	for entries := strings.Split(out, "\x00"); len(entries) > 1; entries = entries[2:] {
		about, name := strings.Fields(strings.TrimPrefix(entries[0], ":")), entries[1]
		oldMode, newMode, oldObject := about[0], about[1], about[2]
		switch path := filepath.Join(at, name); {
		case newMode == ModeSubmodule && oldMode == ModeSubmodule:
			err = c.compareSubmodule(ctx, r.Submodule(name), path, oldObject)
		case newMode == ModeSubmodule:
			err = c.addNew(ctx, r.Submodule(name), path, "--cached")
		case c.wanted(path) && strings.HasPrefix(oldMode, ModeFile):
			var content []byte
			content, err = r.output(ctx, "cat-file", "blob", oldObject)
			c.old[path] = append([]byte{}, content...) // not nil, even if it was empty
		default:
			c.noteNew(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c changes) compareSubmodule(ctx context.Context, r *Repo, at, commit string) error {
	if r == nil {
		return nil
	}
	if _, err := r.Commit(ctx, commit); err == nil {
		return c.compare(ctx, r, at, commit)
	}
	all := changes{c.wanted, make(map[string][]byte)}
	if err := all.addNew(ctx, r, at, "--cached"); err != nil || len(all.old) == 0 {
		return err // nothing in it matters
	}
	return fmt.Errorf("the submodule %s lacks its earlier commit %.12s; run git fetch --unshallow there", at, commit)
}

// addNew adds the untracked files of r, which may be nil, and those that more
// flags of git ls-files select.
func (c changes) addNew(ctx context.Context, r *Repo, at string, flags ...string) error {
	if r == nil {
		return nil
	}
	out, err := r.Run(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, flags...)...)
	if err != nil {
		return err
	}
	for name := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		path := filepath.Join(at, name)
		c.noteNew(path)
		if err := c.addNew(ctx, r.Submodule(name), path, "--cached"); err != nil {
			return err
		}
	}
	return nil
}

func (c changes) noteNew(path string) {
	if _, known := c.old[path]; !known && c.wanted(path) {
		c.old[path] = nil
	}
}
