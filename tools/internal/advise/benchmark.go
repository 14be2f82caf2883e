package advise

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/proc"
)

// A benchmarkRun profiles the benchmarks of some packages.
type benchmarkRun struct {
	pattern, tags string
	packages      []string
	each          time.Duration // for one benchmark
	timeout       time.Duration // for one package, its build included
	progress      io.Writer
}

var benchmarkResult = regexp.MustCompile(`(?m)^\S*\s+\d+\s+[0-9.e+]+ \S+`)

// profile adds the profiles of every matching benchmark, and returns the
// modules that they are in.
func (b benchmarkRun) profile(ctx context.Context, e *evidence) (modules []string, err error) {
	const format = "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{with .Module}}{{.Path}}{{else}}{{.ImportPath}}{{end}}{{end}}"
	list, err := proc.Output(ctx, exec.Command("go", append([]string{"list", "-tags", b.tags, "-f", format, "--"}, b.packages...)...))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "repool-advise-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	for line := range strings.Lines(string(list)) {
		pkg, module, ok := strings.Cut(strings.TrimSpace(line), " ")
		if !ok {
			continue
		}
		packages := []string{pkg}
		if pkg == "command-line-arguments" { // files, not packages, were named
			packages = b.packages
		}
		ran, err := b.profilePackage(ctx, e, packages, dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pkg, err)
		}
		if ran {
			modules = append(modules, module)
		}
	}
	if len(modules) == 0 {
		return nil, fmt.Errorf("no benchmark matches %q in %s", b.pattern, strings.Join(b.packages, " "))
	}
	return modules, nil
}

// profilePackage reports whether any benchmark ran. The go command's own work
// and the test binary go to dir, so that nothing is left in the user's tree.
func (b benchmarkRun) profilePackage(ctx context.Context, e *evidence, pkg []string, dir string) (ran bool, err error) {
	fmt.Fprintf(b.progress, "Profiling the benchmarks of %s, %v each\n", strings.Join(pkg, " "), b.each)
	ctx, cancel := context.WithTimeoutCause(ctx, b.timeout,
		fmt.Errorf("the benchmarks did not end within %v; if they do not hang, raise -timeout", b.timeout))
	defer cancel()

	cpu, allocs := filepath.Join(dir, "cpu.pprof"), filepath.Join(dir, "allocs.pprof")
	cmd := exec.Command("go", append([]string{
		"test", "-tags", b.tags, "-vet=off", "-run=^$", "-bench=" + b.pattern, "-benchtime=" + b.each.String(), "-count=1", "-timeout=0",
		"-o", filepath.Join(dir, "test.exe"), "-cpuprofile", cpu, "-memprofile", allocs,
	}, pkg...)...)
	cmd.Env = append(os.Environ(), "GOTMPDIR="+dir)
	var excerpt proc.Excerpt
	results := &lineMatcher{pattern: benchmarkResult}
	cmd.Stdout = io.MultiWriter(&excerpt, results)
	cmd.Stderr = cmd.Stdout
	if err := proc.Run(ctx, cmd); err != nil {
		if ctx.Err() != nil {
			return false, err
		}
		return false, fmt.Errorf("go test failed:\n%s", cmp.Or(strings.TrimSpace(excerpt.String()), err.Error()))
	}
	if !results.matched {
		return false, nil
	}
	for _, name := range []string{cpu, allocs} {
		if err := cmp.Or(e.addFile(name), os.Remove(name)); err != nil {
			return false, err
		}
	}
	return true, nil
}

// A lineMatcher notes whether any line written to it begins as a pattern says.
type lineMatcher struct {
	pattern *regexp.Regexp
	line    []byte // its first 4 KiB
	matched bool
}

func (m *lineMatcher) Write(p []byte) (int, error) {
	for _, c := range p {
		if c == '\n' {
			m.matched = m.matched || m.pattern.Match(m.line)
			m.line = m.line[:0]
		} else if len(m.line) < 4<<10 {
			m.line = append(m.line, c)
		}
	}
	return len(p), nil
}
