// Package git reads a Git repository by running git.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/proc"
)

// A Repo is a repository with a working tree.
type Repo struct {
	Top    string // the root of the working tree
	Prefix string // the folder given to Open, relative to Top

	env []string
}

// Open returns the repository that holds dir.
//
// In a hook, git sets variables that name the repository as seen from where the
// hook began, and that mislead it in any other folder. So they count only when
// dir is in no repository without them.
func Open(ctx context.Context, dir string) (*Repo, error) {
	const query = "rev-parse --show-toplevel --absolute-git-dir --show-prefix"
	r := &Repo{Top: dir, env: environWithoutRepo()}
	out, err := r.Run(ctx, strings.Fields(query)...)
	named := err != nil && os.Getenv("GIT_DIR") != ""
	if named {
		out, err = (&Repo{Top: dir, env: os.Environ()}).Run(ctx, strings.Fields(query)...)
	}
	if err != nil {
		return nil, err
	}
	top, rest, _ := strings.Cut(out, "\n")
	gitDir, prefix, _ := strings.Cut(rest, "\n")
	r.Top, r.Prefix = filepath.Clean(top), filepath.Clean(prefix)
	if named {
		r = r.With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+top)
	}
	return r, nil
}

func environWithoutRepo() []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"}, name)
	})
}

// With returns the same repository with more environment variables, each NAME=value.
func (r *Repo) With(variables ...string) *Repo {
	return &Repo{Top: r.Top, Prefix: r.Prefix, env: slices.Concat(r.env, variables)}
}

// Submodule returns the repository at a path relative to Top, or nil if none is
// checked out there.
func (r *Repo) Submodule(path string) *Repo {
	top := filepath.Join(r.Top, path)
	if _, err := os.Stat(filepath.Join(top, ".git")); err != nil {
		return nil
	}
	return &Repo{Top: top, Prefix: ".", env: environWithoutRepo()}
}

// Run runs git in Top, and returns its output without the last line ending.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, args...)
	return strings.TrimRight(string(out), "\r\n"), err
}

func (r *Repo) output(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = r.Top, r.env
	return proc.Output(ctx, cmd)
}

func refused(err error) bool {
	_, ok := errors.AsType[*exec.ExitError](err)
	return ok
}

// Commit returns the hash of the commit that ref names.
func (r *Repo) Commit(ctx context.Context, ref string) (string, error) {
	// In two steps, since a suffix would become part of a search such as ":/text".
	hash, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref)
	if err == nil {
		hash, err = r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", hash+"^{commit}")
	}
	if refused(err) || strings.HasPrefix(hash, "^") {
		return "", fmt.Errorf("unknown ref %q: there is no commit, branch or tag of that name here; a shallow clone must fetch it first", ref)
	}
	return hash, err
}

// ForkPoint returns the last commit that ref and HEAD have in common, or ref's
// own if they have none. It fails when a shallow clone lacks the history to tell.
func (r *Repo) ForkPoint(ctx context.Context, ref string) (string, error) {
	commit, err := r.Commit(ctx, ref)
	if err != nil {
		return "", err
	}
	if fork, err := r.Run(ctx, "merge-base", commit, "HEAD"); !refused(err) {
		return fork, err
	}
	if shallow, err := r.Run(ctx, "rev-parse", "--is-shallow-repository"); shallow != "true" {
		return commit, err
	}
	// A commit names its parents even where history is cut. That settles the usual
	// case in CI, where HEAD is the merge of a pull request into ref.
	head, err := r.Run(ctx, "cat-file", "commit", "HEAD")
	if header, _, _ := strings.Cut(head, "\n\n"); err != nil || strings.Contains(header, "\nparent "+commit+"\n") {
		return commit, err
	}
	return "", fmt.Errorf("this shallow clone lacks the commit where HEAD left %s; run git fetch --unshallow, or set fetch-depth: 0 in GitHub Actions", ref)
}
