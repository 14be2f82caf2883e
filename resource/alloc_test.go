//go:build !repoolcheck

package resource_test

import (
	"context"
	"net"
	"runtime"
	"testing"
	"time"

	"github.com/repool/repool/resource"
)

func busyPool(t testing.TB, size int) *resource.Pool[*int] {
	return intPool(t, resource.Config[*int]{
		Name: t.Name(), Max: size, AcquireTimeout: time.Hour, IdleTimeout: time.Hour, MaxLifetime: time.Hour,
		Ping:     func(context.Context, *int) error { return nil },
		Reusable: func(*int) bool { return true },
	})
}

func TestFastPathAllocatesNothing(t *testing.T) {
	p, ctx := busyPool(t, 8), t.Context()
	for name, f := range map[string]func(){
		"Acquire":    func() { l := must(p.Acquire(ctx)); *l.Value()++; l.Release() },
		"TryAcquire": func() { l, _ := p.TryAcquire(); l.Release() },
		"Do":         func() { _ = p.Do(ctx, func(n *int) error { *n++; return nil }) },
	} {
		must(p.Acquire(ctx)).Release()
		equal(t, "allocations of "+name, testing.AllocsPerRun(1000, f), 0)
	}
}

func TestWaitingAllocatesNothing(t *testing.T) {
	p, ctx := busyPool(t, 1), t.Context()
	turn, done := make(chan struct{}), make(chan struct{})
	defer close(turn)
	go func() {
		for range turn {
			must(p.Acquire(ctx)).Release()
			done <- struct{}{}
		}
	}()
	equal(t, "allocations", testing.AllocsPerRun(200, func() {
		l := must(p.Acquire(ctx))
		for turn <- struct{}{}; p.Stats().Waiting == 0; {
			runtime.Gosched()
		}
		l.Release()
		<-done
	}), 0)
}

func BenchmarkAcquireRelease(b *testing.B) {
	p, ctx := busyPool(b, 8), b.Context()
	b.ReportAllocs()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			must(p.Acquire(ctx)).Release()
		}
	})
}

func TestCheckingASocketAllocatesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a socket is checked with a Read here")
	}
	p := (&echoServer{T: t, tcp: true}).pool(resource.Config[net.Conn]{Max: 1})
	p.echo("hello")
	equal(t, "allocations", testing.AllocsPerRun(200, func() { must(p.Acquire(t.Context())).Release() }), 0)
}
