package workers_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/workers"
)

func TestGroupKeepsTheFirstErrorAndRunsEveryTask(t *testing.T) {
	inBubble(t, workers.Config{Max: 1}, func(t *testing.T, p *workers.Pool) {
		g, ctx := p.Group(t.Context())
		g.Go(func() error { return errBoom })
		<-ctx.Done()
		wantErr(t, context.Cause(ctx), errBoom)
		for range 5 {
			g.Go(func() error { return errors.New("later") })
		}
		wantErr(t, g.Wait(), errBoom)
		wantErr(t, g.Wait(), errBoom)
		if n := p.Stats().Completed; n != 6 {
			t.Errorf("%d tasks had completed when Wait returned, want 6", n)
		}
	})
}

func TestGroupWait(t *testing.T) {
	inBubble(t, workers.Config{Max: 2}, func(t *testing.T, p *workers.Pool) {
		g, ctx := p.Group(t.Context())
		var ran, returned atomic.Int32
		var chain func() error
		chain = func() error {
			time.Sleep(time.Second)
			if ran.Add(1) < 5 {
				g.Go(chain)
			}
			return ctx.Err()
		}
		g.Go(chain)
		for range 3 {
			go func() {
				if err := g.Wait(); err != nil || ran.Load() != 5 {
					t.Errorf("Wait = %v after %d of 5 tasks", err, ran.Load())
				}
				returned.Add(1)
			}()
		}
		time.Sleep(time.Minute)
		if returned.Load() != 3 {
			t.Errorf("%d of 3 callers of Wait have returned", returned.Load())
		}
		wantErr(t, ctx.Err(), context.Canceled)
	})
}

func TestGroupLimit(t *testing.T) {
	inBubble(t, workers.Config{Max: 10}, func(t *testing.T, p *workers.Pool) {
		g, _ := p.Group(t.Context())
		hold := make(gate)
		if g.SetLimit(0); g.TryGo(hold.member) {
			t.Error("a limit of 0 let a task in")
		}
		g.SetLimit(2)
		var added atomic.Int32
		for range 5 {
			go func() {
				g.Go(hold.member)
				added.Add(1)
			}()
		}
		for want := int32(2); want <= 5; want++ {
			synctest.Wait()
			if added.Load() != want || p.Stats().Running != 2 || g.TryGo(hold.member) {
				t.Errorf("%d calls of Go returned, want %d; %+v", added.Load(), want, p.Stats())
			}
			hold <- struct{}{}
		}
		func() {
			defer func() {
				err, _ := recover().(error)
				wantMention(t, err, "unfinished tasks")
			}()
			g.SetLimit(3)
		}()
		close(hold)
		check(t, g.Wait())
		if g.SetLimit(-1); !g.TryGo(hold.member) {
			t.Error("TryGo failed with no limit")
		}
	})
}

func TestMembersAddToTheirGroupAtItsLimit(t *testing.T) {
	for _, most := range []int{0, 1, 2, 8} { // 0: the shared pool
		for _, limit := range []int{1, 2, 5} {
			inBubble(t, workers.Config{Max: max(most, 1)}, func(t *testing.T, p *workers.Pool) {
				crawl := func() {
					g, _ := p.Group(t.Context())
					if most == 0 {
						g, _ = workers.WithContext(t.Context())
					}
					g.SetLimit(limit)
					var underWay gauge
					var visited atomic.Int32
					var visit func(depth int)
					visit = func(depth int) {
						g.Go(func() error {
							underWay.enter()
							defer underWay.leave()
							visited.Add(1)
							for i := 0; i < 3 && depth < 4; i++ {
								visit(depth + 1)
							}
							return nil
						})
					}
					visit(0)
					if err := g.Wait(); err != nil || visited.Load() != 121 || underWay.peak.Load() > int64(limit) {
						t.Errorf("Max %d, limit %d: Wait = %v after %d of 121 tasks, %d at once",
							most, limit, err, visited.Load(), underWay.peak.Load())
					}
				}
				crawl()
				check(t, p.Go(crawl))
			})
		}
	}
}

// A member that feeds its group blocks at the limit, while the others can finish.
func TestMemberBlocksAtTheLimit(t *testing.T) {
	inBubble(t, workers.Config{Max: 8}, func(t *testing.T, p *workers.Pool) {
		g, _ := p.Group(t.Context())
		g.SetLimit(3)
		hold := make(gate)
		var added atomic.Int32
		g.Go(func() error {
			for range 10 {
				g.Go(hold.member)
				added.Add(1)
			}
			return nil
		})
		if synctest.Wait(); added.Load() != 2 {
			t.Errorf("%d calls of Go returned, want 2", added.Load())
		}
		close(hold)
		check(t, g.Wait())
	})
}

