package workers_test

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/workers"
)

func upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func double(_ context.Context, n int) (int, error) { return 2 * n, nil }

func collect(results iter.Seq2[int, error]) (values []int, errs []error) {
	for v, err := range results {
		values, errs = append(values, v), append(errs, err)
	}
	return values, errs
}

func TestMapKeepsOrderAndLimit(t *testing.T) {
	for _, limit := range []int{1, 4, math.MaxInt} {
		inBubble(t, workers.Config{Max: 8}, func(t *testing.T, p *workers.Pool) {
			const n = 200
			taken := 0
			in := func(yield func(int) bool) {
				for taken = 1; yield(taken-1) && taken < n; taken++ {
				}
			}
			var running gauge
			results := workers.Map(t.Context(), p, limit, in, func(_ context.Context, i int) (int, error) {
				running.enter()
				defer running.leave()
				time.Sleep(time.Duration(1+rand.New(rand.NewPCG(uint64(i), 0)).IntN(100)) * time.Millisecond)
				if i%7 == 0 {
					return i, errBoom
				}
				return i, nil
			})
			for range 2 { // the sequence can be ranged over again
				read := 0
				for v, err := range results {
					if v != read || errors.Is(err, errBoom) != (v%7 == 0) || taken-read > limit {
						t.Fatalf("result %d is %d, %v, with %d values taken", read, v, err, taken)
					}
					read++
				}
				if peak := int(running.peak.Load()); read != n || peak != min(limit, 8) {
					t.Errorf("limit %d: %d results, %d tasks at once", limit, read, peak)
				}
			}
		})
	}
}

func TestMapDoesNotHoldResultsForASlowInput(t *testing.T) {
	inBubble(t, workers.Config{Max: 2}, func(t *testing.T, p *workers.Pool) {
		taken := 0
		in := func(yield func(int) bool) {
			for ; taken < 50 && yield(taken); taken++ {
				time.Sleep(time.Second)
			}
		}
		for v, err := range workers.Map(t.Context(), p, 100, in, double) {
			check(t, err)
			if taken > v/2+1 {
				t.Fatalf("the result for %d came after value %d", v/2, taken)
			}
		}
	})
}

func TestLeavingMapCancelsTheRestAndWaits(t *testing.T) {
	for _, byPanic := range []bool{false, true} {
		inBubble(t, workers.Config{Max: 2}, func(t *testing.T, p *workers.Pool) {
			var finished atomic.Int32
			defer func() {
				if recovered := recover() != nil; recovered != byPanic || finished.Load() != 5 {
					t.Errorf("%d of 5 tasks had finished; recovered: %v", finished.Load(), recovered)
				}
			}()
			task := func(ctx context.Context, i int) (int, error) {
				if i > 0 {
					<-ctx.Done()
				}
				time.Sleep(time.Second)
				finished.Add(1)
				return i, nil
			}
			for _, err := range workers.Map(t.Context(), p, 5, upTo(math.MaxInt), task) {
				check(t, err)
				if byPanic {
					panic(errBoom)
				}
				break
			}
		})
	}
}

func TestMapEndsWithWhatStoppedIt(t *testing.T) {
	for _, want := range []error{context.Canceled, workers.ErrClosed} {
		inBubble(t, workers.Config{Max: 2}, func(t *testing.T, p *workers.Pool) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			in := func(yield func(int) bool) {
				for i := 0; yield(i); i++ {
					if i == 2 && errors.Is(want, context.Canceled) {
						cancel()
					} else if i == 2 {
						go p.Close()
						synctest.Wait()
					}
				}
			}
			values, errs := collect(workers.Map(ctx, p, 10, in, func(ctx context.Context, i int) (int, error) {
				time.Sleep(time.Second)
				return double(ctx, i)
			}))
			if !slices.Equal(values, []int{0, 2, 4, 0}) || !slices.Equal(errs, []error{nil, nil, nil, want}) {
				t.Errorf("yielded %v with %v; want three results and %v", values, errs, want)
			}
		})
	}
}

func TestMapRefusesBadArguments(t *testing.T) {
	p := newPool(t, workers.Config{Max: 1})
	ctx := t.Context()
	done, cancel := context.WithCancel(ctx)
	cancel()
	for words, results := range map[string]iter.Seq2[int, error]{
		"limit is 0":   workers.Map(ctx, p, 0, upTo(3), double),
		"input is nil": workers.Map(ctx, p, 1, nil, double),
		"task is nil":  workers.Map[int, int](ctx, p, 1, upTo(3), nil),
		"pool is nil":  workers.Map(ctx, nil, 1, upTo(3), double),
		"canceled":     workers.Map(done, p, 1, upTo(3), double),
	} {
		_, errs := collect(results)
		if len(errs) != 1 {
			t.Fatalf("%s: yielded %v, want one error", words, errs)
		}
		wantMention(t, errs[0], words)
	}
}
