package test_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/repool/repool/tools/internal/cli/clitest"
	"github.com/repool/repool/tools/internal/test"
)

const cases = "testdata/cases"

func TestMain(m *testing.M) {
	test.RunAsTool()
	os.Setenv("GOWORK", "off")
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

func needRace(t *testing.T) {
	t.Helper()
	if out, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); strings.TrimSpace(string(out)) != "1" && os.Getenv("CI") == "" {
		t.Skip("the race detector needs a C compiler")
	}
}

// run runs the command in a folder, and checks its exit status.
func run(t *testing.T, dir string, status int, args ...string) clitest.Result {
	t.Helper()
	r := clitest.Run(t.Context(), test.Command(), append([]string{"-C", dir}, args...)...)
	if r.Status != status {
		t.Fatalf("%q: status %d, want %d\n%s%s", args, r.Status, status, r.Stdout, r.Stderr)
	}
	return r
}

func decode(t *testing.T, out string) (r test.Result) {
	t.Helper()
	if err := json.Unmarshal([]byte(out), &r); err != nil {
		t.Fatalf("%v in:\n%s", err, out)
	}
	return r
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// checkMarks compares findings with the comments "// want KIND" below dir.
func checkMarks(t *testing.T, dir string, findings []test.Finding) {
	t.Helper()
	var want []string
	mark := regexp.MustCompile(`// want (\S+)`)
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") {
			return err
		}
		src, err := os.ReadFile(filepath.Join(dir, name))
		for i, line := range strings.Split(string(src), "\n") {
			if m := mark.FindStringSubmatch(line); m != nil {
				want = append(want, fmt.Sprintf("%s:%d %s", name, i+1, m[1]))
			}
		}
		return err
	})
	if err != nil || want == nil {
		t.Fatalf("no marks in %s: %v", dir, err)
	}
	for _, f := range findings {
		if i := slices.Index(want, fmt.Sprintf("%s:%d %s", filepath.ToSlash(f.File), f.Line, f.Kind)); i >= 0 {
			want = slices.Delete(want, i, i+1)
		} else {
			t.Errorf("unwanted: %v", f.Finding)
		}
	}
	for _, missed := range want {
		t.Errorf("missed: %s", missed)
	}
}

// module writes a module of one package, and returns its folder.
func module(t *testing.T, testFile string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module example.com/m\n\ngo 1.25.0\n", "m_test.go": testFile} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
