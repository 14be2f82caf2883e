package experiments

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Every experiment runs, has three variants that the documented command names,
// and is described in the docs.
func TestDocumented(t *testing.T) {
	out, err := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=.", "-test.benchtime=1x", "-test.cpu=1").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	docs, err := os.ReadFile("../../docs/experiments.md")
	if err != nil {
		t.Fatal(err)
	}
	command := regexp.MustCompile(`-compare (\S+)`).FindSubmatch(docs)
	if command == nil {
		t.Fatal("the docs give no command")
	}
	words := strings.Split(string(command[1]), ",")

	variants := map[string][]string{}
	for _, m := range regexp.MustCompile(`(?m)^Benchmark((\w+)\S*) .* ns/op`).FindAllStringSubmatch(string(out), -1) {
		experiment, variant := path.Split(m[1])
		variants[experiment] = append(variants[experiment], variant)
		if !slices.Contains(words, variant) || !strings.Contains(string(docs), "`"+m[2]) {
			t.Errorf("the docs leave out %s", m[1])
		}
	}
	if len(variants) == 0 {
		t.Fatalf("no results in:\n%s", out)
	}
	for experiment, list := range variants {
		if len(list) != 3 || list[0] != words[0] {
			t.Errorf("%s has the variants %v, want %s and two more", experiment, list, words[0])
		}
	}
}
