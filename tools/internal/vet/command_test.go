package vet_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/repool/repool/tools/internal/cli/clitest"
	"github.com/repool/repool/tools/internal/vet"
)

const boxed = `package m

import "sync"

var slices = sync.Pool{New: func() any { return make([]byte, 8) }}

func Boxed() { slices.Put(slices.Get().([]byte)) }
`

func TestText(t *testing.T) {
	t.Parallel()
	dir := module(t, files{"z.go": late, "a.go": boxed})
	want := `z.go:10:2: pooled storage is used after Put, when its next user may have it [Get at z.go:8, Put at z.go:9]; move the Put after the last use, or copy what is needed first (use-after-put)

Advice about cost, not corruption (-kinds faults leaves it out):
a.go:7:26: Put of a []byte allocates each time, to make an interface of it [Get at a.go:7]; pool a pointer to the slice, or use a repool.SlicePool (non-pointer)
`
	if r := run(t, dir, 1); r.Stdout != want || r.Stderr != "" {
		t.Errorf("got:\n%s%s\nwant:\n%s", r.Stdout, r.Stderr, want)
	}
}

func TestKinds(t *testing.T) {
	t.Parallel()
	dir := module(t, files{"z.go": late, "a.go": boxed})
	expect(t, dir, "-kinds Faults", "z.go:10 use-after-put")
	expect(t, dir, "./... -kinds leak,non-pointer", "a.go:7 non-pointer")
	expect(t, dir, "-kinds=-advice,-use-after-put")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	dir := module(t, files{
		"m.go":           late,
		"empty/notes":    "",
		"types/t.go":     "package types\n\nvar X int = \"one\"\n",
		"syntax/s.go":    "package syntax\n\nfunc {\n",
		"importer/i.go":  "package importer\n\nimport _ \"example.com/m/types\"\n",
		"missing/m.go":   "package missing\n\nimport _ \"example.com/gone\"\n",
		"plan9/p.go":     "//go:build plan9\n\npackage plan9\n",
		"test/t_test.go": "package test\n\nvar _ = undefined\n",
	})
	for args, want := range map[string]string{
		"./types":                "t.go:3:13: cannot use",
		"./syntax":               "s.go:3:6",
		"./importer":             "do not compile",
		"./missing":              "example.com/gone",
		"./test":                 "undefined",
		"./empty/...":            "./empty/... matches no packages",
		". ./empty/...":          "./empty/... matches no packages",
		"./nowhere":              "./nowhere matches no packages",
		"./empty":                "write ./empty/...",
		"types":                  "write ./types",
		"./plan9":                "try -tags",
		"-kinds escapes":         `unknown kind "escapes"`,
		"-kinds=-all":            "no kind",
		"-diff":                  "-fix or -migrate",
		"-fix -migrate":          "cannot be used with -fix",
		"-migrate -format sarif": "is for findings",
		"-new-from=":             "needs a commit",
		"-C nowhere":             "no folder",
	} {
		if r := run(t, dir, 2, strings.Fields(args)...); !strings.Contains(r.Stderr, want) || r.Stdout != "" {
			t.Errorf("repool vet %s said %q and %q, want only %q", args, r.Stdout, r.Stderr, want)
		}
	}
}

func TestOutsideAModule(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, files{"m.go": late})
	for _, pattern := range []string{".", "./..."} {
		if r := run(t, dir, 2, pattern); !strings.Contains(r.Stderr, "not inside a Go module") {
			t.Errorf("%s: %s", pattern, r.Stderr)
		}
	}
	expect(t, dir, "m.go", "m.go:10 use-after-put")
}

func TestInterrupted(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := clitest.Run(ctx, vet.Command(), "-C", module(t, files{"m.go": late}))
	if r.Status != 2 || !strings.Contains(r.Stderr, "interrupted") {
		t.Errorf("got %+v", r)
	}
}

func TestTagsAndTests(t *testing.T) {
	t.Parallel()
	renamed := func(name string) string { return strings.NewReplacer("pool", name, "Late", "late"+name).Replace(late) }
	dir := module(t, files{
		"m.go":      late,
		"tagged.go": "//go:build extra\n" + strings.Replace(renamed("a"), "\n\n", "\n", 1),
		"m_test.go": renamed("b"),
		"x_test.go": strings.Replace(late, "package m", "package m_test", 1),
	})
	expect(t, dir, "./...", "m.go:10 use-after-put", "m_test.go:10 use-after-put", "x_test.go:10 use-after-put")
	expect(t, dir, "-test=false -tags other,extra", "m.go:10 use-after-put", "tagged.go:10 use-after-put")
}

func TestNewerGoInAFile(t *testing.T) {
	t.Parallel()
	dir := module(t, files{"m.go": "//go:build go1.999\n" + strings.Replace(late, "\n\n", "\n", 1)})
	expect(t, dir, "-tags go1.999", "m.go:10 use-after-put")
}

func TestIgnoreAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	fs := files{}
	for name, comment := range map[string]string{
		"colon":   "//repool:ignore: a reason",
		"slashes": "//repool:ignore // a reason",
		"dashes":  "// Repool:Ignore -- a reason",
		"empty":   "//repool:ignore //",
		"other":   "//repool:ignored a reason",
	} {
		fs[name+"/m.go"] = strings.ReplaceAll(strings.Replace(late, "*n = 1", "*n = 1 "+comment, 1), "\n", "\r\n")
	}
	expect(t, module(t, fs), "./...", "empty/m.go:10 use-after-put", "other/m.go:10 use-after-put")
}

