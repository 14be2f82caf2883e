package load

import (
	"runtime"
	"time"

	"github.com/repool/repool/tools/internal/human"
)

// addWarnings says where a finished run may measure something other than the target.
func addWarnings(run *Run, rec *recorder, local bool, rounds int) {
	many := func(n int64) bool { return n > 0 && n*100 >= run.Requests } // enough to move p99
	if rec.abandoned > 0 {
		run.warn("%s requests were still unanswered after the interrupt, and are not counted.", human.Count(rec.abandoned))
	}
	if run.Errors > 0 && run.Errors == run.Requests {
		run.warn("Every request failed, so the figures are those of failures.")
	}
	if n := rec.waited + run.Unsent; many(n) {
		run.warn("%s requests could not be sent when due, and their wait counts as latency. Either the target fell behind, "+
			"or the generator's limit of %s connections (-c) is too low.", human.Count(n), human.Count(int64(run.Concurrency)))
	}
	if many(rec.late) {
		run.warn("The generator was the limit: it sent %s requests over %v late, which counts as latency. Give it more CPU, or lower -rate.",
			human.Count(rec.late), lateAfter)
	}
	if rec.causes[causeNoFiles]+rec.causes[causeNoPorts] > 0 {
		run.warn("The generator was the limit: it ran out of files or ports. Lower -c, or raise the system's limits.")
	}

	const longEnough = 200 * time.Millisecond // for the system's count of CPU time
	if run.Duration >= longEnough {
		cores := rec.cpu.Seconds() / run.Duration.Seconds()
		switch {
		case cores >= 0.85*float64(runtime.GOMAXPROCS(0)):
			run.warn("The generator was the limit: it kept %.1f of its %d cores busy. The target may be faster than this shows.",
				cores, runtime.GOMAXPROCS(0))
		case local && cores >= 0.4*float64(runtime.NumCPU()):
			run.warn("The generator may have been the limit: it used %.1f of the %d cores that it shares with the target.",
				cores, runtime.NumCPU())
		}
	}

	const stall = 250 * time.Millisecond
	switch l := run.Latency; {
	case l.Max < stall || l.Max < 10*l.P99:
	case run.Rate == 0:
		run.warn("A request took %s. At a fixed concurrency a stall holds back the requests that would show it, "+
			"so p99 understates it; -rate does not.", human.Duration(l.Max))
	case rounds > 1 && l.Max > run.Duration/time.Duration(rounds):
		run.warn("A request took %s, longer than a round. The next round waits for it, so p99 understates the stall; "+
			"a run on this URL alone does not.", human.Duration(l.Max))
	}
}
