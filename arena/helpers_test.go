package arena_test

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/repool/repool/arena"
	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/proc"
)

type node struct {
	left, right *node
	junk        uintptr // not a pointer, and no valid one
	payload     *[4]int
}

func tree(a *arena.Arena, depth int) *node {
	n := arena.New[node](a)
	if depth > 1 {
		n.left, n.right = tree(a, depth-1), tree(a, depth-1)
	}
	return n
}

// reusesAtOnce runs the rest of a test that expects a Get to return the last Put.
func reusesAtOnce(t *testing.T) {
	if check.Enabled {
		t.Skip("checked mode holds released values back")
	}
	if proc.Exclusive {
		old := runtime.GOMAXPROCS(1)
		t.Cleanup(func() { runtime.GOMAXPROCS(old) })
	}
}

// collectMeanwhile keeps the collector at work until the test ends.
func collectMeanwhile(t *testing.T) {
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			default:
				runtime.GC()
			}
		}
	}()
	t.Cleanup(func() { close(stop); <-stopped })
}

func panicOf(f func()) (message string) {
	defer func() {
		if v := recover(); v != nil {
			message = fmt.Sprint(v)
		}
	}()
	f()
	return ""
}

func wantPanic(t *testing.T, f func(), parts ...string) {
	t.Helper()
	message := panicOf(f)
	for _, part := range parts {
		if !strings.Contains(message, part) {
			t.Errorf("the panic lacks %q: %q", part, message)
		}
	}
}

// A tagged is a type of its own for each A and B.
type tagged[A, B any] struct {
	_ [0]func(A, B)
	n *int
}

// A maker makes a value of one type, and returns a function that says if it is intact.
type maker func(*testing.T, *arena.Arena) (intact func() bool)

func makeTagged[A, B any](t *testing.T, a *arena.Arena) func() bool {
	v := arena.New[tagged[A, B]](a)
	if !reflect.ValueOf(v).Elem().IsZero() {
		t.Fatalf("a new %T is not zero", v)
	}
	n := new(int)
	v.n = n
	return func() bool { return v.n == n }
}

func twelveTypes[A any]() []maker {
	return []maker{
		makeTagged[A, *[0]int], makeTagged[A, *[1]int], makeTagged[A, *[2]int], makeTagged[A, *[3]int],
		makeTagged[A, *[4]int], makeTagged[A, *[5]int], makeTagged[A, *[6]int], makeTagged[A, *[7]int],
		makeTagged[A, *[8]int], makeTagged[A, *[9]int], makeTagged[A, *[10]int], makeTagged[A, *[11]int],
	}
}

// manyTypes has makers of 216 types.
func manyTypes() (all []maker) {
	for _, makers := range []func() []maker{
		twelveTypes[*[0]int], twelveTypes[*[1]int], twelveTypes[*[2]int], twelveTypes[*[3]int], twelveTypes[*[4]int],
		twelveTypes[*[5]int], twelveTypes[*[6]int], twelveTypes[*[7]int], twelveTypes[*[8]int], twelveTypes[*[9]int],
		twelveTypes[*[10]int], twelveTypes[*[11]int], twelveTypes[*[12]int], twelveTypes[*[13]int], twelveTypes[*[14]int],
		twelveTypes[*[15]int], twelveTypes[*[16]int], twelveTypes[*[17]int],
	} {
		all = append(all, makers()...)
	}
	return all
}
