package vet

import (
	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/migrate"
)

// A Result is what -format json prints.
type Result struct {
	saved.Header
	Findings []Finding      `json:"findings"`
	Fixed    []Finding      `json:"fixed,omitempty"` // by -fix, at their old lines
	Pools    []migrate.Pool `json:"pools,omitempty"` // what -migrate did with each
	Diff     string         `json:"diff,omitempty"`
}

func newResult(found []Finding) *Result {
	return &Result{Header: saved.NewHeader("vet"), Findings: append([]Finding{}, found...)}
}

// A Location is a place in a file.
type Location struct {
	File   string `json:"file"` // relative to the working folder, if inside it
	Line   int    `json:"line"`
	Column int    `json:"column"`

	path string // absolute
	text string // of the line
}

// A Related location is a step that leads to a finding, such as its Get.
type Related struct {
	Location
	Message string `json:"message"`
}

// A Finding is one fault, or one piece of advice.
type Finding struct {
	Location
	Kind    finding.Kind `json:"kind"`
	Message string       `json:"message"`
	Related []Related    `json:"related,omitempty"`
	Fixable bool         `json:"fixable"`

	declaration string // that it is in
	edits       []edit.Edit
}
