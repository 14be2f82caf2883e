package main

import (
	"github.com/alitto/pond/v2"
	"github.com/bytedance/gopkg/util/gopool"
	"github.com/panjf2000/ants/v2"

	"github.com/repool/repool/workers"
)

// A runner is one way to run tasks, at a given limit.
type runner struct {
	name   string
	submit func(n int, task func()) // submits task n times
	stop   func()
}

// taskBuffer is the channel pool's buffer: the default queue of workers.
const taskBuffer = 16384

// runners returns repool, its three peers, a go statement, a channel pool and
// the shared workers.Go. Each peer has its default settings and uses its
// cheapest way to submit.
func runners(limit int) []runner {
	return []runner{
		repoolRunner(workers.Config{Max: limit}), antsRunner(limit), gopoolRunner(limit), pondRunner(limit),
		goRunner(), channelRunner(limit, taskBuffer), sharedRunner(),
	}
}

func newWorkerPool(c workers.Config) *workers.Pool {
	p, err := workers.New(c)
	submitted(err)
	return p
}

// submitted stops the run if a pool has refused something.
func submitted(err error) {
	if err != nil {
		panic(err)
	}
}

func repoolRunner(c workers.Config) runner {
	p := newWorkerPool(c)
	return runner{"repool", func(n int, task func()) {
		for range n {
			submitted(p.Go(task))
		}
	}, func() { submitted(p.Close()) }}
}

func antsRunner(limit int) runner {
	p, err := ants.NewPool(limit)
	submitted(err)
	return runner{"ants", func(n int, task func()) {
		for range n {
			submitted(p.Submit(task))
		}
	}, p.Release}
}

func gopoolRunner(limit int) runner {
	p := gopool.NewPool("bench", int32(limit), gopool.NewConfig())
	return runner{"gopool", func(n int, task func()) {
		for range n {
			p.Go(task)
		}
	}, func() {}}
}

func pondRunner(limit int) runner {
	p := pond.NewPool(limit)
	return runner{"pond", func(n int, task func()) {
		for range n {
			submitted(p.Go(task))
		}
	}, p.StopAndWait}
}

func goRunner() runner {
	return runner{"go", func(n int, task func()) {
		for range n {
			go task()
		}
	}, func() {}}
}

func sharedRunner() runner {
	return runner{"workers.Go", func(n int, task func()) {
		for range n {
			workers.Go(task)
		}
	}, func() {}}
}

func channelRunner(limit, buffer int) runner {
	tasks := make(chan func(), buffer)
	for range limit {
		go func() {
			for task := range tasks {
				task()
			}
		}()
	}
	return runner{"channel", func(n int, task func()) {
		for range n {
			tasks <- task
		}
	}, func() { close(tasks) }}
}
