package main

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/repool/repool/bench/internal/paired"
	"github.com/repool/repool/workers"
)

func smallTask() error {
	recurse(4)
	return nil
}

// A groupLoad compares a group with an errgroup that runs as many tasks at once.
type groupLoad struct {
	tasks  int
	max    int // of the group's pool; 0: the group is from workers.WithContext
	limit  int // for SetLimit; negative: none
	target float64
}

func (l groupLoad) run(r *report) {
	newGroup, theirLimit := workers.WithContext, l.limit
	if l.max > 0 {
		p := newWorkerPool(workers.Config{Max: l.max})
		defer p.Close()
		newGroup, theirLimit = p.Group, l.max
	}
	r.compare(
		paired.Side{Name: "repool", Run: func(n int) {
			for range n {
				g, _ := newGroup(context.Background())
				g.SetLimit(l.limit)
				for range l.tasks {
					g.Go(smallTask)
				}
				submitted(g.Wait())
			}
		}},
		paired.Side{Name: "errgroup", Target: l.target, Run: func(n int) {
			for range n {
				g, _ := errgroup.WithContext(context.Background())
				g.SetLimit(theirLimit)
				for range l.tasks {
					g.Go(smallTask)
				}
				submitted(g.Wait())
			}
		}},
	)
}

// nestedLoad measures tasks that wait for others. errgroup has no way to put one
// limit on both levels, so it has none.
func nestedLoad(r *report) {
	const tasks = 100
	p := newWorkerPool(workers.Config{Max: runtime.GOMAXPROCS(0)})
	defer p.Close()
	onPool := func(task func() error) error {
		g, _ := p.Group(context.Background())
		for range tasks {
			g.Go(task)
		}
		return g.Wait()
	}
	onErrgroup := func(task func() error) error {
		g, _ := errgroup.WithContext(context.Background())
		for range tasks {
			g.Go(task)
		}
		return g.Wait()
	}
	twoLevels := func(fanOut func(func() error) error) func(int) {
		return func(n int) {
			for range n {
				submitted(fanOut(func() error { return fanOut(smallTask) }))
			}
		}
	}
	r.compare(paired.Side{Name: "repool", Run: twoLevels(onPool)}, paired.Side{Name: "errgroup", Run: twoLevels(onErrgroup)})
}
