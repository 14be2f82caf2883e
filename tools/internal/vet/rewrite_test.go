package vet_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the files in testdata that end in .want")

// unpack writes the files of an archive in testdata to a new module.
func unpack(t *testing.T, name string) string {
	t.Helper()
	fs := files{"go.mod": withRepool(t, true)}
	for _, f := range txtar.Parse([]byte(read(t, "testdata", name))).Files {
		fs[f.Name] = string(f.Data)
	}
	return module(t, fs)
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		write(t, "testdata", files{name: got})
	}
	if want := read(t, "testdata", name); filepath.ToSlash(got) != want {
		t.Errorf("unexpected output:\n%s", udiff.Unified(name, "got", want, got))
	}
}

func TestFix(t *testing.T) {
	t.Parallel()
	dir := unpack(t, "fix.txtar")
	before := read(t, dir, "a.go")
	out := run(t, dir, 1, "-fix", "-diff", "./...").Stdout
	golden(t, "fix.want", out[strings.Index(out, "--- a/"):])
	if read(t, dir, "a.go") != before {
		t.Fatal("-diff changed a file")
	}
	// What has no certain remedy is left, and reported at its new line.
	expect(t, dir, "-fix -kinds faults ./...", "b.go:35 escape")
	expect(t, dir, "-kinds faults ./...", "b.go:35 escape")
}

func TestFixLeavesWhatIsNotCertain(t *testing.T) {
	t.Parallel()
	out := run(t, unpack(t, "unsure.txtar"), 1, "-fix", "-diff", "-kinds", "faults", "./...").Stdout
	if strings.Contains(out, "+++") {
		t.Errorf("something was fixed:\n%s", out)
	}
	for _, pkg := range []string{"alias", "generated", "filled", "maybenil"} {
		if !strings.Contains(out, filepath.Join(pkg, "a.go")) {
			t.Errorf("%s has no finding:\n%s", pkg, out)
		}
	}
}

func TestDiffIsAPatch(t *testing.T) {
	t.Parallel()
	need(t, "patch")
	dir := module(t, files{"a b.go": late})
	write(t, dir, files{"change": run(t, dir, 0, "-migrate", "-diff").Stdout})
	execute(t, dir, "patch", "-f", "-p1", "-i", "change")
	if !strings.Contains(read(t, dir, "a b.go"), "repool.Pool[*int]") {
		t.Error("the patch did not migrate the pool")
	}
}

func TestFixKeepsTheFileAsItIsSaved(t *testing.T) {
	t.Parallel()
	const source = "package m\n\nimport \"sync\"\n\nvar pool = sync.Pool{New: func() any { return new([8]byte) }}\n\n" +
		"func Bytes() []byte {\n\tb := pool.Get().(*[8]byte)\n\tdefer pool.Put(b)\n\treturn b[:]\n}\n"
	dir := module(t, files{"m.go": "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n")})
	expect(t, dir, "-fix")
	got := read(t, dir, "m.go")
	if !strings.HasPrefix(got, "\uFEFFpackage") || strings.Count(got, "\n") != strings.Count(got, "\r\n") || !strings.Contains(got, "bytes.Clone(b[:])") {
		t.Errorf("got %q", got)
	}
}

func TestMigrate(t *testing.T) {
	t.Parallel()
	dir := unpack(t, "migrate.txtar")
	before := read(t, dir, "main.go")
	golden(t, "migrate.want", run(t, dir, 0, "-migrate", "-diff", "./...").Stdout)
	if read(t, dir, "main.go") != before {
		t.Fatal("-diff changed a file")
	}

	output := execute(t, dir, "go", "run", ".")
	run(t, dir, 0, "-migrate", "./...")
	if after := execute(t, dir, "go", "run", "."); after != output {
		t.Errorf("the program printed %q, and now prints %q", output, after)
	}
	expect(t, dir, "-kinds misconfigured ./...")
	if again := run(t, dir, 0, "-migrate", "-diff", "./...").Stdout; strings.Contains(again, "becomes") {
		t.Errorf("a second migration found more to do:\n%s", again)
	}
}

