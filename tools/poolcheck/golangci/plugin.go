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
	return plugin{analyzer}, nil
}

func (p plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	return []*analysis.Analyzer{p.analyzer}, nil
}

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
