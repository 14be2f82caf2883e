package workers_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/repool/repool/workers"
)

// waits runs a task in each way that reports its outcome, and returns that.
var waits = map[string]func(*workers.Pool, func()) error{
	"Group": func(p *workers.Pool, task func()) error {
		g, _ := p.Group(context.Background())
		g.Go(func() error { task(); return nil })
		return g.Wait()
	},
	"Async": func(p *workers.Pool, task func()) error {
		ctx := context.Background()
		_, err := workers.Async(ctx, p, func(context.Context) (int, error) { task(); return 0, nil }).Wait(ctx)
		return err
	},
	"Map": func(p *workers.Pool, task func()) error {
		_, errs := collect(workers.Map(context.Background(), p, 1, upTo(1),
			func(context.Context, int) (int, error) { task(); return 0, nil }))
		return errs[0]
	},
}

func explode() { panic(errBoom) }

func TestOnPanic(t *testing.T) {
	for name, tt := range map[string]struct{ task, handler func() }{
		"panic":               {explode, func() {}},
		"panic during Goexit": {func() { defer explode(); runtime.Goexit() }, func() {}},
		"Goexit in OnPanic":   {explode, runtime.Goexit},
	} {
		var last *workers.PanicError
		c := workers.Config{Max: 1, OnPanic: func(e *workers.PanicError) { last = e; tt.handler() }}
		inBubble(t, c, func(t *testing.T, p *workers.Pool) {
			check(t, p.Go(tt.task))
			synctest.Wait()
			for way, wait := range waits {
				var got *workers.PanicError
				if err := wait(p, tt.task); !errors.As(err, &got) || got != last {
					t.Fatalf("%s, %s: got %v, want what OnPanic got", name, way, err)
				}
				wantErr(t, got, errBoom)
				wantMention(t, got, "panicked: boom")
				if !bytes.Contains(got.Stack, []byte("workers_test.explode")) {
					t.Errorf("%s, %s: the stack does not show the panic:\n%s", name, way, got.Stack)
				}
				check(t, wait(p, func() {}))
			}
			synctest.Wait()
			if s := p.Stats(); s.Panics != 4 || s.Completed != 7 || s.Running != 0 {
				t.Errorf("%s: %+v, want 4 panics in 7 tasks", name, s)
			}
		})
	}
}

func TestGoexitCostsNoCapacity(t *testing.T) {
	for _, onPanic := range []func(*workers.PanicError){nil, func(e *workers.PanicError) { t.Error(e) }} {
		inBubble(t, workers.Config{Max: 2, Queue: workers.NoQueue, OnPanic: onPanic}, func(t *testing.T, p *workers.Pool) {
			for range 10 {
				check(t, p.Go(runtime.Goexit))
			}
			for _, wait := range waits {
				wantErr(t, wait(p, runtime.Goexit), workers.ErrGoexit)
			}
			wantStats(t, p, workers.Stats{Max: 2, Workers: settledWorkers(p), Completed: 13})
			hold := make(gate)
			defer close(hold)
			check(t, p.TryGo(hold.pass))
			check(t, p.TryGo(hold.pass))
			wantStats(t, p, workers.Stats{Max: 2, Workers: 2, Running: 2, Completed: 13})
		})
	}
}

// settledWorkers is for where the number of idle workers depends on timing.
func settledWorkers(p *workers.Pool) int {
	synctest.Wait()
	return p.Stats().Workers
}

const crashVariable = "WORKERS_TEST_CRASH"

// Whoever waits for the task exits with status 0 if it is ever told that the
// task has finished.
func TestPanicCrashesWithoutOnPanic(t *testing.T) {
	if way := os.Getenv(crashVariable); way != "" {
		p := newPool(t, workers.Config{Max: 1})
		if wait := waits[way]; wait != nil {
			_ = wait(p, explode)
		} else {
			check(t, p.Go(explode))
			check(t, p.Close())
		}
		os.Exit(0)
	}
	if runtime.GOARCH == "wasm" {
		t.Skip("cannot start a process")
	}
	for _, way := range []string{"Close", "Group", "Async", "Map"} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), crashVariable+"="+way)
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 2 || !bytes.HasPrefix(out, []byte("panic: boom\n")) ||
			!bytes.Contains(out, []byte("workers_test.explode")) {
			t.Errorf("%s: %v, want the crash of a go statement:\n%s", way, cmd.ProcessState, out)
		}
	}
}
