package advise

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/repool/repool/tools/internal/progress"
)

// TestBenchmarkOfRealCode holds the patterns to the standard library's real stacks.
func TestBenchmarkOfRealCode(t *testing.T) {
	scratch := t.TempDir()
	t.Chdir("testdata/shop")
	t.Setenv("GOWORK", "off")
	t.Setenv("TMPDIR", scratch)

	// The lines are judged by bytes alone, since CPU samples vary with the machine's load.
	e := newEvidence()
	run := benchmarkRun{pattern: "All", packages: []string{"./..."}, each: 1, timeout: 1 << 50, progress: progress.New(t.Output())}
	if _, err := run.profile(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	e.cpu = sampleSet{}
	sites := analyze(e, options{sourceDir: ".", top: maxSites}).Sites
	code, err := os.ReadFile("shop.go")
	if err != nil {
		t.Fatal(err)
	}
	mark := regexp.MustCompile(`// want (\w+) (.*\S)`)
	for i, line := range strings.Split(string(code), "\n") {
		want := mark.FindStringSubmatch(line)
		if want == nil {
			continue
		}
		at := slices.IndexFunc(sites, func(s Site) bool { return s.Line == int64(i+1) && strings.HasSuffix(s.File, "shop.go") })
		if at < 0 {
			t.Errorf("line %d is not listed: %s", i+1, line)
		} else if s := sites[at]; s.Advice != want[1] || !strings.Contains(s.Why, want[2]) || s.Source != strings.TrimSpace(line) {
			t.Errorf("line %d: %s\ngot %s (%s): %s", i+1, line, s.Advice, s.Figures(), s.Why)
		}
	}

	if r := advise(t, 0, "-bench", "Chatters", "-for", "1ms"); r.Sites[0].Advice != IOPool {
		t.Errorf("the first site is %+v", r.Sites[0])
	}
	wantRefusal(t, "out of stock", "-bench", "Fails")
	wantRefusal(t, `no benchmark matches "None"`, "-bench", "None")
	wantRefusal(t, "raise -timeout", "-bench", "Hangs", "-timeout", "1s")
	wantRefusal(t, "nowhere", "-bench", ".", "./nowhere")
	for dir, want := range map[string]int{".": 3, scratch: 0} {
		if files, err := os.ReadDir(dir); err != nil || len(files) != want {
			t.Errorf("%s holds %v (%v)", dir, files, err)
		}
	}
}
