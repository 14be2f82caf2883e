package saved

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/repool/repool/tools/internal/input"
)

type result struct {
	Header
	Value float64 `json:"value"`
}

func parse(text string) (*File, error) { return Parse(&input.File{Name: "f", Data: []byte(text)}) }

func readValue(t *testing.T, path string) float64 {
	t.Helper()
	f, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Decode[result](f)
	if err != nil {
		t.Fatal(err)
	}
	return r.Value
}

func TestWriteReplacesWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "r.json")
	if err := Write(path, result{NewHeader("bench"), 1}); err != nil {
		t.Fatal(err)
	}
	// A second name for the first file shows whether it is written in place.
	first := filepath.Join(t.TempDir(), "first.json")
	if err := os.Link(path, first); err != nil {
		t.Skip(err)
	}
	if err := Write(path, result{NewHeader("bench"), 2}); err != nil {
		t.Fatal(err)
	}
	if err := Write(path, result{NewHeader("bench"), math.NaN()}); err == nil {
		t.Error("NaN was saved")
	}
	if err := CheckWritable(path); err != nil {
		t.Error(err)
	}
	if old, now := readValue(t, first), readValue(t, path); old != 1 || now != 2 {
		t.Errorf("the old file holds %v and the new one %v, want 1 and 2", old, now)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestWriteFollowsLink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := os.WriteFile(target, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	if err := Write(link, result{NewHeader("bench"), 3}); err != nil {
		t.Fatal(err)
	}
	if got := readValue(t, target); got != 3 {
		t.Errorf("the target holds %v, want 3", got)
	}
}

func TestCheckWritable(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "missing", "r.json")} {
		if err := CheckWritable(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("CheckWritable(%s) = %v", path, err)
		}
	}
}

func TestReadAsPeopleSaveIt(t *testing.T) {
	const clean = "{\n  \"version\": 1,\n  \"command\": \"load\",\n  \"value\": 7\n}\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":     clean,
		"BOM, CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":    wide,
		"reordered": `  {"value":7,"later":[{}],"command":"load","version":1}`,
		"in a log":  "$ repool load\n{not json}\n{\"level\":\"info\",\"version\":3}\n" + clean + "exit status 1\n",
	} {
		f, err := parse(text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if r, err := Decode[result](f); err != nil || f.Command != "load" || r.Value != 7 {
			t.Errorf("%s: command %q, %+v, %v", name, f.Command, r, err)
		}
	}
}

func TestReadOtherText(t *testing.T) {
	const text = "{\"msg\":\"up\",\"version\":\"1.2\"}\n{\"command\":\"get\"}\nBenchmarkX 1 1 ns/op\n{\"cut"
	f, err := parse(text)
	if err != nil || f.Command != "" || string(f.Data) != text {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                    "f is empty",
		`{"version": 2}`:                         "format version 2, newer",
		`{"version": 99, "command": ["new"]}`:    "format version 99, newer",
		`{"version": -1, "command": "bench"}`:    "does not exist",
		`{"version": 1}`:                         `no "command"`,
		`{"name": "x"}`:                          `no "version"`,
		`{"version": 1, "command": "bench", "re`: "cut short",
		"log\n{\"version\": 1, \"command\": \"load\",\n,}": "f:3: damaged JSON",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}

	path := filepath.Join(t.TempDir(), "large")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxSize+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "256 MiB") {
		t.Errorf("a large file: %v", err)
	}
}
