// Package golist finds the packages that have benchmarks, without building any,
// and hands the go command files to use in place of those on disk.
package golist

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Package is what go list says of one.
type Package struct {
	ImportPath, Dir, Name     string
	Module                    struct{ Path string }
	TestGoFiles, XTestGoFiles []string
	Error                     *struct{ Pos, Err string }
}

// Args returns the arguments of the go command whose output [Benchmarked] reads.
func Args(flags, patterns []string) []string {
	return slices.Concat([]string{"list", "-e", "-json=ImportPath,Dir,Name,Module,TestGoFiles,XTestGoFiles,Error"}, flags, []string{"--"}, patterns)
}

// Benchmarked returns the listed packages that may have benchmarks, or the first
// package's error. With mayBeAbsent, one that is not there is no error.
func Benchmarked(listing []byte, mayBeAbsent bool) ([]Package, error) {
	var packages []Package
	for dec := json.NewDecoder(bytes.NewReader(listing)); ; {
		var p Package
		if err := dec.Decode(&p); errors.Is(err, io.EOF) {
			return packages, nil
		} else if err != nil {
			return nil, err
		}
		files := slices.Concat(p.TestGoFiles, p.XTestGoFiles)
		if p.Error != nil && (!mayBeAbsent || len(files) > 0) {
			return nil, errors.New(strings.TrimPrefix(p.Error.Pos+": "+p.Error.Err, ": "))
		}
		if slices.ContainsFunc(files, p.mayHoldBenchmark) {
			packages = append(packages, p)
		}
	}
}

var benchmarkFunc = regexp.MustCompile(`func\s+Benchmark`)

func (p Package) mayHoldBenchmark(file string) bool {
	source, err := os.ReadFile(filepath.Join(p.Dir, file))
	return err != nil || benchmarkFunc.Match(source)
}

// FirstToRun returns the name of the package whose benchmarks go test runs first:
// p's own, or that of its external tests.
func (p Package) FirstToRun() string {
	if slices.ContainsFunc(p.TestGoFiles, p.mayHoldBenchmark) {
		return p.Name
	}
	return p.Name + "_test"
}

// Names returns what to give go test for p, which the patterns matched, so that
// it is built with the files that an overlay adds.
func (p Package) Names(patterns []string, added ...string) []string {
	if p.ImportPath != "command-line-arguments" {
		return []string{p.ImportPath}
	}
	// The patterns name files, whose folder must be written in one way.
	dir, _ := filepath.Split(patterns[0])
	var names []string
	for _, file := range added {
		names = append(names, dir+filepath.Base(file))
	}
	return append(names, patterns...)
}