const library = `package lib

import "sync"

var pool = sync.Pool{New: func() any { return new(int) }}

func Get() *int  { return pool.Get().(*int) }
func Put(n *int) { pool.Put(n) }
`

const user = `package m

import "example.com/lib"

func Twice() {
	n := lib.Get()
	lib.Put(n)
	lib.Put(n)
}
`

func TestVendor(t *testing.T) {
	t.Parallel()
	dir := module(t, files{
		"go.mod":                        goMod + "\nrequire example.com/lib v1.0.0\n",
		"vendor/modules.txt":            "# example.com/lib v1.0.0\n## explicit; go 1.22\nexample.com/lib\n",
		"vendor/example.com/lib/lib.go": library + "\nfunc Late(n *int) { Put(n); *n = 1 }\n",
		"m.go":                          user,
	})
	expect(t, dir, "./...", "m.go:8 double-put")
}

func TestWorkspace(t *testing.T) {
	t.Parallel()
	dir := module(t, files{
		"go.work":    "go 1.26.0\n\nuse (\n\t./m\n\t./lib\n)\n",
		"lib/go.mod": "module example.com/lib\n\ngo 1.26.0\n",
		"lib/lib.go": library,
		"m/go.mod":   goMod,
		"m/m.go":     user,
	})
	expect(t, dir, "./...", "m/m.go:8 double-put")
	expect(t, dir, "work", "m/m.go:8 double-put")
}

func TestCgo(t *testing.T) {
	t.Parallel()
	need(t, "cc")
	if strings.TrimSpace(execute(t, ".", "go", "env", "CGO_ENABLED")) != "1" {
		t.Skip("cgo is off")
	}
	source := strings.Replace(late, "\n\nimport", "\nimport \"C\"\nimport", 1) +
		"\nfunc Ignored(n *int) C.int {\n\tpool.Put(n)\n\treturn C.int(*n) //repool:ignore a test\n}\n"
	expect(t, module(t, files{"m.go": source}), "", "m.go:10 use-after-put")
}

func TestSARIF(t *testing.T) {
	t.Parallel()
	dir := module(t, files{"sub/a b.go": strings.Replace(late, "*n = 1", "/*😀*/ *n = 1", 1), ".git/HEAD": ""})
	type location struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine, StartColumn int }
		}
	}
	var log struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				RuleID, Level               string
				RuleIndex                   int
				Locations, RelatedLocations []location
			}
		}
	}
	out := run(t, dir+"/sub", 1, "-format", "SARIF").Stdout
	if err := json.Unmarshal([]byte(out), &log); err != nil || log.Version != "2.1.0" || len(log.Runs) != 1 || len(log.Runs[0].Results) != 1 {
		t.Fatalf("bad SARIF (%v):\n%s", err, out)
	}
	r := log.Runs[0].Results[0]
	at := r.Locations[0].PhysicalLocation
	if r.RuleID != "use-after-put" || log.Runs[0].Tool.Driver.Rules[r.RuleIndex].ID != r.RuleID || r.Level != "error" || len(r.RelatedLocations) != 2 ||
		at.ArtifactLocation.URI != "sub/a%20b.go" || at.Region.StartLine != 10 || at.Region.StartColumn != 9 {
		t.Errorf("wrong result in:\n%s", out)
	}
	if out := run(t, dir+"/sub", 0, "-format", "sarif", "-kinds", "leak").Stdout; !strings.Contains(out, `"results": []`) {
		t.Errorf("a clean run has no empty list of results:\n%s", out)
	}
}

func TestSARIFDoublesBraces(t *testing.T) {
	t.Parallel()
	dir := module(t, files{"m.go": strings.Replace(boxed, "return make([]byte, 8)", "return new(struct{})", 1)})
	if out := run(t, dir, 1, "-format", "sarif").Stdout; !strings.Contains(out, "struct{{}}") {
		t.Error(out)
	}
}

func TestSARIFHasWhatCodeScanningAsksFor(t *testing.T) {
	t.Parallel()
	fingerprint := func(source string) string {
		dir := module(t, files{"m.go": source})
		out := run(t, dir, 1, "-format", "sarif").Stdout
		var log struct {
			Runs []struct {
				Tool struct {
					Driver struct {
						Rules []struct{ FullDescription, Help struct{ Text string } }
					}
				}
				Results []struct {
					PartialFingerprints struct{ PrimaryLocationLineHash string }
				}
			}
		}
		if err := json.Unmarshal([]byte(out), &log); err != nil || strings.Contains(out, filepath.ToSlash(dir)) {
			t.Fatalf("it is no JSON (%v), or names the checkout:\n%s", err, out)
		}
		for _, rule := range log.Runs[0].Tool.Driver.Rules {
			if rule.FullDescription.Text == "" || rule.Help.Text == "" {
				t.Errorf("a rule lacks its description or help: %+v", rule)
			}
		}
		return log.Runs[0].Results[0].PartialFingerprints.PrimaryLocationLineHash
	}
	first, moved, other := fingerprint(late), fingerprint("\n\n"+late), fingerprint(strings.Replace(late, "*n = 1", "*n = 2", 1))
	if first != moved || first == other {
		t.Errorf("the fingerprint is %q, %q when its line moves, and %q for another line", first, moved, other)
	}
}
