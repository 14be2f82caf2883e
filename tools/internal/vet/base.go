package vet

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/vet/driver"
)

// absent stands in for a file that the base does not have.
const absent = "//go:build ignore\n\npackage absent\n"

// A base is the content, at some commit, of the Go files that differ now.
type base map[string][]byte

// readBase reads the last commit that ref and HEAD have in common, or ref itself
// if none is known.
func readBase(ctx context.Context, config driver.Config, ref string) (base, error) {
	dir := config.Dir
	git := func(args ...string) (string, error) {
		cmd := exec.Command("git", args...)
		cmd.Dir = dir
		out, err := proc.Output(ctx, cmd)
		return string(out), err
	}
	place, err := git("rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, fmt.Errorf("-new-from needs git and a repository: %w", err)
	}
	dir, prefix, _ := strings.Cut(strings.TrimSuffix(place, "\n"), "\n")
	commit, err := git("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("-new-from: there is no commit %q here; a shallow clone may have to fetch it", ref)
	}
	if fork, err := git("merge-base", strings.TrimSpace(commit), "HEAD"); err == nil {
		commit = fork
	}
	commit = strings.TrimSpace(commit)

	changed, err := git("diff", "--name-status", "--no-renames", "-z", commit, "--", "*.go")
	if err != nil {
		return nil, err
	}
	untracked, err := git("ls-files", "--others", "--exclude-standard", "-z", "--", "*.go")
	if err != nil {
		return nil, err
	}
	// Some CI services keep the module cache in the work tree.
	cache, err := config.Go(ctx, "env", "GOMODCACHE")
	if err != nil {
		return nil, err
	}

	b := make(base)
	add := func(name, content string) {
		// The go command names files from the folder as it was given, links and all.
		rel, _ := filepath.Rel(filepath.Clean(prefix), filepath.FromSlash(name)) // both are relative to the top
		if path := filepath.Join(config.Dir, rel); cache == "" || !strings.HasPrefix(path, filepath.Clean(cache)+string(filepath.Separator)) {
			b[path] = []byte(content)
		}
	}
	for name := range strings.FieldsFuncSeq(untracked, func(r rune) bool { return r == 0 }) {
		add(name, absent)
	}
	for fields := strings.Split(changed, "\x00"); len(fields) > 1; fields = fields[2:] {
		old := absent
		if fields[0] != "A" {
			if old, err = git("cat-file", "blob", commit+":"+fields[1]); err != nil {
				return nil, err
			}
		}
		add(fields[1], old)
	}
	return b, nil
}
