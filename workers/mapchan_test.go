package workers_test

import (
	"context"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/repool/repool/workers"
)

// filled returns a closed channel that holds the numbers below n.
func filled(n int) chan int {
	c := make(chan int, n)
	for i := range n {
		c <- i
	}
	close(c)
	return c
}

// trickle sends the numbers below n, with a pause after each.
func trickle(n int, pause time.Duration) <-chan int {
	c := make(chan int, n)
	go func() {
		defer close(c)
		for i := range n {
			c <- i
			time.Sleep(pause)
		}
	}()
	return c
}

// inAndOutOfATask runs f as a caller from outside a pool, and as one of its tasks.
func inAndOutOfATask(t *testing.T, most int, f func(*testing.T, *workers.Pool)) {
	t.Run("outside", func(t *testing.T) { inBubble(t, workers.Config{Max: most}, f) })
	t.Run("in a task", func(t *testing.T) {
		inBubble(t, workers.Config{Max: most}, func(t *testing.T, p *workers.Pool) { await(async(p, func() { f(t, p) })) })
	})
}

func slowDouble(ctx context.Context, i int) (int, error) {
	time.Sleep(time.Second)
	return double(ctx, i)
}

func TestMapChanYieldsWhileItsInputPauses(t *testing.T) {
	inAndOutOfATask(t, 1, func(t *testing.T, p *workers.Pool) {
		start, i := time.Now(), 0
		for v, err := range workers.MapChan(t.Context(), p, 100, trickle(5, time.Minute), slowDouble) {
			if at := time.Since(start); v != 2*i || err != nil || at != time.Duration(i)*time.Minute+time.Second {
				t.Errorf("result %d is %d, %v, after %v", i, v, err, at)
			}
			i++
		}
		if took := time.Since(start); i != 5 || took != 5*time.Minute {
			t.Errorf("ended with %d results after %v, want 5 when the input is closed", i, took)
		}
	})
}

func TestMapChanStartsTasksWhileTheOldestRuns(t *testing.T) {
	inAndOutOfATask(t, 8, func(t *testing.T, p *workers.Pool) {
		start := time.Now()
		values, _ := collect(workers.MapChan(t.Context(), p, 8, trickle(4, time.Millisecond), slowDouble))
		if took := time.Since(start); !slices.Equal(values, []int{0, 2, 4, 6}) || took != 1003*time.Millisecond {
			t.Errorf("yielded %v in %v", values, took)
		}
	})
}

func TestMapChanKeepsItsLimitFilledBehindASlowLoop(t *testing.T) {
	inAndOutOfATask(t, 8, func(t *testing.T, p *workers.Pool) {
		in, read := filled(20), 0
		for range workers.MapChan(t.Context(), p, 4, in, slowDouble) {
			if taken := 20 - len(in); taken != min(read+4, 20) {
				t.Errorf("%d values were taken at result %d, with a limit of 4", taken, read)
			}
			read++
			time.Sleep(time.Minute)
		}
	})
}

func TestMapChanYieldsAllThatItReceivedWhenItsContextEnds(t *testing.T) {
	for _, after := range []time.Duration{time.Millisecond, time.Minute} { // while the tasks run, and after
		inAndOutOfATask(t, 4, func(t *testing.T, p *workers.Pool) {
			ctx, cancel := context.WithTimeout(t.Context(), after)
			defer cancel()
			in := make(chan int, 2)
			in <- 1
			in <- 2
			values, errs := collect(workers.MapChan(ctx, p, 10, in, slowDouble))
			if !slices.Equal(values, []int{2, 4, 0}) || !slices.Equal(errs, []error{nil, nil, context.DeadlineExceeded}) {
				t.Errorf("yielded %v with %v; want two results and the context's error", values, errs)
			}
		})
	}
}

func TestLeavingMapChanCancelsTheRestAndReceivesNoMore(t *testing.T) {
	inAndOutOfATask(t, 2, func(t *testing.T, p *workers.Pool) {
		in, before := filled(10), p.Stats().Completed
		for range workers.MapChan(t.Context(), p, 3, in, func(ctx context.Context, i int) (int, error) {
			if i > 0 {
				<-ctx.Done()
			}
			return slowDouble(ctx, i)
		}) {
			break
		}
		if finished := p.Stats().Completed - before; finished != 3 || len(in) != 7 {
			t.Errorf("%d tasks had finished and %d values were left; want 3 and 7", finished, len(in))
		}
	})
}

func TestMapChanRefusesBadArguments(t *testing.T) {
	p, closed := newPool(t, workers.Config{Max: 1}), newPool(t, workers.Config{Max: 1})
	check(t, closed.Close())
	ctx := t.Context()
	for words, results := range map[string]iter.Seq2[int, error]{
		"limit is 0":     workers.MapChan(ctx, p, 0, filled(3), double),
		"input is nil":   workers.MapChan(ctx, p, 1, nil, double),
		"task is nil":    workers.MapChan[int, int](ctx, p, 1, filled(3), nil),
		"pool is nil":    workers.MapChan(ctx, nil, 1, filled(3), double),
		"pool is closed": workers.MapChan(ctx, closed, 1, filled(3), double),
	} {
		_, errs := collect(results)
		if len(errs) != 1 {
			t.Fatalf("%s: yielded %v, want one error", words, errs)
		}
		wantMention(t, errs[0], words)
	}
}
