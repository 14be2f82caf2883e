package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/errgroup"

	"github.com/repool/repool/workers"
)

type group interface {
	Go(func() error)
	TryGo(func() error) bool
	SetLimit(int)
	Wait() error
}

// A groupUser drives one group, and records all that a program could see of it.
// It looks only when the bubble is at rest.
type groupUser struct {
	g   group
	ctx context.Context

	limit   int
	started chan chan func() error // how to end each task that has started
	running []chan func() error
	blocked chan struct{} // holds a value for each call of Go that has not returned
	waiting chan struct{} // and of Wait
	waited  chan error
}

func newGroupUser(g group, ctx context.Context) *groupUser { //nolint:revive // as WithContext returns them
	const plenty = 1000
	return &groupUser{
		g: g, ctx: ctx, limit: -1, started: make(chan chan func() error, plenty),
		blocked: make(chan struct{}, plenty), waiting: make(chan struct{}, plenty), waited: make(chan error, plenty),
	}
}

func (u *groupUser) task() error {
	end := make(chan func() error)
	u.started <- end
	return (<-end)()
}

func (u *groupUser) end(i int, how func() error) {
	u.running[i] <- how
	u.running = append(u.running[:i], u.running[i+1:]...)
}

// step does one thing, and describes the outcome.
func (u *groupUser) step(rng *rand.Rand) (seen string) {
	switch roll, n := rng.IntN(20), len(u.running); {
	case roll < 5 && u.limit != 0:
		u.blocked <- struct{}{}
		go func() { u.g.Go(u.task); <-u.blocked }()
	case roll < 8:
		seen = fmt.Sprint("TryGo ", u.g.TryGo(u.task))
	case roll < 10 && u.limit < 0: // at a limit, a blocked Go would race with Wait
		u.waiting <- struct{}{}
		go func() { u.waited <- u.g.Wait(); <-u.waiting }()
	case roll < 12 && n == 0:
		u.limit = rng.IntN(6) - 2
		u.g.SetLimit(u.limit)
		seen = fmt.Sprint("Wait ", u.g.Wait())
	case roll < 12 && u.limit > 0:
		seen = fmt.Sprint("SetLimit panics ", panics(func() { u.g.SetLimit(5) }))
	case roll == 12 && n > 0:
		u.end(rng.IntN(n), func() error { runtime.Goexit(); return errors.ErrUnsupported })
	case roll == 13 && n > 0:
		err := fmt.Errorf("error %d", rng.Int())
		u.end(rng.IntN(n), func() error { return err })
	case n > 0:
		u.end(rng.IntN(n), func() error { return nil })
	}
	u.settle()
	for len(u.waited) > 0 {
		seen += fmt.Sprint(" waited ", <-u.waited)
	}
	return fmt.Sprintf("%s; %d running, %d in Go, %d in Wait; context: %v, %v",
		seen, len(u.running), len(u.blocked), len(u.waiting), u.ctx.Err(), context.Cause(u.ctx))
}

func (u *groupUser) settle() {
	for synctest.Wait(); len(u.started) > 0; {
		u.running = append(u.running, <-u.started)
	}
}

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}

func TestGroupBehavesAsErrgroup(t *testing.T) {
	for seed := range uint64(200) {
		synctest.Test(t, func(t *testing.T) {
			ours, theirs := newGroupUser(workers.WithContext(t.Context())), newGroupUser(errgroup.WithContext(t.Context()))
			if seed%4 == 0 {
				ours.g, theirs.g = new(workers.Group), new(errgroup.Group)
			}
			a, b := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, 0))
			for step := 0; step < 60 && !t.Failed(); step++ {
				if got, want := ours.step(a), theirs.step(b); got != want {
					t.Errorf("seed %d, step %d:\n workers: %s\nerrgroup: %s", seed, step, got, want)
				}
			}
			for _, u := range []*groupUser{ours, theirs} {
				for ; len(u.running) > 0; u.settle() {
					u.end(0, func() error { return nil })
				}
			}
		})
	}
}
