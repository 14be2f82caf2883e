package bench

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/cli/clitest"
)

// enterModule makes a module with the files, and moves the test into it. When the
// test ends, nothing may be left in the temporary directory.
func enterModule(t *testing.T, files map[string]string) {
	t.Helper()
	dir, temp := t.TempDir(), t.TempDir()
	t.Chdir(dir)
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, temp)
	}
	t.Setenv("GOWORK", "")
	t.Setenv("GOFLAGS", "")
	t.Cleanup(func() {
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("left in the temporary directory: %v", left)
		}
	})
	write(t, map[string]string{"go.mod": "module example.com/m\n\ngo 1.26\n"})
	write(t, files)
}

func write(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func git(t *testing.T, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs git on PATH")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}
	if out, err := exec.Command("git", append(settings, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func commitAll(t *testing.T) {
	t.Helper()
	git(t, "init", "--initial-branch=main")
	git(t, "add", ".")
	git(t, "commit", "--message=Start")
}

// snapshot returns the content and the time of every file here, those of Git too.
func snapshot(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = info.ModTime().String() + string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func decode(t *testing.T, got clitest.Result, status int) *result.Result {
	t.Helper()
	var r result.Result
	if err := json.Unmarshal([]byte(got.Stdout), &r); err != nil || got.Status != status {
		t.Fatalf("status %d, want %d; %v\n%s\n%s", got.Status, status, err, got.Stdout, got.Stderr)
	}
	return &r
}
