package advise

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestWorkloadsOfAProgram checks the line and the advice for each workload of
// testdata/app, whose source is found though it was built with other paths.
func TestWorkloadsOfAProgram(t *testing.T) {
	const dir = "testdata/app"
	binary := filepath.Join(t.TempDir(), "app.exe")
	moved := t.TempDir()
	if err := os.CopyFS(moved, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-mod=vendor", "-o", binary)
	build.Dir, build.Env = moved, append(os.Environ(), "GOWORK=off")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if err := os.RemoveAll(moved); err != nil {
		t.Fatal(err)
	}

	mark := regexp.MustCompile(`(?m)^.* // (\w+): (\w+)\r?$`)
	for _, name := range []string{"streams.go", "values.go", "vendor/example.com/squeeze/squeeze.go"} {
		code, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range mark.FindAllStringSubmatch(string(code), -1) {
			line, workload, want := strings.TrimSpace(m[0]), m[1], m[2]
			t.Run(workload, func(t *testing.T) {
				profile, err := exec.CommandContext(t.Context(), binary, workload).Output()
				if err != nil {
					t.Fatal(err)
				}
				r := advise(t, 0, "-source", dir, writeFile(t, profile))
				first := r.Sites[0]
				if first.Source != line || first.Advice != want || first.Share < 0.7 || first.Dependency != strings.HasPrefix(name, "vendor") ||
					(r.Verdict == Worthwhile) != (want != Leave) {
					t.Errorf("want %s at %s\ngot %s, and %+v", want, line, r.Verdict, r.Sites)
				}
			})
		}
	}
}
