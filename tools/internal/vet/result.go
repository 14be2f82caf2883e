package vet

import (
	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/vet/migrate"
	"github.com/repool/repool/tools/internal/vet/output"
)

// A Result is what -format json prints.
type Result struct {
	saved.Header
	Findings []output.Finding `json:"findings"`
	Fixed    []output.Finding `json:"fixed,omitempty"` // by -fix, at their old lines
	Pools    []migrate.Pool   `json:"pools,omitempty"` // what -migrate did with each
	Diff     string           `json:"diff,omitempty"`
}

func newResult(found []output.Finding) *Result {
	return &Result{Header: saved.NewHeader("vet"), Findings: append([]output.Finding{}, found...)}
}
