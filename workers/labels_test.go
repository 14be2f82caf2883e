package workers_test

import (
	"context"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/repool/repool/workers"
)

// ownLabels returns the calling goroutine's line of labels in a profile, or "".
func ownLabels(t *testing.T) string {
	var profile strings.Builder
	wantErr(t, pprof.Lookup("goroutine").WriteTo(&profile, 1), nil)
	for record := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(record, "workers_test.ownLabels") {
			_, rest, _ := strings.Cut(record, "# labels: ")
			labels, _, _ := strings.Cut(rest, "\n")
			return labels
		}
	}
	return "not in the profile"
}

func TestProfilerLabels(t *testing.T) {
	p := newPool(t, workers.Config{Max: 1, OnPanic: func(*workers.PanicError) {}})
	ctx := pprof.WithLabels(t.Context(), pprof.Labels("from", "context"))
	seen := make(chan string, 1)
	look := func() { seen <- ownLabels(t) }
	want := func(way, labels string) {
		t.Helper()
		if got := <-seen; got != labels {
			t.Errorf("%s ran with labels %q, want %q", way, got, labels)
		}
	}
	const labelled = `{"from":"context"}`

	pprof.Do(t.Context(), pprof.Labels("from", "caller"), func(context.Context) {
		check(t, p.Go(look))
		want("the first task of a worker", "")
		workers.Go(look)
		want("the shared Go", "")

		check(t, p.Submit(ctx, func(context.Context) { look() }))
		want("Submit", labelled)
		check(t, p.TryGo(look))
		want("a task after Submit", "")

		workers.Async(ctx, p, func(ctx context.Context) (int, error) {
			_, err := fib(context.Background(), p, 3)
			look()
			return 0, err
		})
		want("Async, after a wait,", labelled)
		collect(workers.Map(ctx, p, 1, upTo(1), func(context.Context, int) (int, error) { look(); return 0, nil }))
		want("Map", "")
		g, _ := p.Group(ctx)
		g.Go(func() error { look(); return nil })
		want("a group's task", "")

		check(t, p.Go(func() { pprof.SetGoroutineLabels(ctx) }))
		check(t, p.Go(look))
		want("a task after one that set labels", "")
		check(t, p.Submit(ctx, func(context.Context) { explode() }))
		check(t, p.Go(look))
		want("a task after a panic", "")
	})
}
