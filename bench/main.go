// Bench measures repool beside its peers and prints each figure against its
// target. It exits 1 if a target is missed.
//
//	go run ./bench [-run regexp] [-time 2s]
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

// A workload is one comparison or scenario.
type workload struct {
	name  string // such as "memory/batch"; what -run matches
	about string
	run   func(*report)
}

var workloads = slices.Concat(memoryWorkloads, retentionScenarios, arenaWorkloads, workerWorkloads(), workerFootprints,
	resourceWorkloads, iopoolWorkloads)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(stderr)
	pattern := flags.String("run", "", "run only the workloads whose name matches this `regexp`")
	each := flags.Duration("time", 2*time.Second, "how long to spend on each comparison")
	profile := flags.String("cpuprofile", "", "write a CPU profile to this `file`")
	if flags.Parse(args) != nil {
		return 2
	}
	if flags.NArg() > 0 {
		fmt.Fprintf(stderr, "bench: unexpected argument %q; select workloads with -run\n", flags.Arg(0))
		return 2
	}
	chosen, err := choose(*pattern)
	if err == nil && *profile != "" {
		var f *os.File
		if f, err = os.Create(*profile); err == nil {
			defer f.Close()
			err = pprof.StartCPUProfile(f)
			defer pprof.StopCPUProfile()
		}
	}
	if err != nil {
		fmt.Fprintln(stderr, "bench:", err)
		return 2
	}

	fmt.Fprintf(stdout, "%s %s/%s, GOMAXPROCS %d. A ratio is the peer's time over repool's.\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	r := &report{out: stdout, each: *each}
	for _, w := range chosen {
		fmt.Fprintf(stdout, "\n%s: %s\n", w.name, w.about)
		runtime.GC()
		w.run(r)
	}
	fmt.Fprintf(stdout, "\n%d targets met, %d missed\n", r.met, r.missed)
	if r.missed > 0 {
		return 1
	}
	return 0
}

func choose(pattern string) ([]workload, error) {
	re, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return nil, fmt.Errorf("-run: %w", err)
	}
	var chosen []workload
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
		if re.MatchString(w.name) {
			chosen = append(chosen, w)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("-run %q matches none of %v", pattern, names)
	}
	return chosen, nil
}
