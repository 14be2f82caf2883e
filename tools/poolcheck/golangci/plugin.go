// Package golangci registers poolcheck as a module plugin of golangci-lint.
//
// Name this package in .custom-gcl.yml, and enable the custom linter
// "poolcheck" with type "module". Its one setting, "kinds", lists the kinds of
// fault to report; the default is all.
package golangci

import (
	"strings"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/repool/repool/tools/poolcheck"
)

func init() { register.Plugin("poolcheck", newPlugin) }

type settings struct {
	Kinds []string `json:"kinds"`
}

type plugin struct{ analyzer *analysis.Analyzer }

func newPlugin(raw any) (register.LinterPlugin, error) {
	s, err := register.DecodeSettings[settings](raw)
	if err != nil {
		return nil, err
	}
	analyzer := poolcheck.New()
	if err := analyzer.Flags.Set("kinds", strings.Join(s.Kinds, ",")); err != nil {
		return nil, err
	}
	run := analyzer.Run
	analyzer.Run = func(pass *analysis.Pass) (any, error) { return run(withoutRelated(*pass)) }
	return plugin{analyzer}, nil
}

// withoutRelated returns a pass that drops the related places of diagnostics.
// Golangci-lint would make each an issue of its own, which //nolint on the fault
// does not clear. The message names them anyway.
func withoutRelated(pass analysis.Pass) *analysis.Pass {
	report := pass.Report
	pass.Report = func(d analysis.Diagnostic) {
		d.Related = nil
		report(d)
	}
	return &pass
}

func (p plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	return []*analysis.Analyzer{p.analyzer}, nil
}

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
