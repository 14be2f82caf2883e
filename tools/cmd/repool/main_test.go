package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// asMain, in the environment, makes the test binary act as the command.
const asMain = "REPOOL_TEST_AS_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asMain) != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestEveryCommandHasHelpAndFormats(t *testing.T) {
	for _, name := range []string{"advise", "vet", "test", "bench", "load", "report"} {
		var stdout, stderr strings.Builder
		status := run(t.Context(), []string{"help", name}, &stdout, &stderr)
		if help := stdout.String(); status != 0 || !strings.Contains(help, "repool "+name+" ") || !strings.Contains(help, "Examples:") || !strings.Contains(help, "-format") {
			t.Errorf("help %s: status %d\n%s%s", name, status, help, &stderr)
		}
		if status := run(t.Context(), []string{name, "-format", "yaml"}, &stdout, &stderr); status != 2 {
			t.Errorf("%s -format yaml: status %d, want 2", name, status)
		}
	}
}

// TestVetTool also checks that facts survive the trip between processes.
func TestVetTool(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module example.com/m\n\ngo 1.26.0\n",
		"lib/lib.go": `package lib

import "sync"

type Page struct{ data [8]byte }

var pool = sync.Pool{New: func() any { return new(Page) }}

func Get() *Page              { return pool.Get().(*Page) }
func (p *Page) Bytes() []byte { return p.data[:] }
func (p *Page) Release()      { put(p) }
func put(p *Page)             { pool.Put(p) }
`,
		"mid/mid.go": "package mid\n\nimport \"example.com/m/lib\"\n\nfunc Get() *lib.Page { return lib.Get() }\n",
		"m.go": `package m

import "example.com/m/mid"

func Bytes() []byte {
	p := mid.Get()
	defer p.Release()
	return p.Bytes()
}
`,
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "vet", "-vettool="+self, "-poolcheck.kinds=faults", "./...")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), asMain+"=1", "GOWORK=off", "GOFLAGS=")
	out, err := cmd.CombinedOutput()
	if err == nil || !strings.Contains(string(out), "m.go:8:2: pooled storage is returned") || !strings.Contains(string(out), "(escape)") {
		t.Errorf("go vet: %v\n%s", err, out)
	}
}
