package test_test

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/repool/repool/tools/internal/test"
	"github.com/repool/repool/tools/internal/test/patch"
)

// The tests named TestCases… are those that a Go release can break.
func TestCases(t *testing.T) {
	needRace(t)
	out := run(t, cases, 1, "./...", "-format", "JSON")
	r := decode(t, out.Stdout)
	checkMarks(t, cases, r.Findings)

	const failing, reuse = "example.com/cases/failing", "example.com/cases/reuse"
	if want := []test.Test{{Package: failing, Name: "TestAfterFirst"}, {Package: failing, Name: "TestAfterFirst/inner"}, {Package: failing, Name: "TestRace"}}; !slices.Equal(r.Failed, want) {
		t.Errorf("failed: %v, want %v", r.Failed, want)
	}
	if want := []test.Test{{Package: reuse, Name: "TestAllocations"}, {Package: reuse, Name: "TestSameValue"}, {Package: reuse, Name: "TestValueComesBack"}}; !slices.Equal(r.Excused, want) {
		t.Errorf("excused: %v, want %v", r.Excused, want)
	}
	contains(t, out.Stderr, "ok  \texample.com/cases/correct", "the test's own message", "failing.TestRace()", "FAIL\t"+failing)
	if n := strings.Count(out.Stderr, "DATA RACE"); n != 1 {
		t.Errorf("%d races were passed on, want 1:\n%s", n, out.Stderr)
	}

	messages := make(map[string]string)
	for _, f := range r.Findings {
		messages[f.Test] = f.Message
	}
	contains(t, messages["TestOneCause"], "*bytes.Buffer is read", "in TestOneCause [Get at faults_test.go:39, Put at faults_test.go:40]; give it back after")
	contains(t, messages["TestResetAtGet"], "field out of")
	contains(t, messages["TestReadAfterSend"], "another goroutine")
	contains(t, messages["TestInBubble"], "after its Put")
	contains(t, messages["TestIgnoreNeedsAReason"], "needs a reason")
	counted := test.Pool{File: filepath.Join("correct", "correct_test.go"), Line: 34, Kind: "sync.Pool", Type: "*correct.counted", Gets: 200, Puts: 200}
	if !slices.Contains(r.Pools, counted) {
		t.Errorf("no %v among the pools %v", counted, r.Pools)
	}
}

func TestCasesOfTheLibrary(t *testing.T) {
	needRace(t)
	const dir = "testdata/library"
	if _, err := os.Stat("../../../go.mod"); err != nil && os.Getenv("CI") == "" {
		t.Skip("the library is not beside the tools")
	}
	r := decode(t, run(t, dir, 1, "-format=json").Stdout)
	checkMarks(t, dir, r.Findings)
	for _, f := range r.Findings {
		if f.Test == "TestArenaReset" {
			contains(t, f.Message, "[Reset at "+f.File)
		} else {
			contains(t, f.Message, "[Get at "+f.File)
		}
	}
	if len(r.Failed) > 0 || len(r.Excused) != 1 {
		t.Errorf("failed: %v; excused: %v", r.Failed, r.Excused)
	}
	rows := test.Pool{File: "pools_test.go", Line: 21, Kind: `Pool[*library.row] "rows"`, Type: "*library.row", Gets: 1, Puts: 1}
	if !slices.Contains(r.Pools, rows) {
		t.Errorf("no %v among the pools %v", rows, r.Pools)
	}
}

func TestNeedForReuseIsNoFailure(t *testing.T) {
	needRace(t)
	out := run(t, cases+"/reuse", 0, "-run", "Allocations", "-tags", "one,two").Stdout
	contains(t, out, "ok  \t", "Not counted", "101   101  reuse_test.go:9  sync.Pool of *[64]int")
	if strings.Contains(out, "FAIL") {
		t.Errorf("a failure was passed on:\n%s", out)
	}
}

func TestFormats(t *testing.T) {
	needRace(t)
	args := []string{"./faults", "-run=TestField", "-trimpath"}
	r := run(t, cases, 1, append(args, "-json")...)
	contains(t, r.Stdout, `"Action":"pass"`)
	contains(t, r.Stderr, "faults_test.go:31:2: the memory of a pooled *faults.point is read after its Put, in TestField", "(use-after-put)\n")
	contains(t, run(t, cases, 1, append(args, "-format=sarif")...).Stdout, `"name": "repool test"`, `"ruleId": "use-after-put"`, `"startLine": 31`)
}

func TestRefusals(t *testing.T) {
	needRace(t)
	for args, want := range map[string]string{
		"-run":             "-run needs a value",
		"-c":               "run no tests",
		"-race=false":      "needs the race detector",
		"-toolexec=strace": "-toolexec",
		"-format=yaml":     "want text, json or sarif",
		"-C=nowhere":       "there is no folder",
		"./nowhere":        "nowhere",
		"-count=many":      "many",
	} {
		contains(t, run(t, cases, 2, args).Stderr, want)
	}
	contains(t, run(t, module(t, "package m\n\nvar _ = missing\n"), 2).Stderr, "cannot build", "m_test.go:3:9: undefined: missing")
	contains(t, run(t, cases, 0, "-h").Stdout, "Examples:")

	if runtime.GOOS != "darwin" {
		t.Setenv("CGO_ENABLED", "0")
		contains(t, run(t, cases, 2).Stderr, "CGO_ENABLED=1")
		t.Setenv("CC", "no-such-compiler")
		contains(t, run(t, cases, 2).Stderr, "needs a C compiler")
	}
}

func TestLibraryThatIsTooOld(t *testing.T) {
	needRace(t)
	const library = "github.com/repool/repool"
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":                      {Data: []byte("module m\ngo 1.25.0\nrequire " + library + " v0.1.0\nreplace " + library + " => ./old\n")},
		"old/go.mod":                  {Data: []byte("module " + library)},
		"old/internal/check/check.go": {Data: []byte("package check")},
	}); err != nil {
		t.Fatal(err)
	}
	contains(t, run(t, dir, 2).Stderr, "too old", "go get "+library)
}

func TestUnknownRelease(t *testing.T) {
	for release, known := range map[string]bool{
		"go1.24.11": false, "go1.25.0": true, "go1.26.1 X:nodwarf5": true, "go1.26.1-X:nodwarf5": true,
		"go1.27rc1": true, "go1.99.0": false, "devel +abc": false,
	} {
		if _, err := patch.Flags(release); (err == nil) != known {
			t.Errorf("%s: %v", release, err)
		}
	}
}

func TestInterruptLeavesNothing(t *testing.T) {
	needRace(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	dir := module(t, `package m
		import ("net"; "os"; "testing")
		func TestHang(t *testing.T) {
			if c, err := net.Dial("tcp", os.Getenv("REPORT_TO")); err == nil {
				c.Read(make([]byte, 1))
			}
		}`)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("REPORT_TO", listener.Addr().String())

	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := test.Run(ctx, test.Options{Dir: dir})
		listener.Close()
		ended <- err
	}()
	conn, err := listener.Accept()
	interrupt()
	if err != nil {
		t.Fatalf("the test did not start: %v", <-ended)
	}
	defer conn.Close()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want an interruption", err)
	}
	_, _ = io.Copy(io.Discard, conn) // ends with the test's process
	for folder, want := range map[string]int{temp: 0, dir: 2} {
		if files, _ := os.ReadDir(folder); len(files) != want {
			t.Errorf("%s has %v", folder, files)
		}
	}
}
