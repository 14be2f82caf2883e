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
	execute(t, top, "git", "add", ".")
	execute(t, top, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-qm", "base")
	return dir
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
