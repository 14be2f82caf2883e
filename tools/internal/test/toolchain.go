package test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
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
	Mod      string `json:"GOMOD"`
	Flags    string `json:"GOFLAGS"`
	OS       string `json:"GOOS"`
	Cgo      string `json:"CGO_ENABLED"`
	CC       string `json:"CC"`
}

func readToolchain(ctx context.Context, dir string) (*toolchain, error) {
	t := &toolchain{dir: dir}
	out, err := proc.Output(ctx, t.command("env", "-json", "GOVERSION", "GOROOT", "GOMODCACHE", "GOMOD", "GOFLAGS", "GOOS", "CGO_ENABLED", "CC"))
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

// checkLibrary refuses a version of repool whose pools do not call the watch.
func (t *toolchain) checkLibrary(ctx context.Context, args testArgs) error {
	if mod, _ := os.ReadFile(t.Mod); !strings.Contains(string(mod), library+" v") { // there may be no go.mod
		return nil
	}
	files, err := t.list(ctx, args.with("tags", watchTag), "{{.GoFiles}}", library+"/internal/check")
	if err == nil && strings.Contains(files, "check.go") && !strings.Contains(files, "watch_on.go") {
		return fmt.Errorf("this module's version of repool is too old for its pools to be checked; run: go get %s@latest", library)
	}
	return err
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
