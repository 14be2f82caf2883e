package vet_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/repool/repool/tools/internal/cli/clitest"
	"github.com/repool/repool/tools/internal/vet"
)

func TestMain(m *testing.M) {
	// The modules of these tests stand alone, and need nothing from a network.
	for name, value := range map[string]string{"GOWORK": "", "GOFLAGS": "", "GOPROXY": "off"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

const goMod = "module example.com/m\n\ngo 1.26.0\n"

// late has a use after Put on line 10.
const late = `package m

import "sync"

var pool = sync.Pool{New: func() any { return new(int) }}

func Late() {
	n := pool.Get().(*int)
	pool.Put(n)
	*n = 1
}
`

// files maps the names of files, with slashes, to their content.
type files map[string]string

// module writes files to a new folder, with a go.mod if they have none.
func module(t *testing.T, fs files) string {
	t.Helper()
	dir := t.TempDir()
	if _, work := fs["go.work"]; !work {
		write(t, dir, files{"go.mod": goMod})
	}
	write(t, dir, fs)
	return dir
}

func write(t *testing.T, dir string, fs files) {
	t.Helper()
	for name, text := range fs {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// withRepool returns a go.mod that finds repool in the analyzer's stand-in.
func withRepool(t *testing.T, required bool) string {
	t.Helper()
	dir, err := filepath.Abs("testdata/repool")
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf("%s\nreplace github.com/repool/repool => %q\n", goMod, dir)
	if required {
		text += "\nrequire github.com/repool/repool v0.0.0\n"
	}
	return text
}

// run runs repool vet in a folder, and checks its exit status.
func run(t *testing.T, dir string, status int, args ...string) clitest.Result {
	t.Helper()
	r := clitest.Run(t.Context(), vet.Command(), append([]string{"-C", dir}, args...)...)
	if r.Status != status {
		t.Fatalf("repool vet %s: status %d, want %d\n%s%s", strings.Join(args, " "), r.Status, status, r.Stdout, r.Stderr)
	}
	return r
}

// expect checks that the findings are these, each written as "file:line kind".
func expect(t *testing.T, dir, args string, want ...string) {
	t.Helper()
	r := run(t, dir, min(len(want), 1), append(strings.Fields(args), "-format", "json")...)
	var result struct {
		Version  int
		Findings []struct {
			File, Kind, Message string
			Line                int
		}
	}
	if err := json.Unmarshal([]byte(r.Stdout), &result); err != nil || result.Version != 1 || result.Findings == nil {
		t.Fatalf("bad JSON (%v):\n%s", err, r.Stdout)
	}
	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprintf("%s:%d %s", filepath.ToSlash(f.File), f.Line, f.Kind))
	}
	if !slices.Equal(got, want) {
		t.Errorf("repool vet %s:\ngot  %q\nwant %q", args, got, want)
	}
}

// need skips the test if a program is missing, except in CI.
func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("this test needs %s", program)
	}
}

func execute(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return string(out)
}
