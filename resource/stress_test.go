package resource_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/repool/repool/resource"
)

// TestStress runs on the real clock, for the race detector.
func TestStress(t *testing.T) {
	p := intPool(t, resource.Config[*int]{
		Max: 4, MinIdle: 1, IdleTimeout: ms, MaxLifetime: 5 * ms, Heartbeat: ms / 2,
		Ping: func(_ context.Context, n *int) error { *n++; return nil },
	})
	var served atomic.Uint64
	var wg sync.WaitGroup
	for g := range 32 {
		wg.Go(func() {
			for i := range 1000 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(1+i%50)*20*time.Microsecond)
				l, err := p.Acquire(ctx)
				cancel()
				if err != nil {
					wantIs(t, err, context.DeadlineExceeded)
					continue
				}
				served.Add(1)
				*l.Value() = -g
				if i%3 == 0 {
					runtime.Gosched()
				}
				equal(t, "the value of a lease", *l.Value(), -g)
				switch (i + g) % 200 {
				case 0:
					l.Discard()
				case 1:
					p.Retire()
				case 2:
					equal(t, "Resize", p.Resize(1+g%8), nil)
				}
				l.Release()
			}
		})
	}
	wg.Wait()
	equal(t, "Close", p.Close(), nil)
	s := p.Stats()
	equal(t, "Acquires", s.Acquires, served.Load())
	equal(t, "Closes", s.Closes, s.Opens)
}
