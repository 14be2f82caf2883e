package advise

import (
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// decodeTest holds the snippet for a json.Decoder to what one does.
const decodeTest = `package snippet

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestAsDecoder(t *testing.T) {
	for _, body := range []string{"", " ", "1", "1 2", "[1", "[1] x", "true", strings.Repeat(" ", 1<<20-1) + "12"} {
		var got, want int
		a, b := decode(strings.NewReader(body), &got), json.NewDecoder(strings.NewReader(body)).Decode(&want)
		if got != want || fmt.Sprint(a) != fmt.Sprint(b) {
			t.Errorf("%.10q: got %v and %v, want %v and %v", body, got, a, want, b)
		}
	}
}
`

// TestSnippetsCompile builds each snippet against the real packages, which this
// module may not import.
func TestSnippetsCompile(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(root, "iopool")); err != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs the whole repository")
	}
	files := map[string]string{
		"go.mod":                 fmt.Sprintf("module snippets\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", repoolPath, root),
		"decode/snippet_test.go": decodeTest,
	}
	for p, r := range remedies[unknown+1:] {
		if r.advice == "" || r.why == "" || (r.snippet == "") != (r.advice == Leave) {
			t.Errorf("pattern %d has the remedy %+v", p+1, r)
		}
		if r.snippet == "" {
			continue
		}
		code := "package snippet\n\n" + snippet(r.snippet)
		if tidy, err := format.Source([]byte(code)); err != nil || string(tidy) != code {
			t.Errorf("the snippet %s is not as gofmt has it (%v):\n%s", r.snippet, err, tidy)
		}
		if r.snippet != "grpc" { // bench/adapters has that module, and runs this call
			files[r.snippet+"/snippet.go"] = code
		}
	}
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "./...")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
