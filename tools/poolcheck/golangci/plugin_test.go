package golangci

import (
	"strings"
	"testing"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"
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
