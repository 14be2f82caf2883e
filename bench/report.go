package main

import (
	"fmt"
	"io"
	"time"

	"github.com/repool/repool/bench/internal/paired"
)

// A report prints figures and counts the targets met and missed.
type report struct {
	out         io.Writer
	each        time.Duration // for one comparison
	met, missed int
}

// compare runs the sides in paired rounds and prints a row for each. The first
// side is repool.
func (r *report) compare(sides ...paired.Side) []paired.Result {
	results := paired.Compare(r.each, sides...)
	for i, res := range results {
		fmt.Fprintf(r.out, "  %-18s %13.1f ns %11.0f B %9.2f allocs", res.Name, res.Nanos, res.Bytes, res.Allocs)
		if i > 0 {
			fmt.Fprintf(r.out, " %7.2f×", res.Ratio)
		}
		if res.Target > 0 {
			fmt.Fprintf(r.out, "  target %g×: %s", res.Target, r.judge(res.Ratio >= res.Target))
		}
		fmt.Fprintln(r.out)
	}
	return results
}

// check prints a figure that has a target.
func (r *report) check(label, figure, target string, met bool) {
	fmt.Fprintf(r.out, "  %-18s %s  target %s: %s\n", label, figure, target, r.judge(met))
}

// note prints a figure that has no target.
func (r *report) note(label, figure string) {
	fmt.Fprintf(r.out, "  %-18s %s\n", label, figure)
}

func (r *report) judge(met bool) string {
	if met {
		r.met++
		return "ok"
	}
	r.missed++
	return "MISSED"
}
