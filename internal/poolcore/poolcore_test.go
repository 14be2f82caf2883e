package poolcore

import (
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/repool/repool/internal/engine"
)

func TestRefusalNamesThePoolAndTheField(t *testing.T) {
	for want, s := range map[string]Settings{
		`repool: Pool[*T] "orders": MaxSize is -1;`: {Kind: "Pool", TypeArg: "*T", Name: "orders", MaxSize: -1},
		`repool: BufferPool: MaxBytes is -2;`:       {Kind: "BufferPool", MaxBytes: -2},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.HasPrefix(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			new(Core[*int]).Init(&s, engine.Config{})
		}()
	}
}

func TestOneOfManyFirstUsesIsPublished(t *testing.T) {
	var state atomic.Pointer[Core[*int]]
	var firsts atomic.Int32
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			c := new(Core[*int])
			c.Init(&Settings{Kind: "Pool"}, engine.Config{})
			first := Publish(&state, c, c, t.Name())
			if first != (Load(&state) == c) {
				t.Errorf("Publish returned %v, and Load disagrees", first)
			}
			if first {
				firsts.Add(1)
			}
		})
	}
	wg.Wait()
	if c := Load(&state); firsts.Load() != 1 || c.MaxSize != math.MaxInt {
		t.Errorf("%d were first, and MaxSize is %d", firsts.Load(), c.MaxSize)
	}
}
