package workers_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/workers"
)

// below runs task some levels below the calling task, and waits for it.
func below(p *workers.Pool, seed uint64, levels int, task func()) {
	if levels == 0 {
		task()
		return
	}
	rng := rand.New(rand.NewPCG(seed, uint64(levels)))
	pause := func() { time.Sleep(time.Duration(rng.IntN(3)) * time.Millisecond) } // so either wait may begin first
	next := func() { below(p, seed, levels-1, task) }
	switch rng.IntN(3) {
	case 0:
		future := async(p, next)
		pause()
		await(future)
	case 1:
		g, _ := p.Group(context.Background())
		g.SetLimit(1)
		g.Go(func() error { next(); return nil })
		pause()
		g.Go(func() error { return nil })
		_ = g.Wait()
	default:
		for range workers.Map(context.Background(), p, 1, upTo(1), func(context.Context, int) (int, error) { next(); return 0, nil }) {
			pause()
		}
	}
}

func TestTasksBelowAMemberAddToItsGroupAtTheLimit(t *testing.T) {
	stress(t, 5000, func(t *testing.T, rng *rand.Rand) int {
		const pages = 31
		c, limit, seed := smallPool(rng), 1+rng.IntN(4), rng.Uint64()
		p := newPool(t, c)
		g, _ := p.Group(t.Context())
		g.SetLimit(limit)
		var members gauge
		var visited atomic.Int64
		var visit func(page uint64)
		visit = func(page uint64) {
			g.Go(func() error {
				members.enter()
				defer members.leave()
				visited.Add(1)
				for link := 2 * page; link <= min(2*page+1, pages); link++ {
					below(p, seed+link, int((seed+link)%4), func() { visit(link) })
				}
				return nil
			})
		}
		visit(1)
		check(t, g.Wait())
		if visited.Load() != pages || members.peak.Load() > int64(limit) {
			t.Errorf("%d pages were visited, up to %d at once with a limit of %d", visited.Load(), members.peak.Load(), limit)
		}
		wantEveryPlaceFree(t, p, c)
		return pages
	})
}

func TestGroupsAddToEachOtherAtTheirLimits(t *testing.T) {
	for _, size := range []int{1, 2, 8} {
		for _, limit := range []int{1, 3} {
			t.Run(fmt.Sprintf("Max %d, limit %d", size, limit), func(t *testing.T) {
				inBubble(t, workers.Config{Max: size}, func(t *testing.T, p *workers.Pool) {
					var groups [2]*workers.Group
					for i := range groups {
						groups[i], _ = p.Group(t.Context())
						groups[i].SetLimit(limit)
					}
					var ran atomic.Int64
					var add func(depth int)
					add = func(depth int) {
						groups[depth%2].Go(func() error {
							time.Sleep(time.Millisecond)
							if ran.Add(1); depth < 6 {
								add(depth + 1)
								add(depth + 1)
							}
							return nil
						})
					}
					add(0)
					time.Sleep(time.Hour)
					if ran.Load() != 127 {
						t.Errorf("%d of 127 tasks ran", ran.Load())
					}
				})
			})
		}
	}
}

func TestLimitHoldsBackATaskThatNoMemberWaitsFor(t *testing.T) {
	inBubble(t, workers.Config{Max: 4}, func(t *testing.T, p *workers.Pool) {
		g, _ := p.Group(t.Context())
		g.SetLimit(1)
		hold := make(gate)
		var added atomic.Int64
		producer := async(p, func() {
			for range 10 {
				g.Go(func() error { await(async(p, hold.pass)); return nil })
				added.Add(1)
			}
		})
		synctest.Wait()
		if added.Load() != 1 {
			t.Errorf("%d calls of Go returned, with a limit of 1", added.Load())
		}
		close(hold)
		await(producer)
		check(t, g.Wait())
	})
}
