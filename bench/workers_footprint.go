package main

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/repool/repool/workers"
)

var workerFootprints = []workload{
	{"workers/latency", "from submit to start, for tasks 200 µs apart whose submitter waits", reportLatency},
	{"workers/idle", "processor time of the whole process while a pool of 1,000 workers is idle", reportIdleCPU},
	{"workers/backlog", "memory with a million tasks queued, limit GOMAXPROCS", reportBacklog},
}

func reportLatency(r *report) {
	all := runners(runtime.GOMAXPROCS(0))
	samples := make([][]time.Duration, len(all))
	var submittedAt time.Time
	started := make(chan time.Duration, 1)
	task := func() { started <- time.Since(submittedAt) }
	for begin := time.Now(); len(samples[0]) < 100 || time.Since(begin) < r.each; {
		for i, rn := range all {
			// Spinning keeps the gap short: a sleep can take a millisecond.
			for gap := time.Now(); time.Since(gap) < 200*time.Microsecond; {
			}
			submittedAt = time.Now()
			rn.submit(1, task)
			samples[i] = append(samples[i], <-started)
		}
	}
	for i, rn := range all {
		rn.stop()
		s := samples[i]
		slices.Sort(s)
		r.note(rn.name, fmt.Sprintf("median %6.1f µs, 99th percentile %6.1f µs", micros(s[len(s)/2]), micros(s[len(s)*99/100])))
	}
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func reportIdleCPU(r *report) {
	if _, ok := processorTime(); !ok {
		r.note("not measured", "on "+runtime.GOOS)
		return
	}
	measure := func(name string) {
		runtime.GC()
		time.Sleep(100 * time.Millisecond) // for the runtime to go to sleep
		before, _ := processorTime()
		time.Sleep(r.each)
		after, _ := processorTime()
		r.note(name, fmt.Sprintf("%5.0f µs a second", micros(after-before)/r.each.Seconds()))
	}
	measure("no pool")
	const size = 1000
	rn := repoolRunner(workers.Config{Max: size})
	defer rn.stop()
	var all sync.WaitGroup
	all.Add(size)
	rn.submit(size, func() {
		all.Done()
		all.Wait()
	})
	all.Wait()
	measure("repool")
}

// reportBacklog leaves out ants, which has no queue, and the go statement, which
// would need gigabytes of stack.
func reportBacklog(r *report) {
	const tasks = 1_000_000
	procs := runtime.GOMAXPROCS(0)
	for _, start := range []func() runner{
		func() runner { return repoolRunner(workers.Config{Max: procs, Queue: workers.Unlimited}) },
		func() runner { return gopoolRunner(procs) },
		func() runner { return pondRunner(procs) },
		func() runner { return channelRunner(procs, tasks) },
	} {
		before := collectedHeap()
		rn := start()
		release := make(chan struct{})
		var wg sync.WaitGroup
		wg.Add(tasks)
		rn.submit(tasks, func() {
			<-release
			wg.Done()
		})
		peak := collectedHeap() - before
		close(release)
		wg.Wait()
		left := max(0, collectedHeap()-before)
		r.note(rn.name, fmt.Sprintf("peak %5.1f MiB; drained, %6.0f KiB", peak/(1<<20), left/(1<<10)))
		rn.stop()
	}
}

// collectedHeap returns the live bytes. It collects twice, to empty sync.Pools too.
func collectedHeap() float64 {
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
