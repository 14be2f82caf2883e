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

// A groupLoad compares a group on a pool with an errgroup of the same limit.
type groupLoad struct {
	limit    int
	setLimit bool // on the group, as well as on the pool
	target   float64
}

func (l groupLoad) run(r *report) {
	const tasks = 10_000
	p := newWorkerPool(workers.Config{Max: l.limit})
	defer p.Close()
	r.compare(
		paired.Side{Name: "repool", Run: func(n int) {
			for range n {
				g, _ := p.Group(context.Background())
				if l.setLimit {
					g.SetLimit(l.limit)
				}
				for range tasks {
					g.Go(smallTask)
				}
				submitted(g.Wait())
			}
		}},
		paired.Side{Name: "errgroup", Target: l.target, Run: func(n int) {
			for range n {
				g, _ := errgroup.WithContext(context.Background())
				g.SetLimit(l.limit)
				for range tasks {
					g.Go(smallTask)
				}
				submitted(g.Wait())
			}
		}},
	)
}

// A sharedGroupLoad compares the same code under the two imports.
type sharedGroupLoad struct {
	tasks, limit int
	target       float64
}

func (l sharedGroupLoad) run(r *report) {
	r.compare(
		paired.Side{Name: "repool", Run: func(n int) {
			for range n {
				g, _ := workers.WithContext(context.Background())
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
				g.SetLimit(l.limit)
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
