package workers_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/repool/repool/workers"
)

func ExampleNew() {
	_, err := workers.New(workers.Config{})
	fmt.Println(err)

	pool, err := workers.New(workers.Config{Name: "thumbnails", Max: runtime.GOMAXPROCS(0)})
	fmt.Println(err, pool.Close())
	// Output:
	// workers: Max is 0; set it to the most tasks that may run at once
	// <nil> <nil>
}

func ExamplePool_Go() {
	pool, err := workers.New(workers.Config{Max: 4})
	if err != nil {
		log.Fatal(err)
	}
	var words atomic.Int64
	for line := range strings.Lines("one two\nthree\nfour five six\n") {
		if err := pool.Go(func() { words.Add(int64(len(strings.Fields(line)))) }); err != nil {
			log.Fatal(err)
		}
	}
	pool.Close() // waits for every accepted task
	fmt.Println(words.Load(), "words")
	// Output: 6 words
}

// TryGo sheds load instead of making the caller wait.
func ExamplePool_TryGo() {
	pool, _ := workers.New(workers.Config{Max: 1, Queue: 1})
	defer pool.Close()
	backend := make(chan struct{})
	defer close(backend)

	for request := range 3 {
		if err := pool.TryGo(func() { <-backend }); errors.Is(err, workers.ErrFull) {
			fmt.Println("request", request, "gets a 503")
		}
	}
	// Output: request 2 gets a 503
}

// Submit bounds the wait for room.
func ExamplePool_Submit() {
	pool, _ := workers.New(workers.Config{Max: 1, Queue: workers.NoQueue})
	defer pool.Close()
	backend := make(chan struct{})
	defer close(backend)
	call := func(context.Context) { <-backend }

	fmt.Println(pool.Submit(context.Background(), call))
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	fmt.Println(pool.Submit(ctx, call))
	// Output:
	// <nil>
	// context deadline exceeded
}

func ExamplePool_Resize() {
	pool, _ := workers.New(workers.Config{Max: 4})
	defer pool.Close()

	err := pool.Resize(16) // say, on a new configuration
	fmt.Println(pool.Stats().Max, err)
	// Output: 16 <nil>
}

func ExamplePool_Stats() {
	pool, _ := workers.New(workers.Config{Max: 2})
	for range 5 {
		_ = pool.Go(func() {})
	}
	pool.Close()
	fmt.Printf("%+v\n", pool.Stats())
	// Output: {Max:2 Workers:0 Running:0 Queued:0 Blocked:0 Completed:5 Rejected:0 Panics:0}
}

// Give tasks a grace period, then cancel them and wait again.
func ExamplePool_Shutdown() {
	pool, _ := workers.New(workers.Config{Max: 4})
	work, abort := context.WithCancel(context.Background())
	defer abort()
	_ = pool.Submit(work, func(ctx context.Context) { <-ctx.Done() })

	grace, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	if err := pool.Shutdown(grace); err != nil {
		fmt.Println("cancelling:", err)
		abort()
		pool.Close()
	}
	fmt.Println(pool.Go(func() {}))
	// Output:
	// cancelling: context deadline exceeded
	// workers: the pool is closed
}

func ExamplePool_Close() {
	pool, _ := workers.New(workers.Config{Max: 1})
	_ = pool.Go(func() { fmt.Println("flushed") })
	pool.Close()
	fmt.Println("closed")
	// Output:
	// flushed
	// closed
}

func ExamplePool_Group() {
	pool, _ := workers.New(workers.Config{Max: 8})
	defer pool.Close()

	fields := []string{"80", "http", "443"}
	ports := make([]int, len(fields))
	g, ctx := pool.Group(context.Background())
	g.SetLimit(2) // this group's share of the pool
	for i, field := range fields {
		g.Go(func() (err error) {
			if ctx.Err() != nil {
				return nil // another task has failed
			}
			ports[i], err = strconv.Atoi(field)
			return err
		})
	}
	fmt.Println(g.Wait())
	// Output: strconv.Atoi: parsing "http": invalid syntax
}

// TryGo lets a task do the work itself when the group is at its limit.
func ExampleGroup_TryGo() {
	pool, _ := workers.New(workers.Config{Max: 4})
	defer pool.Close()
	g, _ := pool.Group(context.Background())
	g.SetLimit(4)

	var nodes atomic.Int64
	var visit func(depth int)
	visit = func(depth int) {
		nodes.Add(1)
		for i := 0; i < 2 && depth > 0; i++ {
			if !g.TryGo(func() error { visit(depth - 1); return nil }) {
				visit(depth - 1)
			}
		}
	}
	visit(5)
	err := g.Wait()
	fmt.Println(nodes.Load(), err)
	// Output: 63 <nil>
}

// A task that waits for a future lends it its place, so one place is enough.
func ExampleAsync() {
	pool, _ := workers.New(workers.Config{Max: 1, Queue: workers.NoQueue})
	defer pool.Close()
	ctx := context.Background()

	page := workers.Async(ctx, pool, func(ctx context.Context) (string, error) {
		user := workers.Async(ctx, pool, func(context.Context) (string, error) { return "gopher", nil })
		name, err := user.Wait(ctx)
		return "Hello, " + name, err
	})
	fmt.Println(page.Wait(ctx))
	// Output: Hello, gopher <nil>
}

func ExampleMap() {
	pool, _ := workers.New(workers.Config{Max: 4})
	defer pool.Close()

	in := slices.Values([]string{"90m", "soon", "1500ms"})
	parse := func(_ context.Context, s string) (time.Duration, error) { return time.ParseDuration(s) }
	for d, err := range workers.Map(context.Background(), pool, 8, in, parse) {
		fmt.Println(d, err)
	}
	// Output:
	// 1h30m0s <nil>
	// 0s time: invalid duration "soon"
	// 1.5s <nil>
}

// MapChan yields each result while the sender still waits to send the next.
func ExampleMapChan() {
	pool, _ := workers.New(workers.Config{Max: 4})
	defer pool.Close()

	lines := make(chan string, 1)
	lines <- "ping"
	shout := func(_ context.Context, s string) (string, error) { return strings.ToUpper(s), nil }
	for reply, err := range workers.MapChan(context.Background(), pool, 8, lines, shout) {
		fmt.Println(reply, err)
		if reply == "PING" {
			lines <- "bye"
			close(lines)
		}
	}
	// Output:
	// PING <nil>
	// BYE <nil>
}

// WithContext stands in for errgroup.WithContext. There is no pool to make or close.
func ExampleWithContext() {
	g, ctx := workers.WithContext(context.Background())
	g.Go(func() error { return errors.New("no such user") })
	g.Go(func() error {
		<-ctx.Done() // a slow call, which the other task's error cuts short
		return ctx.Err()
	})
	fmt.Println(g.Wait())
	// Output: no such user
}

func ExampleGo() {
	var wg sync.WaitGroup
	wg.Add(1)
	workers.Go(func() {
		defer wg.Done()
		fmt.Println("on a shared goroutine")
	})
	wg.Wait()
	// Output: on a shared goroutine
}

func ExamplePanicError() {
	pool, _ := workers.New(workers.Config{
		Max:     1,
		OnPanic: func(e *workers.PanicError) { fmt.Println("log:", e.Value) }, // and e.Stack
	})
	defer pool.Close()

	g, _ := pool.Group(context.Background())
	g.Go(func() error { panic("bad row") })
	fmt.Println(g.Wait())
	// Output:
	// log: bad row
	// workers: task panicked: bad row
}
