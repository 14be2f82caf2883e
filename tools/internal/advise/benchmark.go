package advise

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/bench/golist"
	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/progress"
)

// A benchmarkRun profiles the benchmarks of some packages.
type benchmarkRun struct {
	pattern, tags string
	packages      []string
	each          time.Duration // for one benchmark
	timeout       time.Duration // for one package, its build included
	progress      *progress.Line

	count int // of the results so far, roughly
}

// profile adds the profiles of every matching benchmark, and returns the
// modules that they are in.
func (b *benchmarkRun) profile(ctx context.Context, e *evidence) (modules []string, err error) {
	listing, err := proc.Output(ctx, exec.Command("go", golist.Args([]string{"-tags", b.tags}, b.packages)...))
	if err != nil {
		return nil, err
	}
	packages, err := golist.Benchmarked(listing, false)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "repool-advise-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}

	for _, p := range packages {
		ran, err := b.profilePackage(ctx, e, p.Names(b.packages), dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.ImportPath, err)
		}
		if ran {
			modules = append(modules, cmp.Or(p.Module.Path, p.ImportPath))
		}
	}
	if len(modules) == 0 {
		return nil, fmt.Errorf("no benchmark matches %q in %s", b.pattern, strings.Join(b.packages, " "))
	}
	return modules, nil
}

// Package testing prints this line only when it has a benchmark to measure.
var header = regexp.MustCompile(`(?m)^goarch: `)

var resultUnit = regexp.MustCompile(` ns/op`)

// profilePackage reports whether any benchmark ran. The test binary and all
// temporary files go to dir, so that nothing is left even of a run that is killed.
func (b *benchmarkRun) profilePackage(ctx context.Context, e *evidence, pkg []string, dir string) (ran bool, err error) {
	b.progress.Printf("Profiling the benchmarks of %s, %v each", strings.Join(pkg, " "), b.each)
	start := time.Now()
	defer b.progress.Follow(func() string { return fmt.Sprintf("%v so far", time.Since(start).Round(time.Second)) })()
	ctx, cancel := context.WithTimeoutCause(ctx, b.timeout,
		fmt.Errorf("the benchmarks did not end within %v; if they do not hang, raise -timeout", b.timeout))
	defer cancel()

	cpu, allocs := filepath.Join(dir, "cpu.pprof"), filepath.Join(dir, "allocs.pprof")
	cmd := exec.Command("go", append([]string{
		"test", "-tags", b.tags, "-vet=off", "-run=^$", "-bench=" + b.pattern, "-benchtime=" + b.each.String(), "-count=1", "-timeout=0",
		"-o", filepath.Join(dir, "test.exe"), "-cpuprofile", cpu, "-memprofile", allocs,
	}, pkg...)...)
	cmd.Env = append(os.Environ(), "GOTMPDIR="+dir, "TMPDIR="+dir, "TMP="+dir)
	var excerpt proc.Excerpt
	printed, err := os.Create(filepath.Join(dir, "output"))
	if err != nil {
		return false, err
	}
	defer printed.Close()
	cmd.Stdout = io.MultiWriter(&excerpt, printed)
	cmd.Stderr = cmd.Stdout
	if err := proc.Run(ctx, cmd); err != nil {
		if ctx.Err() != nil {
			return false, err
		}
		return false, fmt.Errorf("go test failed:\n%s", cmp.Or(strings.TrimSpace(excerpt.String()), err.Error()))
	}
	output := bufio.NewReader(io.NewSectionReader(printed, 0, math.MaxInt64))
	if !header.MatchReader(output) {
		return false, nil
	}
	for resultUnit.MatchReader(output) {
		b.count++
	}
	for _, name := range []string{cpu, allocs} {
		if err := cmp.Or(e.addFile(name), os.Remove(name)); err != nil {
			return false, err
		}
	}
	return true, nil
}
