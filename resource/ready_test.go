package resource_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/repool/repool/resource"
)

func TestReady(t *testing.T) {
	run(t, config{Max: 4, MinIdle: 3}, slowOpen(time.Second), func(r *rig) {
		ctx, cancel := context.WithTimeout(r.Context(), ms)
		defer cancel()
		err := r.Ready(ctx)
		wantIs(r, err, context.DeadlineExceeded)
		wantText(r, err.Error(), "0 idle, 3 opening, MinIdle 3")

		equal(r, "Ready", r.Ready(r.Context()), nil)
		equal(r, "Idle", r.Stats().Idle, 3)
		defer r.acquire().Release()
		defer r.acquire().Release()
		equal(r, "Ready as far as Max allows", r.Ready(r.Context()), nil)
		r.want(counts{idle: 2, inUse: 2})
		equal(r, "time", time.Since(r.start), 2*time.Second)
	})
	run(t, config{Max: 4}, nil, func(r *rig) {
		equal(r, "Ready without MinIdle", r.Ready(r.Context()), nil)
		equal(r, "Opens", r.openCalls(), 0)
	})
}

func TestReadyReportsAFailedOpen(t *testing.T) {
	var up atomic.Bool
	run(t, config{Max: 4, MinIdle: 2}, with(hooks{open: func(context.Context, int) error {
		if !up.Load() {
			return errDown
		}
		return nil
	}}), func(r *rig) {
		wantIs(r, r.Ready(r.Context()), errDown)
		sleep(time.Minute)
		wantIs(r, r.Ready(r.Context()), errDown)
		up.Store(true)
		equal(r, "Ready", r.Ready(r.Context()), nil)
		equal(r, "time", time.Since(r.start), time.Minute)
	})
}

func TestShutdownEndsReady(t *testing.T) {
	run(t, config{Max: 1, MinIdle: 1}, slowOpen(time.Hour), func(r *rig) {
		time.AfterFunc(time.Second, func() { r.Close() })
		wantIs(r, r.Ready(r.Context()), resource.ErrClosed)
		wantIs(r, r.Ready(r.Context()), resource.ErrClosed)
	})
}
