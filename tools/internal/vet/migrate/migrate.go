// Package migrate rewrites sync.Pool into repool's pools, where it can prove
// that the program behaves the same.
package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/tools/go/packages"

	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

// A Pool says what becomes of one sync.Pool.
type Pool struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Name   string `json:"name"`
	To     string `json:"to,omitempty"`     // its new type
	Reason string `json:"reason,omitempty"` // why it is left alone
}

func (p Pool) String() string {
	if p.Reason != "" {
		return fmt.Sprintf("%s:%d:%d: %s is left alone: %s", p.File, p.Line, p.Column, p.Name, p.Reason)
	}
	return fmt.Sprintf("%s:%d:%d: %s becomes a %s", p.File, p.Line, p.Column, p.Name, p.To)
}

// A Plan is a migration that has not been written yet.
type Plan struct {
	Pools   []Pool
	Changes edit.Changes

	config  driver.Config
	modules []string // the folders of the modules that change
}

func none(*packages.Package) bool { return false }

// Prepare works out the migration of some packages and their tests.
func Prepare(ctx context.Context, config driver.Config) (*Plan, error) {
	config.Tests = true
	plan := &Plan{config: config}
	var mu sync.Mutex // guards plan and set
	var set edit.Set
	err := config.Walk(ctx, none, func(u *driver.Unit) error {
		pools, edits := rewrite(u)
		mu.Lock()
		defer mu.Unlock()
		for _, p := range pools {
			p.File = config.Short(p.File)
			plan.Pools = append(plan.Pools, p)
		}
		if len(edits) > 0 && !slices.Contains(plan.modules, u.Module.Dir) {
			plan.modules = append(plan.modules, u.Module.Dir)
		}
		set.Add(edits...) // no two packages share a file
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(plan.Pools, func(a, b Pool) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	plan.Changes, err = set.Apply()
	return plan, err
}

// Apply adds repool to the modules that lack it, checks that the new code
// compiles, and writes it. If any of that fails, it leaves all as it was.
func (p *Plan) Apply(ctx context.Context, progress io.Writer) (err error) {
	if len(p.Changes) == 0 {
		return nil
	}
	for _, dir := range p.modules {
		module := driver.Config{Dir: dir}
		if _, err := module.Go(ctx, "list", "-find", inventory.Module); err == nil {
			continue
		}
		if _, err := os.Stat(filepath.Join(dir, "vendor", "modules.txt")); err == nil {
			return fmt.Errorf("nothing was changed: %s is vendored and lacks repool; save the output of -migrate -diff, apply it, and run go get %s and go mod vendor", dir, inventory.Module)
		}
		restore := snapshot(filepath.Join(dir, "go.mod"), filepath.Join(dir, "go.sum"))
		defer func() {
			if err != nil {
				err = errors.Join(err, restore())
			}
		}()
		fmt.Fprintf(progress, "running go get %s in %s\n", inventory.Module, dir)
		if _, err := module.Go(ctx, "get", inventory.Module); err != nil {
			return fmt.Errorf("nothing was changed, because the module cannot get repool: %w", err)
		}
	}
	check := p.config
	check.Overlay = p.Changes.Overlay()
	if err := check.Walk(ctx, none, func(*driver.Unit) error { return nil }); err != nil {
		return fmt.Errorf("nothing was changed, because after the migration %w", err)
	}
	return p.Changes.Write()
}

// snapshot returns a function that puts files back as they are now.
func snapshot(names ...string) (restore func() error) {
	contents := make([][]byte, len(names))
	for i, name := range names {
		contents[i], _ = os.ReadFile(name) // nil if there is none
	}
	return func() (err error) {
		for i, name := range names {
			if contents[i] != nil {
				err = errors.Join(err, os.WriteFile(name, contents[i], 0o666))
			} else if e := os.Remove(name); !errors.Is(e, os.ErrNotExist) {
				err = errors.Join(err, e)
			}
		}
		return err
	}
}

// hiddenMention returns a file that the build leaves out and that has a word in it.
func hiddenMention(u *driver.Unit, word string) string {
	for _, name := range u.IgnoredFiles {
		src, err := os.ReadFile(name)
		words := strings.FieldsFunc(string(src), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if strings.HasSuffix(name, ".go") && (err != nil || slices.Contains(words, word)) {
			return filepath.Base(name)
		}
	}
	return ""
}
