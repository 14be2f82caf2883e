package golangci

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/repool/repool/tools/internal/vet/driver"
)

func TestPlugin(t *testing.T) {
	build, err := register.GetPlugin("poolcheck")
	if err != nil {
		t.Fatal(err)
	}
	for _, settings := range []map[string][]string{nil, {"kinds": {"escape", "Leak"}}} {
		plugin, err := build(settings)
		if err != nil {
			t.Fatal(err)
		}
		analyzers, err := plugin.BuildAnalyzers()
		if err != nil || len(analyzers) != 1 || analysis.Validate(analyzers) != nil || plugin.GetLoadMode() != register.LoadModeTypesInfo {
			t.Errorf("with %v: got %v, %v", settings, analyzers, err)
		}
	}
	for want, settings := range map[string]map[string][]string{
		"unknown kind":  {"kinds": {"escapes"}},
		"unknown field": {"kind": {"escape"}},
	} {
		if _, err := build(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %v: got %v, want %q", settings, err, want)
		}
	}
}

func TestOneFaultIsOneIssue(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module m\n\ngo 1.25\n",
		"m.go":   "package m\nimport \"sync\"\nvar p sync.Pool\nfunc F() {\nn := p.Get()\np.Put(n)\np.Put(n)\n}\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GOWORK", "off")
	p, err := newPlugin(nil)
	if err != nil {
		t.Fatal(err)
	}
	var found []analysis.Diagnostic
	config := driver.Config{Dir: dir, Patterns: []string{"."}}
	err = config.Analyze(t.Context(), p.(plugin).analyzer, func(*packages.Package) bool { return false },
		func(_ *driver.Unit, diagnostics []analysis.Diagnostic) { found = diagnostics })
	if err != nil || len(found) != 1 || found[0].Related != nil || !strings.Contains(found[0].Message, "Get at m.go:5") {
		t.Errorf("got %+v, %v", found, err)
	}
}
