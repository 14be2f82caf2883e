package vet_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/repool/repool/tools/internal/vet"
	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

// manual returns the text of the command's page in the docs.
func manual(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../../docs/vet.md")
	if errors.Is(err, os.ErrNotExist) && os.Getenv("CI") == "" {
		t.Skip("this test needs the whole repository")
	} else if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}

// withImports makes a file of some declarations.
func withImports(code string) string {
	text := "package example\n"
	for _, path := range []string{"bytes", "context", "encoding/json", "fmt", "io", "net", "sync", inventory.Module, inventory.Module + "/resource"} {
		if strings.Contains(code, filepath.Base(path)+".") {
			text += fmt.Sprintf("import %q\n", path)
		}
	}
	return text + code
}

// TestManualExamples checks that each bad example has one finding, of the kind
// that it stands under.
func TestManualExamples(t *testing.T) {
	t.Parallel()
	fs := files{"go.mod": withRepool(t, true)}
	var shared, heading string
	for _, m := range regexp.MustCompile("(?ms)^##+ ([^\n]+)|^```go\n(.*?)^```").FindAllStringSubmatch(manual(t), -1) {
		switch code := m[2]; {
		case code == "":
			heading = strings.ReplaceAll(m[1], " ", "-")
		case strings.HasPrefix(code, "// Bad"):
			fs[heading+"/bad/example.go"] = withImports(shared + code)
		default:
			shared += code
		}
	}

	var got, want []string
	for _, kind := range finding.Kinds {
		want = append(want, fmt.Sprintf("%s/bad/example.go has %[1]s", kind))
	}
	var result vet.Result
	if err := json.Unmarshal([]byte(run(t, module(t, fs), 1, "-format", "json", "./...").Stdout), &result); err != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		got = append(got, fmt.Sprintf("%s has %s", filepath.ToSlash(f.File), f.Kind))
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got:\n%s\n\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestManualHasEveryFlag(t *testing.T) {
	t.Parallel()
	text := manual(t)
	for _, f := range vet.Command().Flags {
		if name := f.Names()[0]; !strings.Contains(text, "\n| `-"+name) {
			t.Errorf("-%s is not in the table of flags", name)
		}
	}
}
