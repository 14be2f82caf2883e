package fix

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/gomod"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

// A requirement is what a module needs before its code can import repool.
type requirement struct {
	dir     string
	changes edit.Changes // of go.mod, go.sum and go.work
	goLine  string
	raised  bool // to a later release of Go
	notes   []string
}

// addRequirements adds to a patch what the modules of its rewrites need.
func (s *session) addRequirements(ctx context.Context, p *patch) error {
	for _, r := range p.rewrites {
		if !r.Pooled {
			continue
		}
		dir := r.Unit.Module.Dir
		if s.modules[dir] == nil {
			m := &requirement{dir: dir}
			if err := s.require(ctx, m); err != nil {
				return fmt.Errorf("nothing was changed, because %s cannot import repool: %w", r.Unit.Module.Path, err)
			}
			s.modules[dir] = m
		}
		if m := s.modules[dir]; !slices.Contains(p.modules, m) {
			p.modules = append(p.modules, m)
			for _, c := range m.changes {
				if !slices.ContainsFunc(p.changes, func(have edit.Change) bool { return have.File == c.File }) { // modules share a go.work
					p.changes = append(p.changes, c)
				}
			}
		}
	}
	return nil
}

// require works out a requirement, by running go get on a copy of go.mod.
func (s *session) require(ctx context.Context, m *requirement) error {
	config := driver.Config{Dir: m.dir}
	inWorkspace, missing := config.Go(ctx, "list", "-mod=readonly", "-find", "-f", "{{.Module.Main}}", inventory.Module)
	if _, err := os.Stat(filepath.Join(m.dir, "vendor", "modules.txt")); err == nil {
		if _, err := config.Go(ctx, "list", "-find", inventory.Module, inventory.Module+"/iopool"); err != nil {
			return fmt.Errorf("it is vendored; add a file that imports %s/iopool, run go mod tidy and go mod vendor, and try again", inventory.Module)
		}
		return nil
	}
	if missing == nil && inWorkspace == "true" {
		return nil
	}
	scratch, err := os.MkdirTemp("", "repool-fix-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	for _, name := range []string{"go.mod", "go.sum"} {
		c := edit.Change{File: filepath.Join(m.dir, name)}
		if c.Old, err = os.ReadFile(c.File); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.WriteFile(filepath.Join(scratch, name), c.Old, 0o666); err != nil {
			return err
		}
		c.New = c.Old
		m.changes = append(m.changes, c)
	}
	before, err := modfile.Parse(m.changes[0].File, m.changes[0].Old, nil)
	if err != nil {
		return err
	}
	if missing != nil || gomod.Required(before) == nil {
		s.progress.Showf("getting %s", inventory.Module)
		if err := m.get(ctx, before, scratch); err != nil {
			return err
		}
	}
	if err := m.makeDirect(before); err != nil {
		return err
	}
	m.changes = slices.DeleteFunc(m.changes, func(c edit.Change) bool { return bytes.Equal(c.Old, c.New) })
	return m.raiseWorkspace(ctx, config)
}

func (m *requirement) get(ctx context.Context, mod *modfile.File, scratch string) (err error) {
	// From go 1.17, go.mod must list every module that the build uses: go list adds them.
	copied := "-modfile=" + filepath.Join(scratch, "go.mod")
	for _, args := range [][]string{{"get", copied, gomod.Query(mod)}, {"list", copied, "-mod=mod", "-e", "-deps", "-test", "./..."}} {
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env = m.dir, append(os.Environ(), "GOWORK=off")
		if _, err := proc.Output(ctx, cmd); err != nil {
			return fmt.Errorf("go %s: %w", args[0], err)
		}
	}
	for i, c := range m.changes {
		if m.changes[i].New, err = os.ReadFile(filepath.Join(scratch, filepath.Base(c.File))); err != nil {
			return err
		}
	}
	m.notes = append(m.notes, "The patch adds repool to go.mod.")
	return nil
}

// makeDirect drops the comment "indirect" from the requirement, and notes a new go line.
func (m *requirement) makeDirect(before *modfile.File) error {
	mod, err := modfile.Parse(m.changes[0].File, m.changes[0].New, nil)
	if err != nil {
		return err
	}
	if direct := gomod.MakeDirect(mod); direct != nil {
		m.changes[0].New = direct
	}
	m.goLine = goLine(mod.Go)
	if m.raised = version.Lang("go"+goLine(before.Go)) != version.Lang("go"+m.goLine); m.raised {
		m.notes = append(m.notes, fmt.Sprintf("It raises the go line from %s to %s, which repool needs. "+
			"The module's users then need that release, and it gets that release's language and GODEBUG defaults.", goLine(before.Go), m.goLine))
	}
	return nil
}

func goLine(line *modfile.Go) string {
	if line == nil {
		return "1.16" // as the go command assumes
	}
	return line.Version
}

// raiseWorkspace keeps the go line of go.work from being below the module's, which the go command refuses.
func (m *requirement) raiseWorkspace(ctx context.Context, config driver.Config) error {
	name, err := config.Go(ctx, "env", "GOWORK")
	if err != nil || !strings.HasSuffix(name, ".work") {
		return err
	}
	old, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(name, old, nil)
	if err != nil || version.Compare("go"+goLine(work.Go), "go"+m.goLine) >= 0 {
		return err
	}
	err = work.AddGoStmt(m.goLine)
	m.changes = append(m.changes, edit.Change{File: name, Old: old, New: modfile.Format(work.Syntax)})
	return err
}

// write writes every file or none. A go.sum may be new.
func write(changes edit.Changes) (err error) {
	for _, c := range changes {
		if c.Old != nil {
			continue
		}
		f, cannot := os.OpenFile(c.File, os.O_CREATE|os.O_EXCL, 0o666)
		if cannot != nil {
			return fmt.Errorf("nothing was changed: %w", cannot)
		}
		f.Close()
		defer func() {
			if err != nil {
				err = errors.Join(err, os.Remove(c.File))
			}
		}()
	}
	return changes.Write()
}
