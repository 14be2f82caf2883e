package tutorial

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repool/repool/tools/internal/advise"
	"github.com/repool/repool/tools/internal/load"
	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/stats"
)

const root = "../../.."

func TestTutorial(t *testing.T) {
	text, err := os.ReadFile(root + "/docs/tutorial.md")
	need(t, "the whole repository", err)
	if runtime.GOOS == "windows" {
		t.Skip("the tutorial is for a Unix shell")
	}
	for _, program := range []string{"bash", "curl", "cc"} {
		_, err := exec.LookPath(program)
		need(t, program, err)
	}
	out := t.TempDir()
	printed := runCommands(t, string(text), out)

	t.Run("outputs", func(t *testing.T) {
		// The figures vary, but the rows that the tutorial shows must exist.
		for _, block := range blocks(string(text), "text") {
			for _, row := range regexp.MustCompile(`(?m)^([a-z][^.\n]+?)   +\d`).FindAllStringSubmatch(block, -1) {
				linuxOnly := row[1] == "CPU time a request" && runtime.GOOS != "linux"
				if !strings.Contains(printed, "\n"+row[1]+"  ") && !linuxOnly {
					t.Errorf("no command printed the row %q", row[1])
				}
			}
		}
	})
	t.Run("fix", func(t *testing.T) {
		fixed := read[advise.Result](t, out, "fix.json").Fix
		patched, err := os.ReadFile(filepath.Join(out, "receipt", "receipt.go"))
		if err != nil || !fixed.Written {
			t.Fatalf("%v\n%s", err, fixed.Text())
		}
		for line := range strings.Lines(blocks(string(text), "diff")[0]) {
			if has := strings.Contains(string(patched), line[1:]); has != (line[0] != '-') {
				t.Errorf("the patch differs at %q:\n%s%s", line, fixed.Text(), fixed.Diff)
			}
		}
	})
	t.Run("advice", func(t *testing.T) {
		sites := read[advise.Result](t, out, "advice.json").Sites
		var got []string
		for _, s := range sites[:min(len(sites), 3)] {
			for _, change := range []string{"compressor", "json.Unmarshal", "io.ReadAll"} {
				if strings.Contains(s.Why, change) {
					got = append(got, s.Advice+" "+change)
				}
			}
		}
		if slices.Sort(got); !slices.Equal(got, []string{"iopool compressor", "iopool io.ReadAll", "pool json.Unmarshal"}) {
			t.Errorf("the first three pieces of advice are %q, of %+v", got, sites)
		}
		if after := read[advise.Result](t, out, "advice-after.json"); after.Verdict != advise.Little {
			t.Errorf("after the changes, the verdict is %s: %+v", after.Verdict, after.Sites)
		}
	})
	t.Run("gain", func(t *testing.T) {
		both := read[load.Result](t, out, "both.json")
		before, after := both.Runs[0].Target, both.Runs[1].Target
		if before.BytesPerRequest < 50*after.BytesPerRequest || !slices.ContainsFunc(after.Pools, func(p load.Pool) bool { return p.Name == "contexts" && p.HitRate > 0.5 }) {
			t.Errorf("from %.0f to %.0f bytes a request, with the pools %v", before.BytesPerRequest, after.BytesPerRequest, after.Pools)
		}
		if len(both.Comparisons) == 0 || both.Comparisons[0].Verdict == stats.Worse {
			t.Errorf("the verdicts are %+v", both.Comparisons)
		}
	})
}

// runCommands runs the tutorial's shell blocks as one script and returns what
// they print. It changes only what a test must: the ports, the folder, the
// lengths of time, and the sampling rate that makes up for the shorter times.
func runCommands(t *testing.T, text, out string) string {
	ports := freeAddresses(t, 2)
	script := strings.NewReplacer(
		"localhost:6060", ports[0], "localhost:6061", ports[1],
		"$(mktemp -d)", "$TUTORIAL_OUT",
		"-bench Send -fix", "-bench Send -fix -for 500ms", "-for 10s", "-for 2s", "-for 5s", "-for 1s", "-max-p99 50ms", "-max-p99 1m",
		"demo -serve", "GODEBUG=memprofilerate=4096 demo -serve",
	).Replace(strings.Join(blocks(text, "sh"), ""))

	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	var printed strings.Builder
	cmd := exec.Command("bash", "-eux", "-c", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = root, &printed, &printed
	cmd.Env = append(os.Environ(), "TUTORIAL_OUT="+out, "no_proxy=127.0.0.1,"+os.Getenv("no_proxy"))
	if err := proc.Run(ctx, cmd); err != nil {
		t.Fatalf("%v\n%s", err, &printed)
	}
	return printed.String()
}

// blocks returns the fenced blocks of one language.
func blocks(text, language string) (found []string) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func freeAddresses(t *testing.T, n int) (addresses []string) {
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close() // held until all are chosen, so that they differ
		addresses = append(addresses, l.Addr().String())
	}
	return addresses
}

func read[T any](t *testing.T, dir, name string) *T {
	t.Helper()
	file, err := saved.Read(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	result, err := saved.Decode[T](file)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func need(t *testing.T, what string, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv("CI") != "":
		t.Fatalf("CI is set, and this test needs %s: %v", what, err)
	default:
		t.Skipf("this test needs %s: %v", what, err)
	}
}
