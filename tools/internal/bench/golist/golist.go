// Package golist finds the packages that have benchmarks, without building any.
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
	ImportPath, Dir           string
	Module                    struct{ Path string }
	TestGoFiles, XTestGoFiles []string
	Error                     *struct{ Pos, Err string }
}

// Args returns the arguments of the go command whose output [Benchmarked] reads.
func Args(flags, patterns []string) []string {
	return slices.Concat([]string{"list", "-e", "-json=ImportPath,Dir,Module,TestGoFiles,XTestGoFiles,Error"}, flags, []string{"--"}, patterns)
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

// Names returns what to give go test for p, which the patterns matched.
func (p Package) Names(patterns []string) []string {
	if p.ImportPath == "command-line-arguments" { // the patterns name files
		return patterns
	}
	return []string{p.ImportPath}
}
