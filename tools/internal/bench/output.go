package bench

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"regexp"
	"strings"

	"github.com/repool/repool/tools/internal/proc"
)

// An output follows a test binary. It takes the binary's standard output and
// error, from which it learns only which benchmark is running and which way a
// unit improves, and it collects the file to which testing writes the results.
//
// The goroutine that copies the output owns it until proc.Run returns.
type output struct {
	in     invocation
	file   *os.File
	better map[string]string
	stop   context.CancelCauseFunc

	line    []byte       // the start of a line whose end is yet to come
	printed proc.Excerpt // since current began
	results bytes.Buffer // as much of file as has been read
	current string
	failed  string // the first benchmark that did
	stopped bool
}

var errFailed = errors.New("failed")

func newOutput(in invocation, file *os.File, better map[string]string, stop context.CancelCauseFunc) *output {
	return &output{in: in, file: file, better: better, stop: stop, current: in.name}
}

var (
	started   = regexp.MustCompile(`^Benchmark\S*\n`)
	failure   = regexp.MustCompile(`(?m)^(?:\S+ *\t)?--- FAIL: (\S+)`)
	byTesting = regexp.MustCompile(`^(Benchmark|--- FAIL|goos: |goarch: |cpu: ).*\n`)
	direction = regexp.MustCompile(`\bUnit (\S+) (?:\S+ )*better=(higher|lower)\b`)
)

func (o *output) Write(p []byte) (int, error) {
	const longest = 4 << 10 // of the lines that matter
	for part := range bytes.Lines(p) {
		o.line = append(o.line, part[:min(len(part), longest-len(o.line))]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			if err := o.endLine(); err != nil {
				return 0, err
			}
		}
		if !o.stopped {
			_, _ = o.printed.Write(part)
		}
	}
	return len(p), nil
}

func (o *output) endLine() error {
	line := o.line
	o.line = o.line[:0]
	if m := direction.FindSubmatch(line); m != nil {
		o.better[string(m[1])] = string(m[2])
	}
	if !o.in.binary.injected && byTesting.Match(line) {
		if _, err := o.file.Write(line); err != nil {
			return err
		}
	}
	if o.stopped || !started.Match(line) {
		return nil
	}
	if err := o.collect(); err != nil {
		return err
	}
	switch name := string(bytes.TrimSpace(line)); {
	case o.failed != "" && strings.HasPrefix(o.current, o.failed):
		o.stopped = true // keep what the failed one printed
		o.stop(errFailed)
	case o.in.name == "" && name != injectedName:
		o.current, o.printed = name, proc.Excerpt{}
	}
	return nil
}

// collect reads the results that have been written so far.
func (o *output) collect() error {
	lastLine := bytes.LastIndexByte(o.results.Bytes(), '\n') + 1
	_, err := o.results.ReadFrom(io.NewSectionReader(o.file, int64(o.results.Len()), math.MaxInt32))
	// Only a whole line is sure to have the whole name.
	lines := o.results.Bytes()[lastLine : bytes.LastIndexByte(o.results.Bytes(), '\n')+1]
	if m := failure.FindSubmatch(lines); m != nil && o.failed == "" {
		o.failed = string(m[1])
	}
	return err
}

// quote returns what the benchmark printed and logged, for a message.
func (o *output) quote() string {
	var logged proc.Excerpt
	if at := bytes.Index(o.results.Bytes(), []byte("--- ")); at >= 0 && o.in.name != "" && o.in.binary.injected {
		_, _ = logged.Write(o.results.Bytes()[at:])
	}
	return strings.TrimRight(logged.String()+o.printed.String(), " \t\r\n")
}
