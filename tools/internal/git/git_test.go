package git

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func run(t *testing.T, dir, args string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs git on PATH")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	out, err := (&Repo{Top: dir, env: environWithoutRepo()}).Run(t.Context(), strings.Fields("-c user.name=test -c user.email=test@example.com "+args)...)
	if err != nil {
		t.Fatalf("git %s: %v", args, err)
	}
	return out
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// commit writes a file and commits everything, in a new repository if dir is none.
func commit(t *testing.T, dir, name, text string) string {
	t.Helper()
	write(t, dir, name, text)
	run(t, dir, "init -b main")
	run(t, dir, "add .")
	run(t, dir, "commit -m change")
	return run(t, dir, "rev-parse HEAD")
}

func open(t *testing.T, dir string) *Repo {
	t.Helper()
	r, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func isGo(path string) bool { return strings.HasSuffix(path, ".go") }

func wantChanges(t *testing.T, r *Repo, commit string, want map[string]string) {
	t.Helper()
	old, err := r.Changes(t.Context(), commit, isGo)
	got := make(map[string]string)
	for path, content := range old {
		got[filepath.ToSlash(path)] = string(content)
		if content == nil {
			got[filepath.ToSlash(path)] = "absent"
		}
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestChanges(t *testing.T) {
	top := t.TempDir()
	commit(t, filepath.Join(top, "moved"), "a.go", "first")
	commit(t, filepath.Join(top, "dirty"), "a.go", "")
	commit(t, filepath.Join(top, "grown"), "a.go", "same")
	base := commit(t, top, "a.go", "old\n")

	commit(t, filepath.Join(top, "moved"), "a.go", "second")
	commit(t, filepath.Join(top, "added"), "a.go", "new")
	commit(t, top, "a.go", "new\n")
	commit(t, filepath.Join(top, "untracked"), "a.go", "new")
	for _, name := range []string{"dirty/a.go", "grown/b.go", "pkg/b.go", "notes.txt"} {
		write(t, top, name, "new")
	}
	run(t, top, "config diff.ignoreSubmodules all")
	t.Setenv("GIT_LITERAL_PATHSPECS", "1")
	wantChanges(t, open(t, filepath.Join(top, "pkg")), base, map[string]string{
		"a.go": "old\n", "pkg/b.go": "absent", "moved/a.go": "first", "dirty/a.go": "",
		"grown/b.go": "absent", "added/a.go": "absent", "untracked/a.go": "absent",
	})
}

func TestSubmoduleWithoutItsHistory(t *testing.T) {
	for name, fails := range map[string]bool{"a.go": true, "a.txt": false} {
		top := t.TempDir()
		sub := filepath.Join(top, "sub")
		commit(t, sub, name, "first")
		commit(t, top, "a.go", "")
		if err := os.RemoveAll(sub); err != nil {
			t.Fatal(err)
		}
		commit(t, sub, name, "second")
		if _, err := open(t, top).Changes(t.Context(), "HEAD", isGo); (err != nil) != fails || fails && !strings.Contains(err.Error(), "submodule sub") {
			t.Errorf("with %s: %v", name, err)
		}
	}
}

func TestForkPointInAShallowClone(t *testing.T) {
	origin := t.TempDir()
	fork := commit(t, origin, "a", "1")
	run(t, origin, "checkout -b topic")
	commit(t, origin, "b", "1")
	run(t, origin, "checkout main")
	tip := commit(t, origin, "a", "2")
	run(t, origin, "checkout -b merged")
	run(t, origin, "merge --no-ff -m merge topic")

	clone := t.TempDir()
	run(t, clone, "init")
	run(t, clone, "config remote.origin.url "+origin)
	run(t, clone, "fetch --depth=1 origin refs/heads/*:refs/remotes/origin/*")
	r := open(t, clone)
	run(t, clone, "checkout origin/merged")
	if got, err := r.ForkPoint(t.Context(), "origin/main"); got != tip {
		t.Errorf("at a merge into main: %q, %v; want %s", got, err, tip)
	}
	run(t, clone, "checkout origin/topic")
	if got, err := r.ForkPoint(t.Context(), "origin/main"); err == nil || !strings.Contains(err.Error(), "--unshallow") {
		t.Errorf("at depth 1: %q, %v; want an error", got, err)
	}
	run(t, clone, "fetch --unshallow origin refs/heads/*:refs/remotes/origin/*")
	if got, err := r.ForkPoint(t.Context(), "origin/main"); got != fork {
		t.Errorf("with all history: %q, %v; want %s", got, err, fork)
	}
}

func TestInTheHookOfALinkedWorktree(t *testing.T) {
	main, linked := t.TempDir(), filepath.Join(t.TempDir(), "linked")
	commit(t, main, "svc/a.go", "old")
	run(t, main, "worktree add "+linked)
	write(t, linked, "svc/a.go", "new")
	t.Setenv("GIT_DIR", run(t, linked, "rev-parse --absolute-git-dir"))
	t.Setenv("GIT_INDEX_FILE", ".git/index")
	r := open(t, filepath.Join(linked, "svc"))
	if filepath.Base(r.Top) != "linked" || r.Prefix != "svc" {
		t.Errorf("the top is %s and the prefix %s", r.Top, r.Prefix)
	}
	wantChanges(t, r, "HEAD", map[string]string{"svc/a.go": "old"})
}

func TestRepositoryKeptElsewhere(t *testing.T) {
	root := t.TempDir()
	top := filepath.Join(root, "top")
	commit(t, top, "svc/a.go", "old")
	if err := os.Rename(filepath.Join(top, ".git"), filepath.Join(root, "history")); err != nil {
		t.Fatal(err)
	}
	write(t, top, "svc/a.go", "new")
	t.Setenv("GIT_DIR", "../../history")
	t.Setenv("GIT_WORK_TREE", "..")
	wantChanges(t, open(t, filepath.Join(top, "svc")), "HEAD", map[string]string{"svc/a.go": "old"})
}
