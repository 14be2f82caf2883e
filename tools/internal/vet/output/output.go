// Package output holds findings as the commands print them: as lines of text,
// as JSON and as SARIF.
package output

import (
	"fmt"

	"github.com/repool/repool/tools/internal/vet/edit"
	"github.com/repool/repool/tools/internal/vet/finding"
)

// A Location is a place in a file.
type Location struct {
	File   string `json:"file"` // relative to the working folder, if inside it
	Line   int    `json:"line"`
	Column int    `json:"column"`

	Path string `json:"-"` // absolute
	Text string `json:"-"` // of the line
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

	Declaration string      `json:"-"` // that it is in
	Edits       []edit.Edit `json:"-"`
}

// String returns the line of text that reports f.
func (f Finding) String() string {
	return fmt.Sprintf("%s:%d:%d: %s (%s)", f.File, f.Line, f.Column, f.Message, f.Kind)
}