func TestMigrateAddsTheRequirement(t *testing.T) {
	t.Parallel()
	dir := module(t, files{"go.mod": withRepool(t, false), "m.go": late})
	if r := run(t, dir, 0, "-migrate"); !strings.Contains(r.Stderr, "repool@v0.0.0-") {
		t.Errorf("the latest version of a replaced module was asked for: %s", r.Stderr)
	}
	execute(t, dir, "go", "build", ".")
	if !strings.Contains(read(t, dir, "m.go"), "repool.Pool[*int]") {
		t.Error("the pool was not migrated")
	}
	if mod := read(t, dir, "go.mod"); strings.Contains(mod, "indirect") {
		t.Errorf("go.mod is not tidy:\n%s", mod)
	}
}

func TestMigrateAWorkspace(t *testing.T) {
	t.Parallel()
	const work = "go 1.22\n\nuse (\n\t./a\n\t./b\n)\n"
	mod := func(name string) string {
		return strings.NewReplacer("example.com/m", "example.com/"+name, "go 1.26.0", "go 1.22").Replace(withRepool(t, false))
	}
	dir := module(t, files{"go.work": work, "a/go.mod": mod("a"), "b/go.mod": mod("b"), "a/m.go": late, "b/m.go": late})

	// This package is not in sight while its neighbour is planned.
	write(t, dir, files{
		"b/cmd/main.go":   strings.NewReplacer("package m", "package main", "pool", "Shared").Replace(late) + "\nfunc main() {}\n",
		"b/cmd/x_test.go": "package main_test\n\nimport main \"example.com/b/cmd\"\n\nvar _ = main.Shared.Get().(*int)\n",
	})
	run(t, dir, 2, "-migrate", "./...")
	if read(t, dir, "go.work") != work || read(t, dir, "a/go.mod") != mod("a") || read(t, dir, "a/m.go") != late {
		t.Fatal("a failed migration changed the workspace")
	}

	if r := run(t, dir, 0, "-migrate", "./a", "./b"); !strings.Contains(r.Stderr, "from 1.22 to 1.25.0") {
		t.Errorf("the new go line goes unmentioned: %s", r.Stderr)
	}
	for _, name := range []string{"a", "b"} {
		if text := read(t, dir, name, "go.mod"); !strings.Contains(text, "require github.com/repool/repool") {
			t.Errorf("module %s does not require repool:\n%s", name, text)
		}
	}
}

func TestMigrateNeedsWholePackages(t *testing.T) {
	t.Parallel()
	dir := module(t, files{"m.go": late})
	if r := run(t, dir, 0, "-migrate", "m.go"); !strings.Contains(r.Stdout, "name its package") {
		t.Error(r.Stdout)
	}
}

func TestMigrateChangesNothingWithoutRepool(t *testing.T) {
	t.Parallel()
	dir := module(t, files{"m.go": late})
	if r := run(t, dir, 2, "-migrate"); !strings.Contains(r.Stderr, "nothing was changed") {
		t.Error(r.Stderr)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || read(t, dir, "m.go") != late || read(t, dir, "go.mod") != goMod {
		t.Error("the module was changed")
	}
}

func TestMigrateLeavesOldModules(t *testing.T) {
	t.Parallel()
	dir := module(t, files{"go.mod": "module example.com/m\n\ngo 1.21\n", "m.go": late})
	if r := run(t, dir, 0, "-migrate"); !strings.Contains(r.Stdout, "loop variables") || read(t, dir, "m.go") != late {
		t.Error(r.Stdout)
	}
}

func TestMigrateSaysWhatTheGoLineBreaks(t *testing.T) {
	t.Parallel()
	dir := module(t, files{
		"go.mod":   strings.Replace(withRepool(t, false), "go 1.26.0", "go 1.23", 1),
		"m.go":     late,
		"print.go": "package m\n\nimport \"fmt\"\n\nfunc New(s string) { fmt.Printf(s) }\n\nfunc Old() { fmt.Printf(\"%d\") }\n",
	})
	if r := run(t, dir, 0, "-migrate"); !strings.Contains(r.Stderr, "print.go:5") || strings.Contains(r.Stderr, "print.go:7") {
		t.Errorf("want the new complaint of go vet, and not the old one:\n%s", r.Stderr)
	}
	execute(t, dir, "go", "build", ".")
}
