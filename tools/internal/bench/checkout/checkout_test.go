package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, out)
	}
	return strings.TrimSpace(string(out))
}

func write(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "ROOT", filepath.ToSlash(root))), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func commitAll(t *testing.T, dir string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs git on PATH")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	run(t, dir, nil, "git", "init")
	run(t, dir, nil, "git", "add", ".")
	run(t, dir, nil, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Start")
}

// However a module finds its neighbours, the copy must find the commit's version
// of one inside the repository, and the only version of one outside.
func TestNeighbours(t *testing.T) {
	const requires = "module app\ngo 1.26\nrequire (\n in v0.0.0\n out v0.0.0\n)\n"
	for name, tt := range map[string]struct{ committed, later map[string]string }{
		"relative replace":  {committed: map[string]string{"repo/app/go.mod": requires + "replace in => ../in\nreplace out => ../../out\n"}},
		"absolute replace":  {committed: map[string]string{"repo/app/go.mod": requires + "replace (\n in => \"ROOT/repo/in\"\n out => \"ROOT/out\"\n)\n"}},
		"committed go.work": {committed: map[string]string{"repo/go.work": "go 1.26\nuse (\n ./app\n ./in\n ../out\n)\n"}},
		"private go.work": {later: map[string]string{
			"repo/go.work": "go 1.26\nuse ./app\nuse ./in\nuse ./new\nuse ../out\n", "repo/new/go.mod": "module new\ngo 1.26\n",
		}},
		"outer go.work": {later: map[string]string{"go.work": "go 1.26\nuse ./repo/app\nuse ./repo/in\nuse ./out\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GOWORK", "")
			t.Setenv("GOFLAGS", "")
			root := realPath(t.TempDir())
			write(t, root, map[string]string{
				"out/go.mod": "module out\ngo 1.26\n", "repo/in/go.mod": "module in\ngo 1.26\n", "repo/app/go.mod": "module app\ngo 1.26\n",
			})
			write(t, root, tt.committed)
			commitAll(t, filepath.Join(root, "repo"))
			write(t, root, tt.later)

			dir := filepath.Join(root, "repo", "app")
			c, err := New(t.Context(), dir, "HEAD", t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			gowork, err := c.Relocate(run(t, dir, nil, "go", "env", "GOWORK"))
			if err != nil {
				t.Fatal(err)
			}
			got := run(t, c.Dir, []string{"GOWORK=" + gowork}, "go", "list", "-m", "-f", "{{.Dir}}", "in", "out")
			if want := filepath.Join(c.Root, "in") + "\n" + filepath.Join(root, "out"); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestSubmodulesAndLinks(t *testing.T) {
	root := t.TempDir()
	repo := filepath.Join(root, "repo")
	write(t, root, map[string]string{"repo/sub/file": "committed", "outside": "outside"})
	commitAll(t, filepath.Join(repo, "sub"))
	for link, target := range map[string]string{"near": "sub/file", "far": "../outside"} {
		if err := os.Symlink(target, filepath.Join(repo, link)); err != nil {
			t.Skip(err)
		}
	}
	commitAll(t, repo)
	write(t, root, map[string]string{"repo/sub/file": "edited"})

	c, err := New(t.Context(), repo, "HEAD", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"sub/file": "committed", "near": "committed", "far": "outside"} {
		if got, err := os.ReadFile(filepath.Join(c.Root, path)); string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
		}
	}
}
