package workers_test

import (
	"context"
	"runtime"
	"sync"
	"testing"

	"github.com/repool/repool/workers"
)

// These are for profiling. The bench module compares the pool with its peers.

func BenchmarkGo(b *testing.B) {
	for name, tasks := range map[string]int{"one": 1, "burst": 10_000} {
		b.Run(name, func(b *testing.B) {
			p := newPool(b, workers.Config{Max: runtime.GOMAXPROCS(0)})
			var wg sync.WaitGroup
			task := wg.Done
			for b.Loop() {
				wg.Add(tasks)
				for range tasks {
					if err := p.Go(task); err != nil {
						b.Fatal(err)
					}
				}
				wg.Wait()
			}
		})
	}
}

func BenchmarkNestedGroups(b *testing.B) {
	p := newPool(b, workers.Config{Max: runtime.GOMAXPROCS(0)})
	for b.Loop() {
		groupOf(p, -1, 100, func() { groupOf(p, -1, 100, func() {}) })
	}
}

func BenchmarkWithContext(b *testing.B) {
	for b.Loop() {
		g, _ := workers.WithContext(context.Background())
		for range 4 {
			g.Go(func() error { return nil })
		}
		check(b, g.Wait())
	}
}

func BenchmarkGroup(b *testing.B) {
	for name, limit := range map[string]int{"unlimited": -1, "limited": runtime.GOMAXPROCS(0)} {
		b.Run(name, func(b *testing.B) {
			p := newPool(b, workers.Config{Max: runtime.GOMAXPROCS(0)})
			for b.Loop() {
				g, _ := p.Group(context.Background())
				g.SetLimit(limit)
				for range 10_000 {
					g.Go(func() error { return nil })
				}
				check(b, g.Wait())
			}
		})
	}
}
