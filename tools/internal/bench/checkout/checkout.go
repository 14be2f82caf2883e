// Package checkout copies a commit out of a Git repository so that it can be
// built beside the working tree. It writes nothing to the repository.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/repool/repool/tools/internal/git"
)

// A Checkout is the files of one commit.
type Checkout struct {
	Commit string
	Origin string // the root of the working tree
	Root   string // the root of the copy
	Dir    string // the place in the copy of the directory given to New

	modules []string // the go.mod files, relative to both roots
	scratch string
}

// New copies the commit that ref names, in the repository that holds dir, to a
// place under scratch. Removing scratch is all the cleaning up it needs.
func New(ctx context.Context, dir, ref, scratch string) (*Checkout, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("-base needs a Git repository: %w", err)
	}
	commit, err := repo.Commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Commit: commit, Origin: realPath(repo.Top), Root: filepath.Join(realPath(scratch), "src"), scratch: scratch}
	c.Dir = c.Move(dir)
	if err := c.export(ctx, repo, ".", commit); err != nil {
		return nil, fmt.Errorf("cannot check out %s: %w", ref, err)
	}
	return c, os.MkdirAll(c.Dir, 0o777) // the commit may be older than dir
}

// export copies a commit of the repository at a relative path, and those
// of its submodules that are present. It goes through an index of its own: git
// archive would leave out what is marked export-ignore, and git worktree would
// write to the repository.
func (c *Checkout) export(ctx context.Context, repo *git.Repo, at, commit string) error {
	index := filepath.Join(c.scratch, "index")
	run := func(args ...string) (string, error) {
		return repo.With("GIT_INDEX_FILE="+index).Run(ctx, append([]string{
			"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false",
			"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "submodule.recurse=false",
		}, args...)...)
	}
	if _, err := run("read-tree", commit); err != nil {
		return err
	}
	if _, err := run("checkout-index", "--all", "--force", "--prefix="+filepath.ToSlash(filepath.Join(c.Root, at))+"/"); err != nil {
		return err
	}
	entries, err := run("ls-files", "--stage", "-z")
	if err := errors.Join(err, os.Remove(index)); err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		mode, rest, _ := strings.Cut(about, " ")
		object, _, _ := strings.Cut(rest, " ")
		path := filepath.Join(at, name)
		switch {
		case mode == git.ModeSubmodule && repo.Submodule(name) != nil:
			if err := c.export(ctx, repo.Submodule(name), path, object); err != nil {
				return fmt.Errorf("submodule %s: %w", path, err)
			}
		case mode == git.ModeLink:
			if err := c.relink(path); err != nil {
				return err
			}
		case strings.HasPrefix(mode, git.ModeFile) && filepath.Base(path) == "go.mod":
			c.modules = append(c.modules, path)
		}
	}
	return nil
}

// relink makes a symbolic link in the copy lead where it would in the working tree.
func (c *Checkout) relink(path string) error {
	link := filepath.Join(c.Root, path)
	target, err := os.Readlink(link)
	if err != nil {
		return nil // where there are no links, Git writes a plain file
	}
	moved := c.moveFrom(filepath.Join(c.Origin, filepath.Dir(path)), target)
	if moved == filepath.Join(filepath.Dir(link), target) {
		return nil
	}
	return errors.Join(os.Remove(link), os.Symlink(moved, link))
}

// Move returns the place in the copy of an absolute path in the working tree.
// It returns any other path as it is.
func (c *Checkout) Move(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	for _, p := range []string{path, realPath(path)} {
		if rel, err := filepath.Rel(c.Origin, p); err == nil && filepath.IsLocal(rel) {
			return filepath.Join(c.Root, rel)
		}
	}
	return path
}

// moveFrom is Move for a path that may be relative to dir.
func (c *Checkout) moveFrom(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return c.Move(path)
}

// realPath resolves the links in as much of path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
