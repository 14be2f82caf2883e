package vet

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/vet/output"
)

func (s *session) write(r *Result) error {
	switch cli.Format(s.cmd) {
	case cli.JSON:
		return cli.WriteJSON(s.cmd.Writer, r)
	case output.SARIF:
		return output.WriteSARIF(s.cmd.Writer, "repool vet", s.config.Dir, r.Findings)
	}
	for _, f := range r.Fixed {
		fmt.Fprintf(s.cmd.ErrWriter, "fixed %s at %s:%d\n", f.Kind, f.File, f.Line)
	}
	if err := writeText(s.cmd.Writer, r); err != nil {
		return err
	}
	if !s.cmd.Bool("diff") && slices.ContainsFunc(r.Findings, func(f output.Finding) bool { return f.Fixable }) {
		fmt.Fprintln(s.cmd.ErrWriter, "Some of these have a certain remedy: -fix applies it, and -fix -diff shows it.")
	}
	return nil
}

// writeText writes the faults, then the advice, then any diff, which patch and
// git apply can read in spite of the lines before it.
func writeText(out io.Writer, r *Result) error {
	w := bufio.NewWriter(out)
	var advice []output.Finding
	for _, f := range r.Findings {
		if f.Kind.Advice() {
			advice = append(advice, f)
		} else {
			fmt.Fprintln(w, f)
		}
	}
	if len(advice) > 0 {
		if len(advice) < len(r.Findings) {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, "Advice about cost, not corruption (-kinds faults leaves it out):")
	}
	for _, f := range advice {
		fmt.Fprintln(w, f)
	}
	for _, p := range r.Pools {
		fmt.Fprintln(w, p)
	}
	fmt.Fprint(w, r.Diff)
	return w.Flush()
}
