package output

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/vet/finding"
)

// SARIF is the name of the format, for the -format flag.
const SARIF = "sarif"

// manual has a section for each kind.
const manual = "https://github.com/repool/repool/blob/main/docs/vet.md"

// The part of SARIF 2.1.0 that findings need.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		URI     string      `json:"informationUri"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID      string    `json:"id"`
		Short   sarifText `json:"shortDescription"`
		Full    sarifText `json:"fullDescription"`
		Help    sarifText `json:"help"`
		HelpURI string    `json:"helpUri"`
		Default struct {
			Level string `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifResult struct {
		Rule         string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn"`
			} `json:"region"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifArtifact struct {
		URI  string `json:"uri"`
		Base string `json:"uriBaseId,omitempty"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

const sarifBase = "%SRCROOT%"

// In a message, single braces mark a placeholder.
var sarifBraces = strings.NewReplacer("{", "{{", "}", "}}")

// sourceRoot returns the top of the repository that dir is in, or else dir.
// Code scanning services take paths to be relative to that.
func sourceRoot(dir string) string {
	for d := dir; ; d = filepath.Dir(d) {
		if _, err := os.Stat(filepath.Join(d, ".git")); err == nil {
			return d
		}
		if d == filepath.Dir(d) {
			return dir
		}
	}
}

// WriteSARIF writes what the named tool found when it ran in dir.
func WriteSARIF(w io.Writer, tool, dir string, found []Finding) error {
	return cli.WriteJSON(w, newSARIF(tool, found, sourceRoot(dir)))
}

func newSARIF(tool string, found []Finding, root string) sarifLog {
	run := sarifRun{
		ColumnKind: "utf16CodeUnits",
		Results:    []sarifResult{},
	}
	run.Tool.Driver = sarifDriver{Name: tool, Version: cli.Version(), URI: manual}
	for _, k := range finding.Kinds {
		rule := sarifRule{ID: string(k), Short: sarifText{k.Summary()}, Full: sarifText{k.Harm()}, HelpURI: manual + "#" + string(k)}
		rule.Help.Text = k.Remedy() + " Examples: " + rule.HelpURI
		rule.Default.Level = level(k)
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, rule)
	}
	repeats := make(map[string]int)
	for _, f := range found {
		result := sarifResult{
			Rule: string(f.Kind), RuleIndex: slices.Index(finding.Kinds, f.Kind), Level: level(f.Kind),
			Message: sarifText{sarifBraces.Replace(f.Message)}, Locations: []sarifLocation{f.sarif(root)},
		}
		// Code scanning tells by this key that an alert is the same after its line has moved.
		hash := lineHash(f, result.Locations[0].Physical.Artifact.URI)
		repeats[hash]++
		result.Fingerprints = map[string]string{"primaryLocationLineHash": fmt.Sprintf("%s:%d", hash, repeats[hash])}
		for i, r := range f.Related {
			l := r.sarif(root)
			l.ID, l.Message.Text = i+1, sarifBraces.Replace(r.Message)
			result.Related = append(result.Related, l)
		}
		run.Results = append(run.Results, result)
	}
	return sarifLog{"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "2.1.0", []sarifRun{run}}
}

// lineHash identifies a finding by what stays when its line moves or is indented anew.
func lineHash(f Finding, file string) string {
	sum := sha256.Sum256(fmt.Append(nil, []string{file, f.Declaration, string(f.Kind)}, strings.Fields(f.Text)))
	return hex.EncodeToString(sum[:8])
}

func level(k finding.Kind) string {
	switch {
	case k.Advice():
		return "note"
	case k == finding.Ineffective:
		return "warning"
	}
	return "error"
}

func (l Location) sarif(root string) (s sarifLocation) {
	s.Physical.Artifact.URI = fileURI(l.Path)
	if rel, err := filepath.Rel(root, l.Path); err == nil && filepath.IsLocal(rel) {
		s.Physical.Artifact = sarifArtifact{(&url.URL{Path: filepath.ToSlash(rel)}).String(), sarifBase}
	}
	before := l.Text[:min(l.Column-1, len(l.Text))]
	s.Physical.Region.Line, s.Physical.Region.Column = l.Line, len(utf16.Encode([]rune(before)))+1
	return s
}

func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
