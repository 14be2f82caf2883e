package vet

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/repool/repool/tools/internal/git"
	"github.com/repool/repool/tools/internal/vet/driver"
)

// absent stands in for a file that the base does not have.
const absent = "//go:build ignore\n\npackage absent\n"

// A base is the content, at some commit, of the Go files that differ now.
type base map[string][]byte

// readBase reads the last commit that ref and HEAD have in common.
func readBase(ctx context.Context, config driver.Config, ref string) (base, error) {
	repo, err := git.Open(ctx, config.Dir)
	if err != nil {
		return nil, fmt.Errorf("-new-from needs git and a repository: %w", err)
	}
	commit, err := repo.ForkPoint(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("-new-from: %w", err)
	}
	// Some CI services keep the module cache in the work tree.
	cache, err := config.Go(ctx, "env", "GOMODCACHE")
	if err != nil {
		return nil, err
	}
	// The go command names files from the folder as it was given, links and all.
	absolute := func(name string) string {
		rel, _ := filepath.Rel(repo.Prefix, name) // both are relative to the top
		return filepath.Join(config.Dir, rel)
	}
	changes, err := repo.Changes(ctx, commit, func(name string) bool {
		return strings.HasSuffix(name, ".go") && (cache == "" || !strings.HasPrefix(absolute(name), filepath.Clean(cache)+string(filepath.Separator)))
	})
	if err != nil {
		return nil, fmt.Errorf("-new-from: %w", err)
	}

	b := make(base)
	for name, old := range changes {
		if old == nil {
			old = []byte(absent)
		}
		b[absolute(name)] = old
	}
	return b, nil
}
