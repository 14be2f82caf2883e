package vet_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// repository commits files to a new repository, in its folder "m".
func repository(t *testing.T, fs files) string {
	t.Helper()
	need(t, "git")
	top := t.TempDir()
	dir := filepath.Join(top, "m")
	write(t, dir, files{"go.mod": goMod})
	write(t, dir, fs)
	execute(t, top, "git", "init", "-q")
	commit(t, top)
	return dir
}

func commit(t *testing.T, dir string) {
	t.Helper()
	execute(t, dir, "git", "add", ".")
	execute(t, dir, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-qm", "change")
}

func TestNewFrom(t *testing.T) {
	t.Parallel()
	const correct = "\nfunc Other() {\n\tn := pool.Get().(*int)\n\t*n = 1\n}\n"
	dir := repository(t, files{"old.go": late + correct})
	expect(t, dir, "-new-from HEAD")

	// The old fault moves down and is edited. A new Put makes a fault of an old line.
	edited := strings.NewReplacer("func Late", "// Late is late.\nfunc Late", "*n = 1", "*n = 2").Replace(late)
	write(t, dir, files{"old.go": edited + strings.Replace(correct, "\t*n", "\tpool.Put(n)\n\t*n", 1)})
	expect(t, dir, "-new-from HEAD", "old.go:17 use-after-put")

	// The file is renamed, and a package that git has not seen repeats the fault.
	if err := os.Remove(filepath.Join(dir, "old.go")); err != nil {
		t.Fatal(err)
	}
	write(t, dir, files{"renamed.go": late, "added/a.go": late})
	expect(t, dir, "-new-from HEAD ./...", "added/a.go:10 use-after-put")

	for _, ref := range []string{"nowhere", "--output=x"} {
		if r := run(t, dir, 2, "-new-from="+ref); !strings.Contains(r.Stderr, "there is no commit") {
			t.Errorf("%s: %s", ref, r.Stderr)
		}
	}
}

func TestNewFromABranchThatMovedOn(t *testing.T) {
	t.Parallel()
	dir := repository(t, files{"m.go": late})
	execute(t, dir, "git", "checkout", "-qb", "ahead")
	write(t, dir, files{"m.go": strings.Replace(late, "\t*n = 1\n", "", 1)})
	commit(t, dir)
	execute(t, dir, "git", "checkout", "-q", "-")
	expect(t, dir, "-new-from ahead")
}

func TestNewFromTellsMethodsApart(t *testing.T) {
	t.Parallel()
	source := func(a, b string) files {
		return files{"m.go": late + "\ntype A int\ntype B int\n" +
			"func (A) Close(n *int) { pool.Put(n); " + a + " }\nfunc (B) Close(n *int) { pool.Put(n); " + b + " }\n"}
	}
	dir := repository(t, source("*n = 2", ""))
	write(t, dir, source("", "*n = 3"))
	expect(t, dir, "-new-from HEAD", "m.go:16 use-after-put")
}

func TestNewFromThroughALink(t *testing.T) {
	t.Parallel()
	dir := repository(t, files{"old/m.go": late})
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Skip(err)
	}
	write(t, dir, files{"new/m.go": late})
	expect(t, link, "-new-from HEAD ./...", "new/m.go:10 use-after-put")
}

func TestNewFromWithTheModuleCacheInside(t *testing.T) {
	dir := repository(t, files{"m.go": "package m\n"})
	cache := filepath.Join(filepath.Dir(dir), "cache")
	t.Setenv("GOMODCACHE", cache)
	write(t, cache, files{"example.com/lib@v1.0.0/lib.go": library})
	write(t, dir, files{"m.go": late})
	expect(t, dir, "-new-from HEAD", "m.go:10 use-after-put")
}

func TestNewFromBrokenBase(t *testing.T) {
	t.Parallel()
	dir := repository(t, files{"m.go": late + "\nvar _ = undefined\n"})
	write(t, dir, files{"m.go": late + "\nfunc New(n *int) { pool.Put(n); *n = 1 }\n"})
	expect(t, dir, "-new-from HEAD", "m.go:13 use-after-put")
}

func TestNewFromWithoutRepository(t *testing.T) {
	t.Parallel()
	if r := run(t, module(t, files{"m.go": late}), 2, "-new-from", "main"); !strings.Contains(r.Stderr, "needs git and a repository") {
		t.Error(r.Stderr)
	}
}

func TestNewFromInASubmodule(t *testing.T) {
	t.Parallel()
	dir := repository(t, files{"m.go": "package m\n"})
	sub := filepath.Join(dir, "sub")
	write(t, sub, files{"old.go": late})
	execute(t, sub, "git", "init", "-q")
	commit(t, sub)
	commit(t, dir)
	write(t, sub, files{"new.go": "package m\n\nfunc New(n *int) { pool.Put(n); *n = 1 }\n"})
	expect(t, dir, "-new-from HEAD ./...", "sub/new.go:3 use-after-put")
}
