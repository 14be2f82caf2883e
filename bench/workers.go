package main

import (
	"runtime"
	"sync"
	"time"

	"github.com/repool/repool/bench/internal/paired"
)

func workerWorkloads() []workload {
	procs := runtime.GOMAXPROCS(0)
	return []workload{
		{"workers/recurse", "10,000 tasks that recurse 100 deep, limit GOMAXPROCS",
			taskLoad{limit: procs, tasks: 10_000, work: func() { recurse(100) }, overPeers: 1.25, overGo: 10}.run},
		{"workers/empty", "10,000 empty tasks, limit GOMAXPROCS",
			taskLoad{limit: procs, tasks: 10_000, overPeers: 3, overGo: 10}.run},
		{"workers/producers", "100 producers of 1,000 empty tasks each, limit 1,000",
			taskLoad{limit: 1000, tasks: 1000, producers: 100, overPeers: 7}.run},
		{"workers/stack", "10,000 tasks that need a 32 KiB stack, limit 1,000",
			taskLoad{limit: 1000, tasks: 10_000, work: func() { useStack(24) }, overPeers: 1.15, overGo: 5}.run},
		{"workers/sleep", "50,000 tasks that sleep 1 ms, limit 10,000",
			taskLoad{limit: 10_000, tasks: 50_000, work: func() { time.Sleep(time.Millisecond) }, overPeers: 1.25, overGo: 1.25}.run},
		{"workers/single", "one task at a time, waiting for each, limit GOMAXPROCS",
			taskLoad{limit: procs, tasks: 1, overPeers: 1, overGo: 0.85}.run},
		{"workers/group", "a group of 10,000 small tasks; the pool and errgroup have limit GOMAXPROCS",
			groupLoad{tasks: 10_000, max: procs, limit: -1, target: 2}.run},
		{"workers/group-limit", "the same with limit 64, which SetLimit puts on the group too",
			groupLoad{tasks: 10_000, max: 64, limit: 64, target: 2}.run},
		{"workers/group-tight", "the same with limit 2: both sides block their caller for every other task",
			groupLoad{tasks: 10_000, max: 2, limit: 2}.run},
		{"workers/group-nested", "100 tasks that each fan out 100 on their pool of GOMAXPROCS; errgroup has no limit", nestedLoad},
		{"workers/errgroup-4", "workers.WithContext with 4 small tasks", groupLoad{tasks: 4, limit: -1, target: 1}.run},
		{"workers/errgroup-10000", "the same with 10,000", groupLoad{tasks: 10_000, limit: -1, target: 2}.run},
		{"workers/errgroup-limit", "the same under SetLimit(2)", groupLoad{tasks: 10_000, limit: 2, target: 1}.run},
	}
}

// A taskLoad submits tasks and then waits for them all. That is one operation.
type taskLoad struct {
	limit             int
	tasks             int    // from each producer
	producers         int    // 0: the calling goroutine alone
	work              func() // nil: the task only says that it is done
	overPeers, overGo float64
}

func (l taskLoad) run(r *report) {
	var sides []paired.Side
	for _, rn := range runners(l.limit) {
		defer rn.stop()
		side := paired.Side{Name: rn.name, Run: l.on(rn)}
		switch rn.name {
		case "ants", "gopool", "pond":
			side.Target = l.overPeers
		case "go":
			side.Target = l.overGo
		}
		sides = append(sides, side)
	}
	r.compare(sides...)
}

func (l taskLoad) on(rn runner) func(n int) {
	var wg sync.WaitGroup
	task := wg.Done
	if work := l.work; work != nil {
		task = func() {
			work()
			wg.Done()
		}
	}
	return func(n int) {
		for range n {
			wg.Add(l.tasks * max(1, l.producers))
			if l.producers == 0 {
				rn.submit(l.tasks, task)
			}
			for range l.producers {
				go rn.submit(l.tasks, task)
			}
			wg.Wait()
		}
	}
}

// recurse has frames of the size of an ordinary function's.
//
//go:noinline
func recurse(depth int) int {
	var locals [8]int
	locals[depth%len(locals)] = depth
	if depth == 0 {
		return 0
	}
	return recurse(depth-1) + locals[0]
}

// useStack uses a little over kib KiB of stack.
//
//go:noinline
func useStack(kib int) byte {
	var frame [1024]byte
	frame[kib] = byte(kib)
	if kib == 1 {
		return 0
	}
	return useStack(kib-1) + frame[kib/2]
}
