package migrate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/vet/driver"
	"github.com/repool/repool/tools/internal/vet/gomod"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

// requireRepool makes the module in dir require repool, and directly. It
// reports whether that has raised the module to a later release of Go.
func requireRepool(ctx context.Context, dir string, progress io.Writer) (raised bool, err error) {
	config := driver.Config{Dir: dir}
	main, err := config.Go(ctx, "list", "-find", "-f", "{{.Module.Main}}", inventory.Module)
	if main == "true" {
		return raised, nil // it is in the workspace
	}
	available := err == nil // if only through another module of the workspace

	name := filepath.Join(dir, "go.mod")
	mod, err := readModule(name)
	if err != nil {
		return false, err
	}
	if gomod.Required(mod) == nil || !available {
		if _, err := os.Stat(filepath.Join(dir, "vendor", "modules.txt")); err == nil && !available {
			return false, fmt.Errorf("%s is vendored and lacks repool; apply the output of -migrate -diff, then run go get %s and go mod vendor", dir, inventory.Module)
		}
		query, before := gomod.Query(mod), mod.Go.Version // a module without a go line is left alone
		fmt.Fprintf(progress, "running go get %s in %s\n", query, dir)
		if _, err := config.Go(ctx, "get", query); err != nil && !available {
			return false, fmt.Errorf("the module cannot get repool: %w", err)
		}
		if mod, err = readModule(name); err != nil {
			return false, err
		}
		if mod.Go.Version != before {
			fmt.Fprintf(progress, "that raised its go line from %s to %s\n", before, mod.Go.Version)
		}
		if raised = version.Lang("go"+before) != version.Lang("go"+mod.Go.Version); raised {
			fmt.Fprintln(progress, "its programs and tests now get that release's GODEBUG defaults: see https://go.dev/doc/godebug")
		}
	}
	if direct := gomod.MakeDirect(mod); direct != nil {
		return raised, os.WriteFile(name, direct, 0o666)
	}
	return raised, nil
}

// tellWhatBroke shows what go test objects to now that the go lines of some
// modules are higher, and did not before. Undo lowers them again.
func (p *Plan) tellWhatBroke(ctx context.Context, modules []string, undo func() error, progress io.Writer) error {
	now := objections(ctx, modules)
	if len(now) == 0 {
		return nil
	}
	redo, err := p.snapshot(ctx)
	if err == nil {
		err = undo()
	}
	if err != nil {
		return err
	}
	before := objections(ctx, modules)
	if now = slices.DeleteFunc(now, func(line string) bool { return slices.Contains(before, line) }); len(now) > 0 {
		fmt.Fprintf(progress, "the higher go line turns on checks of go vet, so go test will fail until these are mended:\n\t%s\n", strings.Join(now, "\n\t"))
	}
	return redo()
}

// objections returns the findings of the checks that go test runs first.
func objections(ctx context.Context, modules []string) (lines []string) {
	for _, dir := range modules {
		var out bytes.Buffer
		cmd := exec.Command("go", strings.Fields("vet -atomic -bools -buildtag -directive -errorsas -ifaceassert -nilfunc -printf -stringintconv -tests ./...")...)
		cmd.Dir, cmd.Stderr = dir, &out
		_ = proc.Run(ctx, cmd) // it fails when it has findings
		for line := range strings.Lines(out.String()) {
			if strings.Contains(line, ".go:") {
				lines = append(lines, strings.TrimSpace(line))
			}
		}
	}
	return lines
}

func readModule(name string) (*modfile.File, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return modfile.Parse(name, text, nil)
}

// snapshot returns a function that puts back the files that go get may change.
func (p *Plan) snapshot(ctx context.Context) (restore func() error, err error) {
	var names []string
	for _, dir := range p.modules {
		names = append(names, filepath.Join(dir, "go.mod"), filepath.Join(dir, "go.sum"))
	}
	work, err := p.config.Go(ctx, "env", "GOWORK")
	if err != nil {
		return nil, err
	}
	if filepath.IsAbs(work) {
		names = append(names, work, work+".sum")
	}
	contents := make(map[string][]byte)
	for _, name := range names {
		if text, err := os.ReadFile(name); err == nil {
			contents[name] = text
		} else if !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
	}
	return func() (err error) {
		for _, name := range names {
			old, existed := contents[name]
			switch now, missing := os.ReadFile(name); {
			case !existed && missing == nil:
				err = errors.Join(err, os.Remove(name))
			case existed && !bytes.Equal(now, old):
				err = errors.Join(err, os.WriteFile(name, old, 0o666))
			}
		}
		return err
	}, nil
}