func TestNestedTasksWaitOutsideTheQueueLimit(t *testing.T) {
	for queue, room := range map[int]int{workers.NoQueue: 0, 3: 3} {
		inBubble(t, workers.Config{Max: 1, Queue: queue}, func(t *testing.T, p *workers.Pool) {
			hold := make(gate)
			defer close(hold)
			g, _ := p.Group(t.Context())
			for range 100 {
				g.Go(hold.member)
				workers.Async(t.Context(), p, hold.future)
			}
			synctest.Wait()
			for range room {
				check(t, p.TryGo(hold.pass))
			}
			wantErr(t, p.TryGo(never(t)), workers.ErrFull)
			wantStats(t, p, workers.Stats{Max: 1, Workers: 1, Running: 1, Queued: 199 + room, Rejected: 1})
		})
	}
}

func TestRoomOpensWhenAPlainTaskOvertakesNestedOnes(t *testing.T) {
	inBubble(t, workers.Config{Max: 1, Queue: 1}, func(t *testing.T, p *workers.Pool) {
		hold := make(gate)
		defer close(hold)
		g, _ := p.Group(t.Context())
		for range 100 {
			g.Go(hold.member)
		}
		var started atomic.Bool
		check(t, p.Go(func() { started.Store(true); hold.pass() }))
		go func() { wantErr(t, p.Go(hold.pass), nil) }()
		for synctest.Wait(); !started.Load(); synctest.Wait() {
			check(t, p.Resize(p.Stats().Max+1))
		}
		if s := p.Stats(); s.Blocked != 0 || s.Running > 100 {
			t.Errorf("once the first plain task has started: %+v", s)
		}
	})
}

func TestPlaceIsFreeWhenWaitReturns(t *testing.T) {
	inBubble(t, workers.Config{Max: 1, Queue: workers.NoQueue}, func(t *testing.T, p *workers.Pool) {
		for range 1000 {
			// The plain task was promised the place, so the group's must come second.
			ran := false
			check(t, p.TryGo(func() { ran = true }))
			g, _ := p.Group(t.Context())
			g.Go(func() error {
				if !ran {
					return errors.New("a task was kept waiting on a pool with no queue")
				}
				return nil
			})
			check(t, g.Wait())
		}
	})
}

func TestNestedTaskDoesNotTakeAPlaceThatWasFree(t *testing.T) {
	for range 100 {
		inBubble(t, workers.Config{Max: 2}, func(t *testing.T, p *workers.Pool) {
			hold := make(gate)
			defer close(hold)
			check(t, p.Go(hold.pass))
			check(t, p.Go(hold.pass))
			workers.Async(t.Context(), p, func(context.Context) (int, error) { return 0, nil })
			wantStats(t, p, workers.Stats{Max: 2, Workers: 2, Running: 2, Queued: 1})
		})
	}
}

func TestNeitherKindOfTaskStarves(t *testing.T) {
	inBubble(t, workers.Config{Max: 1}, func(t *testing.T, p *workers.Pool) {
		g, _ := p.Group(t.Context())
		plain, nested := 0, 0
		const enough = 100
		var morePlain func()
		morePlain = func() {
			if plain++; nested < enough {
				wantErr(t, p.Go(morePlain), nil)
			}
		}
		var moreNested func() error
		moreNested = func() error {
			if nested++; nested > 100*enough {
				return errors.New("plain tasks are starved")
			}
			if plain < 2 || nested < enough {
				g.Go(moreNested)
			}
			return nil
		}
		g.Go(func() error {
			g.Go(moreNested)
			return p.Go(morePlain)
		})
		check(t, g.Wait())
		synctest.Wait()
		if plain > enough {
			t.Errorf("%d plain tasks ran beside %d nested ones, which should mostly go first", plain, nested)
		}
	})
}

// With no queue a blocked submitter never finds a free place while a group has a
// backlog, so it must be given its turn.
func TestBacklogDoesNotStarveBlockedSubmitters(t *testing.T) {
	for _, queue := range []int{workers.NoQueue, 1} {
		inBubble(t, workers.Config{Max: 1, Queue: queue}, func(t *testing.T, p *workers.Pool) {
			g, _ := p.Group(t.Context())
			for range 1000 {
				g.Go(func() error { time.Sleep(time.Second); return nil })
			}
			gone, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
			defer cancel()
			if queue == workers.NoQueue {
				wantErr(t, p.Submit(gone, func(context.Context) { never(t)() }), context.DeadlineExceeded)
			}
			start := time.Now()
			for range 3 {
				started := make(chan time.Time, 1)
				check(t, p.Go(func() { started <- time.Now() }))
				accepted := time.Now()
				if delay := (<-started).Sub(accepted); queue == workers.NoQueue && delay > 0 {
					t.Errorf("a task waited %v on a pool with no queue", delay)
				}
			}
			if took := time.Since(start); took > 200*time.Second {
				t.Errorf("Queue %d: 3 tasks took %v to start, among tasks of a second each", queue, took)
			}
			check(t, g.Wait())
		})
	}
}
