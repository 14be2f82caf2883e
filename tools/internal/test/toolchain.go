package test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/repool/repool/tools/internal/proc"
)

// A toolchain is what "go env" says in one folder.
type toolchain struct {
	dir string

	Release  string `json:"GOVERSION"`
	Root     string `json:"GOROOT"`
	ModCache string `json:"GOMODCACHE"`
	Flags    string `json:"GOFLAGS"`
	OS       string `json:"GOOS"`
	Cgo      string `json:"CGO_ENABLED"`
	CC       string `json:"CC"`
}

func readToolchain(ctx context.Context, dir string) (*toolchain, error) {
	t := &toolchain{dir: dir}
	out, err := proc.Output(ctx, t.command("env", "-json", "GOVERSION", "GOROOT", "GOMODCACHE", "GOFLAGS", "GOOS", "CGO_ENABLED", "CC"))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out, t); err != nil {
		return nil, fmt.Errorf("cannot read the output of go env: %w", err)
	}
	return t, nil
}

func (t *toolchain) command(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir = t.dir
	return cmd
}

// checkRace reports why the race detector cannot be built.
func (t *toolchain) checkRace() error {
	if t.OS == "darwin" {
		return nil // there it needs no cgo
	}
	if cc := strings.Fields(t.CC); len(cc) > 0 && !strings.ContainsAny(t.CC, `"'`) {
		if _, err := exec.LookPath(cc[0]); err != nil {
			return fmt.Errorf("the race detector needs a C compiler, and %s was not found; install one, or set CC", cc[0])
		}
	}
	if t.Cgo != "1" {
		return errors.New("the race detector needs cgo and a C compiler, and cgo is off; set CGO_ENABLED=1")
	}
	return nil
}

// list prints a template for each package that exists, with the flags among args
// that decide which those are.
func (t *toolchain) list(ctx context.Context, args testArgs, template string, packages ...string) (string, error) {
	line := []string{"list", "-e", "-find", "-f", template}
	for _, name := range []string{"mod", "modfile", "overlay", "tags"} {
		if value := args.get(name); value != "" {
			line = append(line, "-"+name+"="+value)
		}
	}
	out, err := proc.Output(ctx, t.command(append(line, packages...)...))
	return string(out), err
}
